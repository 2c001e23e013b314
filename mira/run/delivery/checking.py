"""Verdicts on the wishes about the files, read back from what was written."""

from collections.abc import Sequence
from pathlib import Path

from mira.core.checks import Cut, FileFormat, Stems
from mira.core.checks.playing import SheetMusic
from mira.core.formats import FORMATS
from mira.core.roles import is_stem
from mira.core.rubric import Rubric
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.run.events import NamedDelivery


def cut_name(seconds: float) -> str:
    return f"{seconds:g}s"


def judge_deliveries(rubric: Rubric, deliveries: Sequence[NamedDelivery], folder: Path) -> dict[str, Verdict]:
    """By item id. `deliveries` start with the full piece."""
    verdicts = {}
    for item in rubric.items:
        match item.check:
            case FileFormat():
                verdicts[item.id] = _judge_format(item.check, deliveries, folder)
            case Stems():
                stems = sum(is_stem(each.name) for each in deliveries)
                verdicts[item.id] = Verdict.measured(stems > 0, f"{count(stems, 'stem')} delivered")
            case SheetMusic():
                pages = [str(path) for path in deliveries[0].files.values() if path.suffix == ".pdf"]
                verdicts[item.id] = Verdict.measured(bool(pages), ", ".join(pages) or "there is no score to print")
            case Cut():
                verdicts[item.id] = _judge_cut(item.check, deliveries)
    return {name: verdict.model_copy(update={"verifier": "delivery"}) for name, verdict in verdicts.items()}


def _judge_format(check: FileFormat, deliveries: Sequence[NamedDelivery], folder: Path) -> Verdict:
    from mira import audio

    delivery = next((each for each in deliveries if each.name == check.container), deliveries[0])
    if "audio" not in delivery.files:
        return Verdict.measured(False, "there is only a score")
    path = delivery.files["audio"]
    header = audio.probe(folder / path)
    container = path.suffix[1:] if path.suffix[1:] in FORMATS else None
    found = FileFormat.model_validate({"rate_hz": header.rate, "bits": header.bits, "container": container})
    return Verdict.measured(check.merged(found) == found, f"{path}: {found}")


def _judge_cut(check: Cut, deliveries: Sequence[NamedDelivery]) -> Verdict:
    if not (cut := next((each for each in deliveries if each.name == cut_name(check.seconds)), None)):
        return Verdict.measured(False, "no such version could be made")
    faults = [verdict.evidence for verdict in cut.verdicts.values() if verdict.passed is False]
    return Verdict.measured(not faults, "; ".join(faults) or cut.verdicts["duration"].evidence)
