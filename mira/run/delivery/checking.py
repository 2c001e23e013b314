"""Verdicts on the wishes and the options about the files, read back from what was written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mira.core.checks import Cut, FileFormat, Loop, Stems
from mira.core.checks.playing import SheetMusic
from mira.core.formats import FORMATS
from mira.core.options import DeliveryOptions
from mira.core.roles import is_stem
from mira.core.rubric import Rubric
from mira.core.take import Take
from mira.core.tree import Tree
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.run.delivery.form import MP3_GAP, Form
from mira.run.events import NamedDelivery

_LOUDNESS_MISSED_LU = 0.5


def cut_name(seconds: float) -> str:
    return f"{seconds:g}s"


def failed_separations(tree: Tree, take: Take) -> list[Take]:
    """The paid edits for a take's stems that failed, and that no later one has made good."""
    edits = [edit for edit in tree.edits_of(take) if edit.operation.is_separation]
    made = [edit.operation for edit in edits if edit.files]
    return [edit for edit in edits if edit.error and not any(each.repeats(edit.operation) for each in made)]


@dataclass(frozen=True)
class Handover:
    """All that a run has delivered."""

    folder: Path
    full: NamedDelivery
    further: Sequence[NamedDelivery]
    lacks_stems: bool
    """A generator failed to make some of them."""

    def verdicts(self, rubric: Rubric) -> dict[str, Verdict]:
        """By item id, for the items that the files decide."""
        found = {item.id: self._judge(item.check) for item in rubric.items}
        return {name: verdict.model_copy(update={"verifier": "delivery"}) for name, verdict in found.items() if verdict}

    def undelivered(self, form: DeliveryOptions, chosen: Form) -> tuple[str, ...]:
        """Which of the options that the user has `chosen` the files miss, and how."""
        return tuple(
            f"{what} ({verdict.evidence})" for what, verdict in self._options(form, chosen) if not verdict.passed
        )

    def _options(self, form: DeliveryOptions, chosen: Form) -> Iterator[tuple[str, Verdict]]:
        if any(chosen.get(name) for name in ("format", "bits", "rate")):
            check = FileFormat(container=form.format, bits=form.bits, rate_hz=form.rate)
            yield f"the {check}", self._format(check)
        if form.loudness is not None:
            yield f"{form.loudness:g} LUFS", self._loudness(form.loudness)
        if chosen.get("stems"):
            yield "stems", self._stems()
        if chosen.get("pdf"):
            yield "a PDF", self._pages()
        for seconds in chosen.get("cuts", ()):
            yield f"a {seconds:g}-second version", self._cut(seconds)

    def _judge(self, check: object) -> Verdict | None:
        match check:
            case FileFormat():
                return self._format(check)
            case Stems():
                return self._stems()
            case SheetMusic():
                return self._pages()
            case Cut():
                return self._cut(check.seconds)
            case Loop() if {path.suffix for path in self._mixes()} == {".mp3"}:
                return Verdict.measured(False, MP3_GAP)
        return None

    def _named(self, name: str | None) -> NamedDelivery | None:
        return next((each for each in self.further if each.name == name), None)

    def _mixes(self) -> list[Path]:
        """The full piece, in each format."""
        deliveries = (self.full, *(each for each in self.further if each.name in FORMATS))
        return [each.files["audio"] for each in deliveries if "audio" in each.files]

    def _format(self, check: FileFormat) -> Verdict:
        from mira import audio

        if not (path := (self._named(check.container) or self.full).files.get("audio")):
            return Verdict.measured(False, "there is only a score")
        header = audio.probe(self.folder / path)
        container = path.suffix[1:] if path.suffix[1:] in FORMATS else None
        found = FileFormat.model_validate({"rate_hz": header.rate, "bits": header.bits, "container": container})
        return Verdict.measured(check.merged(found) == found, f"{path}: {found}")

    def _loudness(self, lufs: float) -> Verdict:
        from mira import audio

        if not (path := self.full.files.get("audio")):
            return Verdict.measured(False, "there is only a score")
        if (heard := audio.loudness_lufs(audio.read(self.folder / path))) is None:
            return Verdict.measured(False, f"{path} is too short or too quiet to measure")
        return Verdict.measured(abs(heard - lufs) <= _LOUDNESS_MISSED_LU, f"{path} is {heard:.1f} LUFS")

    def _stems(self) -> Verdict:
        stems = sum(is_stem(each.name) for each in self.further)
        evidence = f"{count(stems, 'stem')} delivered"
        if self.lacks_stems:
            return Verdict.measured(False, f"{evidence}, and the generator failed to make the rest")
        return Verdict.measured(stems > 0, evidence)

    def _pages(self) -> Verdict:
        pages = [str(path) for path in self.full.files.values() if path.suffix == ".pdf"]
        return Verdict.measured(bool(pages), ", ".join(pages) or "there is no score to print")

    def _cut(self, seconds: float) -> Verdict:
        if not (cut := self._named(cut_name(seconds))):
            return Verdict.measured(False, "no such version could be made")
        faults = [verdict.evidence for verdict in cut.verdicts.values() if verdict.passed is False]
        return Verdict.measured(not faults, "; ".join(faults) or cut.verdicts["duration"].evidence)
