"""ElevenLabs Music."""

import io
import re
import textwrap
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mira.backends.lyrics import is_sung, sections, words
from mira.backends.remote.backend import BILLED, BlockingBackend, Submission
from mira.backends.remote.connection import MAX_REPLY_BYTES, Connection
from mira.backends.remote.replies import Reply
from mira.core.backend import BackendInfo, Job
from mira.core.errors import BackendUnavailable, GenerationFailed
from mira.core.files import AUDIO_SUFFIXES
from mira.core.roles import STEM
from mira.core.settings import Settings

_MIN_MS, _MAX_MS = 3_000, 600_000
_MAX_PART_MS = 120_000
_MAX_PARTS = 30
_MAX_LINES = 29
"""Of a part's thirty, one may be its heading."""
_MAX_LINE_CHARACTERS = 200
_MAX_STYLES = 50
_LINE_MS = 4_000
"""Two bars at 120 BPM. A plan must state its length, even where the request does not."""


@dataclass(frozen=True)
class _Part:
    name: str
    lines: list[str]
    duration_ms: int


class ElevenLabs(BlockingBackend):
    info = BackendInfo(
        name="elevenlabs",
        summary="ElevenLabs' hosted music models. They refuse artists' names.",
        licence="ElevenLabs' music terms",
        controls=frozenset({"duration", "instrument"}),
        seeded=False,
        width=2,  # What the smaller plans allow.
        max_prompt_characters=4100,
        max_seconds=_MAX_MS / 1000,
        sings=True,
        operations=frozenset({"separate"}),
        caveat=BILLED,
    )

    def generate(self, job: Job) -> Mapping[str, Path]:
        if job.operation.kind != "separate":
            return super().generate(job)
        with self._exchange():
            stems = _unzipped(self._obtain(job)).items()
            return {STEM + name: self._save(sound, job.folder, STEM + name) for name, sound in stems}

    def _connection(self, settings: Settings) -> Connection:
        return Connection(
            title="ElevenLabs",
            url=settings.elevenlabs_url,
            url_variable="MIRA_ELEVENLABS_URL",
            key=settings.elevenlabs_api_key,
            key_variable="ELEVENLABS_API_KEY",
            key_header="xi-api-key",
            limit_s=settings.take_timeout_s,
        )

    def _submission(self, job: Job) -> Submission:
        if job.operation.kind == "separate":
            mix = job.parent_files["audio"]
            upload = {"file": (mix.name, mix.read_bytes())}
            return Submission("/v1/music/stem-separation", {"stem_variation_id": "six_stems_v1"}, upload)
        model, asked = self._settings.elevenlabs_model, job.controls.duration
        length_ms = min(max(round(asked.seconds * 1000), _MIN_MS), _MAX_MS) if asked else None
        # Lyrics can only travel in a plan, and a plan excludes the prompt and the fields that go with it.
        if lyrics := words(job):
            shape = _sections_plan if model == "music_v1" else _chunks_plan
            return Submission(
                "/v1/music", {"model_id": model, "composition_plan": shape(job, _parts(lyrics, length_ms))}
            )
        body = {"model_id": model, "prompt": job.prompt, "force_instrumental": not is_sung(job)}
        return Submission("/v1/music", (body | {"music_length_ms": length_ms}) if length_ms else body)

    def _audio(self, reply: Reply) -> bytes:
        return reply.body


def _unzipped(archive: bytes) -> dict[str, bytes]:
    """Each audio file of a ZIP, by the words of its name."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            if sum(entry.file_size for entry in zipped.infolist()) > MAX_REPLY_BYTES:
                raise GenerationFailed("ElevenLabs sent stems that are too large to unpack.")
            paths = {name: PurePosixPath(name.lower()) for name in zipped.namelist()}
            return {
                re.sub(r"[\W_]+", "-", path.stem)[:40]: zipped.read(name)
                for name, path in paths.items()
                if path.suffix in AUDIO_SUFFIXES
            }
    except (zipfile.BadZipFile, zlib.error) as error:
        raise GenerationFailed("ElevenLabs sent stems that are not a whole ZIP file.") from error


def _parts(lyrics: str, length_ms: int | None) -> list[_Part]:
    """Share the length among the sections by their lines. What they cannot hold is played without words."""
    blocks = []
    for section in sections(lyrics):
        lines = [piece for line in section.lines for piece in textwrap.wrap(line, _MAX_LINE_CHARACTERS)]
        starts = range(0, max(len(lines), 1), _MAX_LINES)
        blocks += [(section.name or "Verse", lines[start : start + _MAX_LINES]) for start in starts]
    weights = [max(len(lines), 1) for _, lines in blocks]
    total_ms = length_ms or min(sum(weights) * _LINE_MS, _MAX_MS)
    spare_ms = max(total_ms - len(blocks) * _MIN_MS, 0)
    parts = [
        _Part(name, lines, min(_MIN_MS + spare_ms * weight // sum(weights), _MAX_PART_MS))
        for (name, lines), weight in zip(blocks, weights, strict=True)
    ]
    while (left_ms := total_ms - sum(part.duration_ms for part in parts)) >= _MIN_MS:
        parts.append(_Part("Instrumental", [], min(left_ms, _MAX_PART_MS)))
    if len(parts) > _MAX_PARTS:
        raise BackendUnavailable(f"ElevenLabs takes {_MAX_PARTS} sections of lyrics, not {len(parts)}. Join some.")
    return parts


def _sections_plan(job: Job, parts: list[_Part]) -> dict[str, object]:
    return {
        "positive_global_styles": _styles(job),
        "negative_global_styles": _unwanted(job),
        "sections": [
            {
                "section_name": part.name,
                "positive_local_styles": [],
                "negative_local_styles": [],
                "duration_ms": part.duration_ms,
                "lines": part.lines,
            }
            for part in parts
        ],
    }


def _chunks_plan(job: Job, parts: list[_Part]) -> dict[str, object]:
    return {
        "chunks": [
            {
                "text": "\n".join([f"[{part.name}]", *part.lines]),
                "duration_ms": part.duration_ms,
                "positive_styles": _styles(job),
                "negative_styles": _unwanted(job),
            }
            for part in parts
        ]
    }


def _styles(job: Job) -> list[str]:
    """The prompt's phrases. Past the limit, the last holds all the rest."""
    return re.split(r"[,;.]\s+|\n+", job.prompt.strip(), maxsplit=_MAX_STYLES - 1)


def _unwanted(job: Job) -> list[str]:
    return [check.name for check in job.controls.instruments if not check.present][:_MAX_STYLES]
