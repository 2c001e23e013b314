"""The editor that has the generator make part of a take anew."""

import io
import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from mira.core.backend import Backend, Job
from mira.core.checks import Duration, Hit, Instrument, Loudness
from mira.core.editor import Edited
from mira.core.errors import GenerationFailed, InputError
from mira.core.operation import IMPORT, Operation
from mira.core.rubric import Item, Rubric
from mira.core.span import Span
from mira.core.take import Take
from mira.core.wording import clock
from mira.lexicon import styles
from mira.lexicon.tracks import track_of

if TYPE_CHECKING:
    from mira.audio import Clip

SHORTEST_S, LONGEST_S = 3, 90
"""The spans that ACE-Step's makers advise."""
MARGIN_S = 1.0
"""The crossfades have to lie clear of the fault."""
ROUGH_MARGIN_S = 2.0
"""A listener places a fault in steps of a few seconds, and misses its faint start or end."""
MOST_REPAINTED = 0.6
"""Past this share of a take, a new take is the better buy."""
LOW_HINT = 0.3

_ENDING_S = 4.0
"""An extension replaces this much of the old ending, or the music would stop and start again."""
_SHORTFALL_S = 0.1
"""A generator may round a length down to its own frames."""


@dataclass(frozen=True)
class GeneratorEditor:
    """Repaints a faulty span, extends a short take, adds an instrument or makes a cover, as far as the backend can."""

    backend: Backend
    name: str = "generator"

    def propose(self, take: Take, rubric: Rubric) -> list[Operation]:
        """Failures come before low hints, and stated items before the rest."""
        info = self.backend.info
        if not info.operations or "audio" not in take.files or "abc" in take.files:
            return []
        from mira import audio

        try:
            seconds = audio.seconds_of(take.files["audio"])
        except InputError:
            return []
        missed = [item for item in rubric.items if _is_missed(take, item)]
        ruined = any(take.verdicts[item.id].fatal and not isinstance(item.check, Duration) for item in missed)
        if ruined or seconds > (info.max_seconds or math.inf):
            return []
        missed.sort(key=lambda item: (take.verdicts[item.id].passed is None, item.source != "stated"))
        # A take that is far too short is no use until it is longer.
        missed = [item for item in missed if take.verdicts[item.id].fatal] or missed
        edits = [
            Operation(
                kind=kind, editor=self.name, targets=(item.id,), settings=settings, prompt=self._prompt(take, item)
            )
            for item in missed
            for kind, settings in self._remedies(take, item, seconds)
        ]
        if restyled := tuple(item.id for item in missed if not (item.check or item.span) and styles.wanted(item.text)):
            # Only a note gets a cover. Without one, a new take is the better buy.
            whole: dict[str, JsonValue] = {"start_s": 0, "end_s": seconds}
            edits.insert(0, Operation(kind="cover", editor=self.name, targets=restyled, settings=whole, noted=True))
        return [edit for edit in edits if edit.kind in info.operations]

    def cost(self, operation: Operation) -> int:
        return 1

    def apply(self, job: Job) -> Edited:
        from mira import audio
        from mira.audio.patching import overlaid, replaced

        kind, settings = job.operation.kind, job.operation.settings
        source = audio.read(job.parent_files["audio"])
        start_s, end_s = (float(str(settings[name])) for name in ("start_s", "end_s"))
        made = audio.read(self.backend.generate(job)["audio"])
        if made.seconds < end_s - _SHORTFALL_S:
            raise GenerationFailed(f"The edit was to reach {clock(end_s)}, but it ends at {clock(made.seconds)}.")
        span = Span(start_s=start_s, end_s=end_s)
        joins_s = [moment_s for moment_s in (start_s, end_s) if 0 < moment_s < source.seconds]
        if kind == "add":
            change = f"added {str(settings['track']).replace('_', ' ')}"
            if joins_s:
                change += f" from {span}"
        elif kind == "extend":
            change = f"continued from {clock(start_s)} with new music, to {clock(end_s)}"
        elif kind == "cover":
            change = "had it played again in another style"
        else:
            change = f"repainted {span}"
        edited = (overlaid if kind == "add" else replaced)(source, made, start_s, end_s)
        return Edited({"audio": _write(edited, job)}, [change], joins_s)

    def _remedies(self, take: Take, item: Item, seconds: float) -> Iterator[tuple[str, dict[str, JsonValue]]]:
        verdict, check = take.verdicts[item.id], item.check
        if isinstance(check, Duration):
            music_s = min(verdict.observed or seconds, seconds)
            start_s = round(max(music_s - _ENDING_S, music_s / 2), 1)
            end_s = min(check.seconds, start_s + LONGEST_S, self.backend.info.max_seconds or math.inf)
            # Where one extension leaves the take far too short, it would be paid for and thrown away.
            if end_s > max(music_s, start_s + SHORTEST_S, check.seconds / 2):
                yield "extend" if end_s > seconds else "repaint", {"start_s": start_s, "end_s": end_s}
            return
        if item.span and item.span.in_bars:  # A recording has no bar numbers.
            return
        if isinstance(check, Instrument) and check.present and item.source == "stated":
            track, (start_s, end_s) = track_of(check.name), _within(item.span or Span(), seconds)
            # Only a take that was asked for a singer is sure to have words to sing.
            if track and (track != "vocals" or take.controls.vocals) and end_s - start_s >= SHORTEST_S:
                yield "add", {"start_s": start_s, "end_s": end_s, "track": track}
        place = verdict.span or item.span
        if place and place.start_s < seconds and not isinstance(check, Hit | Loudness):
            start_s, end_s = _widened(
                place, seconds, ROUGH_MARGIN_S if verdict.span and not verdict.exact else MARGIN_S
            )
            if end_s - start_s <= min(LONGEST_S, MOST_REPAINTED * seconds):
                yield "repaint", {"start_s": start_s, "end_s": end_s}

    def _prompt(self, take: Take, item: Item) -> str:
        """The take's own prompt, led by the item that is to be mended."""
        phrases = item.check.prompt_phrases() if item.check else []
        lead = phrases[0] if phrases else item.text
        prompt = take.prompt if take.prompt.startswith(lead) else f"{lead}, {take.prompt}"
        limit = self.backend.info.max_prompt_characters
        if limit and len(prompt) > limit:
            return textwrap.wrap(prompt, limit)[0]
        return prompt


