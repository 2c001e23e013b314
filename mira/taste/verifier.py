"""How well a take suits a rater."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mira.core.rubric import Item
from mira.core.taste import TASTE_ITEM, Taste, Term
from mira.core.verdict import Verdict
from mira.score import abc
from mira.score.key_analysis import is_in_key
from mira.taste import model
from mira.taste.description import phrase, strongest
from mira.taste.features import FEATURES, MEASURABLE, of_files, places
from mira.taste.features.symbolic import FAMILIES

SEPARATOR = "; "
"""Between the likings in the taste item's text."""
_SOFTNESS = 0.12
"""A take that is nearer the ideal than chance by this share of each span scores 0.73."""


@dataclass(frozen=True)
class TasteVerifier:
    taste: Taste
    name: str = "taste"

    def covers(self, item: Item, kinds: Collection[str]) -> bool:
        return item.id == TASTE_ITEM and not MEASURABLE.isdisjoint(kinds)

    def judge(self, files: Mapping[str, Path], items: Sequence[Item]) -> Mapping[str, Verdict]:
        """Only the aspects that the item names count, since the request has settled the rest."""
        named = items[0].text.split(SEPARATOR)
        aspects = {FEATURES[term.feature].aspect for term in self.taste.terms if phrase(term) in named}
        found = of_files(files) | _mode(files)
        terms = [
            term for term in self.taste.terms if FEATURES[term.feature].aspect in aspects and term.feature in found
        ]
        if not terms:
            return {TASTE_ITEM: Verdict.unchecked("what this rater likes cannot be measured in this take")}
        found |= _players(terms, found)
        findings = (f"{phrase(term)}: {'yes' if _fit([term], found) >= 0.6 else 'no'}" for term in strongest(terms))
        return {TASTE_ITEM: Verdict.estimated(_fit(terms, found), f"for {self.taste.name}, {'; '.join(findings)}")}


def _mode(files: Mapping[str, Path]) -> dict[str, float]:
    """A written key that the notes bear out. Counting notes alone takes a minor tune full of dominants for major."""
    if "abc" not in files:
        return {}
    score = abc.read_file(files["abc"])
    key = score.melody.bars[0].key if score.melody.bars else None
    if key is None or key.mode not in ("major", "minor") or not is_in_key(score, key):
        return {}
    return {"major": FEATURES["major"].span[key.mode == "major"]}


def _players(terms: Sequence[Term], found: Mapping[str, float]) -> dict[str, float]:
    """A liking for "guitar" or for "no drums" turns on whether they play, and not on their share of the notes."""
    names = [term.feature for term in terms if term.feature in (*FAMILIES, "drums") and isinstance(term.ideal, str)]
    return {name: FEATURES[name].span[found[name] > 0] for name in names}


def _fit(terms: Sequence[Term], found: Mapping[str, float]) -> float:
    """The model's utility, squashed so that 0.5 is a piece whose features lie anywhere in their spans."""
    _, ideals, weights = model.arrays(terms)
    by_chance = -np.abs(np.linspace(0, 1, 21)[:, None] - ideals).mean(axis=0) @ weights
    lead = (model.utility(terms, places([found]))[0] - by_chance) / weights.sum()
    return float(1 / (1 + np.exp(-lead / _SOFTNESS)))
