"""SongGeneration 2 (LeVo 2), through the `generate.sh` of its checkout."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mira.backends.lyrics import words_to_sing
from mira.backends.programs import levo_lyrics
from mira.backends.programs.environment import for_open_model
from mira.backends.programs.results import accept
from mira.backends.programs.runner import check_platform, run
from mira.core.backend import BackendInfo, Job
from mira.core.errors import BackendUnavailable, ConfigError
from mira.core.roles import STEM
from mira.core.settings import Settings

_MODEL_NAME = "songgeneration_v2_large"
_UNSUNG_LYRICS = "[intro-short] ; [inst-medium] ; [outro-short]"
"""An instrumental discards its lyrics, but the field must be there."""
_STEMS = {f"{STEM}vocals": "take_vocal.flac", f"{STEM}accompaniment": "take_bgm.flac"}
_SAFE_PATH = re.compile(r"[\w/.-]+")


class SongGeneration:
    info = BackendInfo(
        name="songgeneration",
        summary="SongGeneration 2, from its own checkout. Needs an NVIDIA GPU with 22 GB.",
        licence="academic, research and educational use only",
        controls=frozenset({"instrument"}),
        seeded=False,
        prompt_style="tags",
        # The checkpoint cuts a long description at a length that is not published. This keeps to a list of tags.
        max_prompt_characters=400,
        max_seconds=270,
        sings=True,
        needs_lyrics=True,
        gives_stems=True,
        caveat="SongGeneration is not for commercial use, and has no control of tempo, key or length.",
    )

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings.load()

    def check(self) -> None:
        check_platform()
        for needed in ("generate.sh", "ckpt", "third_party"):
            if not (self._checkout / needed).exists():
                raise ConfigError(
                    f"{self._checkout} has no {needed}. MIRA_SONGGENERATION_DIR must be a checkout of "
                    "tencent-ailab/SongGeneration, with ckpt and third_party from lglg666/SongGeneration-Runtime."
                )
        if not self._model.is_dir():
            raise ConfigError(
                f"{self._model} is not a folder. Download lglg666/SongGeneration-v2-large there, "
                "or set MIRA_SONGGENERATION_MODEL."
            )
        if not shutil.which("bash"):
            raise ConfigError("SongGeneration's script needs bash. Install it.")

    def generate(self, job: Job) -> Mapping[str, Path]:
        lyrics = _lyrics(job)
        request = {"idx": "take", "gt_lyric": lyrics or _UNSUNG_LYRICS, "descriptions": _tags(job.prompt)}
        (job.folder / "request.jsonl").write_text(json.dumps(request) + "\n", encoding="ascii")
        flags = [] if lyrics else ["--bgm"]
        if job.stems and lyrics:
            flags.append("--separate")
        elif job.stems:
            job.warn("SongGeneration separates only the singing from the band, so an instrumental has no stems.")
        if not self._settings.songgeneration_flash_attention:
            flags.append("--not_use_flash_attn")
        model = _model_name(self._model)
        with _plain_paths({"checkout": self._checkout, model: self._model, "job": job.folder}) as links:
            outcome = run(
                ["bash", "generate.sh", links / model, links / "job/request.jsonl", links / "job/out", *flags],
                name="SongGeneration",
                environment=_environment(links / "checkout", self._checkout),
                timeout_s=self._settings.take_timeout_s,
                abandoned=job.abandoned,
                cwd=links / "checkout",
            )
        outcome.require_success()
        path = job.folder / "out/audios/take.flac"
        if not path.exists():
            raise BackendUnavailable(outcome.explain("ended without audio, as it does when it finds no CUDA GPU"))
        stems = {role: path.with_name(name) for role, name in _STEMS.items() if path.with_name(name).exists()}
        return {role: accept(file, "audio", outcome) for role, file in {"audio": path, **stems}.items()}

    @property
    def _checkout(self) -> Path:
        if self._settings.songgeneration_dir is None:
            raise ConfigError("Set MIRA_SONGGENERATION_DIR to a checkout of tencent-ailab/SongGeneration.")
        return self._settings.songgeneration_dir.expanduser().absolute()

    @property
    def _model(self) -> Path:
        return (self._settings.songgeneration_model or self._checkout / _MODEL_NAME).expanduser().absolute()


def _lyrics(job: Job) -> str | None:
    if (words := words_to_sing(job, SongGeneration.info.name)) is None:
        return None
    if (lyrics := levo_lyrics.convert(words)) is None:
        job.warn("The lyrics have no words, so the take is an instrumental.")
    return lyrics


def _tags(prompt: str) -> str:
    """Never empty, since an instrumental without a description is not marked as one. Brackets are the model's own."""
    pieces = re.split(r"[,;\n\[\]]|\.(?!\d)", prompt)
    return ", ".join(tag for piece in pieces if (tag := " ".join(piece.split()))) or "music"


def _model_name(folder: Path) -> str:
    """The program picks its code by the name of the checkpoint's folder, which a download spells differently."""
    name = folder.name.lower().replace("-", "_")
    return name if re.fullmatch(r"songgeneration_(v\d+_)?(base|medium|large)(_new|_full)?", name) else _MODEL_NAME


def _environment(link: Path, checkout: Path) -> dict[str, str]:
    # With PWD set, the script sees the link and not the path behind it.
    environment = for_open_model() | {"PWD": str(link)}
    if (programs := checkout / ".venv/bin").is_dir():
        environment["PATH"] = f"{programs}{os.pathsep}{environment.get('PATH', os.defpath)}"
    return environment


@contextmanager
def _plain_paths(targets: Mapping[str, Path]) -> Iterator[Path]:
    """A folder of links to `targets`. The script does not quote its arguments, so a space or a * would break them."""
    parent = None if _SAFE_PATH.fullmatch(tempfile.gettempdir()) else "/tmp"
    with tempfile.TemporaryDirectory(prefix="mira-", dir=parent) as folder:
        for name, target in targets.items():
            Path(folder, name).symlink_to(target.absolute())
        yield Path(folder)
