"""Why editing did not give a wish."""

import re
from collections.abc import Iterator, Mapping

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Duration, Hit, Instrument, Key, Loop, Loudness, Shift, Sound, Tempo
from mira.core.editor import MAX_LENGTHENING, MAX_SEMITONES
from mira.core.rubric import Item
from mira.core.take import Take
from mira.core.tree import Tree
from mira.core.verdict import Verdict
from mira.edits.refit.goal import FADED_OUT
from mira.edits.refit.wishes import FADE_OUT

_OUT_OF_SCOPE = {
    "audio": "editing changes a recording's length, tempo, pitch, loudness, ending, loop and hit, and cuts out faults",
    "abc": "editing changes a score's key, meter, tempo, length, form, range, last note, note lengths and leaps",
}
_PACE = re.compile(r"\b(?:faster|slower|quicker|speed|slow (?:it )?down)\b", re.IGNORECASE)
_FADE = re.compile(r"\bfad(?:e|es|ing)\b", re.IGNORECASE)


def explain_unmet(tree: Tree, best: Take, verdicts: Mapping[str, Verdict], backend: BackendInfo) -> Iterator[str]:
    """A sentence for each stated wish that `verdicts`, those of the delivered piece, do not pass."""
    source, faded = tree.origin(best), any(change.startswith(FADED_OUT) for change in tree.changes(best))
    for item in tree.plan.rubric.items:
        verdict = verdicts[item.id]
        if item.source != "stated" or verdict.passed or (faded and not item.check and FADE_OUT.search(item.text)):
            continue
        lead = "Not met" if verdict.passed is False else "Not checked"
        reason = _what_went_wrong(item, tree, best, verdict) or _limit(item, source, backend)
        yield f'{lead}: "{item.text}". {reason[0].upper()}{reason[1:].rstrip(".")}.'


def _what_went_wrong(item: Item, tree: Tree, best: Take, verdict: Verdict) -> str | None:
    """What became of the edits that were meant for it, if there were any."""
    if best.verdicts[item.id].passed:
        return f"the conversion to this format spoilt it ({verdict.evidence}), so ask for wav or flac"
    if item.id in best.operation.targets:
        return f"it was edited for, with this result: {verdict.evidence}"
    if tree.origin(best).verdicts[item.id].passed:
        return f"after the other edits, {verdict.evidence}"
    tried = [take for take in tree.takes.values() if item.id in take.operation.targets]
    if any(item.id in take.verdicts and take.verdicts[item.id].passed for take in tried):
        return "the edit that gave it spoilt something else, and was not kept"
    if judged := [take for take in tried if item.id in take.verdicts]:
        return f"the edit that was tried did not give it: {judged[0].verdicts[item.id].evidence}"
    return tried[0].error if tried else None


def _limit(item: Item, source: Take, backend: BackendInfo) -> str:
    if "audio" not in source.files:
        return "name the key that the score is to be in" if isinstance(item.check, Shift) else _OUT_OF_SCOPE["abc"]
    if isinstance(check := item.check, Instrument):
        change = f"add {check.name}" if check.present else f"take {check.name} out of a mix"
        return f"editing cannot {change}{_ask_a_generator(backend)}"
    if item.whole_check and (limit := _limit_of(item.whole_check, source.verdicts[item.id])):
        return limit
    if _FADE.search(item.text):
        return "a fade-out is made only where the piece is also shortened, and a fade-in never"
    if _PACE.search(item.text):
        return "only a steady tempo can be changed, and only for the whole piece"
    return f"no edit was made for it, since {_OUT_OF_SCOPE['audio']}"


def _limit_of(check: Check, verdict: Verdict) -> str | None:
    found, is_measured = verdict.evidence, verdict.observed is not None
    match check:
        case Tempo() if is_measured:
            return f"a tempo can change by about 12% ({found})"
        case Tempo():
            return f"only a steady tempo can be changed ({found})"
        case Duration():
            return f"without a generator, a recording can be made up to {MAX_LENGTHENING} times as long ({found})"
        case Shift() | Key() if is_measured:
            return f"pitch can move by up to {MAX_SEMITONES} semitones ({found})"
        case Key():
            return f'only a sure key is transposed, and its mode stays ({found}). Ask for a shift: "up 2 semitones"'
        case Hit():
            return f"editing can move an arrival, but cannot make one ({found})"
        case Shift() | Loop() | Loudness() | Sound():
            return f"no edit was found for it: {found}"
    return None


def _ask_a_generator(backend: BackendInfo) -> str:
    if backend.operations & {"repaint", "extend", "add"}:
        return f", and the {backend.name} backend had no edit for it"
    return ": give --backend with a generator that can edit a recording, such as ace-step"
