"""Judging a user's own file, tune by tune, and repairing it."""

import tempfile
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from mira._support.storage import staged
from mira.core.errors import InputError
from mira.core.rubric import Rubric
from mira.core.verdict import Verdict
from mira.jobs.reports import FileReport, Repaired, TuneReport, any_fails
from mira.score.files import Entry, read_book, read_score
from mira.score.model import Score
from mira.verifiers.inspection import kind_of
from mira.verifiers.panel import Panel


def verify_file(path: Path, rubric: Rubric, panel: Panel, *, repair: bool, out: Path | None) -> FileReport:
    """With `repair`, the repaired ABC goes to `out`, or to a new file beside `path`, which is never written to."""
    kind = kind_of(path)
    _refuse_misuse(path, kind, repair=repair, out=out)
    book = list(read_book(path)) if kind == "abc" else []
    warnings = tuple(panel.warnings(rubric.items, {kind}))
    with tempfile.TemporaryDirectory(prefix="mira-") as scratch:
        judge = _Judge(rubric, panel, Path(scratch, "tune.abc"), repair)
        if len(book) > 1 and any(entry.score for entry in book):
            tunes, texts = zip(*map(judge.tune, book), strict=True)
            report = FileReport(rubric=rubric, verdicts=tunes[0].verdicts, repair=tunes[0].repair, tunes=tunes)
            text = "\n".join(texts) if any(tune.repair for tune in tunes) else ""
        else:
            verdicts = panel.judge({kind: path}, rubric.items)
            repaired, text = judge.repaired(read_score(path, kind)) if judge.wants_repair(verdicts) else (None, "")
            report = FileReport(rubric=rubric, verdicts=verdicts, repair=repaired, warnings=warnings)
            text = book[0].heading(text) if book and text else text
    return report.model_copy(update={"repaired_file": _save(text, out or _free_name(path))}) if text else report


@dataclass(frozen=True)
class _Judge:
    rubric: Rubric
    panel: Panel
    scratch: Path
    """Verifiers read files, so each tune is handed to them as this one."""
    repairs: bool

    def tune(self, entry: Entry) -> tuple[TuneReport, str]:
        """A tune's report, and its text in the repaired book."""
        repaired, text, error = None, "", entry.error and str(entry.error)
        if entry.score is None:
            verdicts = {item.id: Verdict.unchecked("the tune cannot be read") for item in self.rubric.items}
        elif self.wants_repair(verdicts := self._verdicts(entry.text)):
            try:
                repaired, text = self.repaired(entry.score)
            except InputError as fault:
                error = str(fault)
        report = TuneReport(number=entry.number, title=entry.title, verdicts=verdicts, error=error, repair=repaired)
        return report, entry.heading(text) if text else entry.text

    def wants_repair(self, verdicts: dict[str, Verdict]) -> bool:
        return self.repairs and any_fails(verdicts)

    def repaired(self, score: Score) -> tuple[Repaired | None, str]:
        """What changed and the new ABC, or None and no text if no edit helps."""
        from mira.score.repair import repair

        done = repair(score, self.rubric.asked())
        if not done.changes:
            return None, ""
        text = done.to_abc()
        counts = {"notes": done.notes, "notes_changed": done.notes_changed, "notes_removed": done.notes_removed}
        return Repaired(changes=done.changes, verdicts=self._verdicts(text), **counts), text

    def _verdicts(self, text: str) -> dict[str, Verdict]:
        self.scratch.write_bytes(text.encode())
        return self.panel.judge({"abc": self.scratch}, self.rubric.items)


def _refuse_misuse(path: Path, kind: str, *, repair: bool, out: Path | None) -> None:
    if repair and kind == "audio":
        raise InputError(f"Only a score can be repaired, and {path} is audio.")
    if out is None:
        return
    if not repair:
        raise InputError("--out names the file for a repaired tune, so it needs --repair.")
    if out.suffix.lower() != ".abc":
        raise InputError(f"A repaired tune is saved as ABC, so {out} must end in .abc.")
    if out.exists() and out.samefile(path):
        raise InputError("A repaired tune has no ornaments or layout, so it must not replace yours. Name another file.")


def _free_name(path: Path) -> Path:
    endings = chain([""], (f"-{number}" for number in count(2)))
    names = (path.with_name(f"{path.stem}-repaired{ending}.abc") for ending in endings)
    return next(name for name in names if not name.exists())


def _save(text: str, path: Path) -> Path:
    try:
        with staged(path) as draft:
            draft.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Name another file with --out.") from error
    return path