def _is_missed(take: Take, item: Item) -> bool:
    # Someone who brings a recording wants only what they have asked for done to it.
    if item.source != "stated" and take.operation.kind == IMPORT:
        return False
    verdict = take.verdicts[item.id]
    # A hint with a span, such as singing that is possibly heard, points at one place that is worth a try.
    suspect = verdict.hint is not None and (verdict.hint < LOW_HINT or verdict.span is not None)
    return verdict.passed is False or (item.source == "stated" and suspect)


def _within(span: Span, seconds: float) -> tuple[float, float]:
    return span.start_s, min(span.end_s or seconds, seconds)


def _widened(span: Span, seconds: float, margin_s: float) -> tuple[float, float]:
    """With a margin, and long enough for the generator. A sliver that would be left at either end goes too."""
    start_s, end_s = _within(span, seconds)
    margin_s = max(margin_s, (SHORTEST_S - (end_s - start_s)) / 2)
    start_s = math.floor(10 * min(start_s - margin_s, seconds - SHORTEST_S)) / 10
    end_s = math.ceil(10 * max(end_s + margin_s, SHORTEST_S)) / 10
    return start_s if start_s >= MARGIN_S else 0, end_s if end_s <= seconds - MARGIN_S else seconds


def _write(clip: "Clip", job: Job) -> Path:
    """At a depth that holds the source's samples exactly."""
    import soundfile

    from mira.audio import probe

    bits, encoded = probe(job.parent_files["audio"]).bits, io.BytesIO()
    soundfile.write(encoded, clip.frames, clip.rate, f"PCM_{bits}" if bits else "FLOAT", format="WAV")
    path = job.folder / "edited.wav"
    path.write_bytes(encoded.getbuffer())
    return path
