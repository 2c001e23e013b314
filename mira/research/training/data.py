"""The prompt pool and the self-labelled pairs (MusicRLVR, appendices B.4 and B.7)."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from mira._support.storage import writing
from mira.backends.abc_llm.conversation import opening
from mira.core.checks import Check, Structure
from mira.core.errors import InputError
from mira.core.record import Record
from mira.research.constraints import TRAINING_WORDINGS, Rejected, gate, render, sample, without_pickup
from mira.research.training.corpus import Melody, abc_files, melodies, without_last_tie
from mira.research.training.examples import PAIRS, PROMPTS, Example, write_examples
from mira.research.training.labels import labels
from mira.score.abc import write
from mira.score.model import Score, Voice
from mira.verifiers.notation import judge_checks

# The paper's pool has so many prompts with one, two and three constraints.
_COUNTS = {1: 2046, 2: 3060, 3: 894}
_FORMS = ("AABA", "AABB", "ABAB")
_FORM_CHANCE = 0.2
_PHRASE_BARS = 4
_MAX_PASSES = 8
"""Over the corpus. More would only teach a small one by heart."""


class Built(Record):
    """What `mira train data` reports."""

    folder: Path
    prompts: int
    pairs: int
    tunes: int
    """The different tunes that pairs were drawn from."""
    skipped_tunes: int
    """Unreadable, in free time, or with fewer than four regular bars."""


def build(
    out: Path, *, corpus: Path | None, prompts: int, pairs: int, max_bars: int, form_share: float, seed: int
) -> Built:
    """Write both files into `out`, which must not hold them yet."""
    if taken := [name for name in (PROMPTS, PAIRS) if (out / name).exists()]:
        raise InputError(f"{out / taken[0]} exists already. Choose another --out, or delete it.")
    found = [melody for book in abc_files(corpus) for melody in melodies(book)]
    tunes = list(dict.fromkeys(filter(None, found)))
    labelled = list(islice(self_labelled(tunes, Random(seed), max_bars=max_bars), pairs))
    if not labelled:
        raise InputError(f"{corpus} has no tune with a key, a meter, four full bars and eight notes.")
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        write_examples(out / PROMPTS, pool(prompts, Random(seed), form_share=form_share))
        write_examples(out / PAIRS, labelled)
    return Built(folder=out, prompts=prompts, pairs=len(labelled), tunes=len(tunes), skipped_tunes=found.count(None))


def pool(size: int, random: Random, *, form_share: float) -> list[Example]:
    """Prompts of one to three constraints and no held-out pair, of which `form_share` ask for a form."""
    examples = []
    for place, count in enumerate(random.choices(list(_COUNTS), list(_COUNTS.values()), k=size)):
        if place < round(size * form_share):
            examples.append(_example(sample(random, count, including=["structure"]), random))
        else:
            examples.append(_example(sample(random, count, excluding=["structure"]), random))
    random.shuffle(examples)
    return examples


def self_labelled(tunes: Sequence[Melody], random: Random, *, max_bars: int) -> Iterator[Example]:
    """Distinct pairs, each verified from its own text. Every tune is used once before any is used again."""
    seen: set[tuple[str, frozenset[Check]]] = set()
    for _ in range(_MAX_PASSES):
        for tune in random.sample(tunes, len(tunes)):
            for text, checks in _drafts(tune, random, max_bars):
                if (text, frozenset(checks)) not in seen and is_verified(text, checks):
                    seen.add((text, frozenset(checks)))
                    yield _example(checks, random, answer=text)


def is_verified(text: str, checks: Sequence[Check]) -> bool:
    try:
        verdicts = judge_checks(gate(text, strict=True), without_pickup(checks))
        return bool(checks) and all(verdict.passed for verdict in verdicts)
    except Rejected:
        return False


def _drafts(tune: Melody, random: Random, max_bars: int) -> Iterator[tuple[str, Sequence[Check]]]:
    """The tune with labels of its own and, now and then, its first two phrases arranged in a form."""
    bars = len(tune) if len(tune) <= max_bars else random.randrange(2 * _PHRASE_BARS, max_bars + 1, _PHRASE_BARS)
    score = _score(without_last_tie(tune[:bars]))
    if any(note.pitches for bar in score.melody.bars for note in bar.notes):
        yield write(score).strip(), labels(score, random)
    if len(tune) >= 2 * _PHRASE_BARS and random.random() < _FORM_CHANCE:
        form = random.choice(_FORMS)
        units = {
            "A": without_last_tie(tune[:_PHRASE_BARS]),
            "B": without_last_tie(tune[_PHRASE_BARS : 2 * _PHRASE_BARS]),
        }
        arranged = _score(tuple(bar for letter in form for bar in units[letter]))
        yield write(arranged).strip(), [Structure(form=form, unit_bars=_PHRASE_BARS)]


def _score(bars: Melody) -> Score:
    return Score((Voice(bars),), title="Tune")


def _example(checks: Sequence[Check], random: Random, *, answer: str = "") -> Example:
    prompt = opening(render(checks, random.choice(TRAINING_WORDINGS)))
    completion = [{"role": "assistant", "content": answer}] if answer else []
    return Example.model_validate({"prompt": prompt, "completion": completion, "checks": checks})
