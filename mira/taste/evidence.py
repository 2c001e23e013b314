"""Rankings as Bradley-Terry comparisons, and the terms that a taste is made of.

A term is `-|place - ideal|` for one feature. An ideal beyond the feature's span makes it a plain slope.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import lgamma, log
from typing import Self

import numpy as np

from mira.taste.features import FEATURES, places
from mira.taste.history import Correction, History
from mira.taste.notes import Floats, Integers

LESS, MORE = -0.25, 1.25
"""The ideals of the two slopes."""


def closeness(at: Floats, ideals: Floats) -> Floats:
    return -np.abs(at - ideals)


def overruled(corrections: Mapping[str, Correction]) -> set[str]:
    """The features that are not to be learnt. A liking that the listener states settles its whole aspect."""
    named = {name if wish == "ignore" else FEATURES[name].aspect for name, wish in corrections.items()}
    return {name for name, feature in FEATURES.items() if name in named or feature.aspect in named}


@dataclass(frozen=True, eq=False)
class Evidence:
    places: Floats
    """A row of features for each piece."""
    better: Integers
    worse: Integers
    """The two pieces of each comparison."""
    shares: Floats
    """A row for each round: how much each comparison counts in it."""
    open: np.ndarray
    """For each feature, whether it varies and the listener has left it to be learnt."""

    @classmethod
    def of(cls, history: History) -> Self:
        pairs = [(number, *pair) for number, each in enumerate(history.rounds) for pair in each.pairs()]
        rounds, better, worse = np.array(pairs, dtype=np.int64).reshape(-1, 3).T
        shares = np.zeros((len(history.rounds), len(pairs)))
        # The six pairs of one ranking are not six independent bits: together they pick one order of 24.
        bits = np.array([_bits(each.order) for each in history.rounds])
        shares[rounds, np.arange(len(pairs))] = bits[rounds] / np.bincount(rounds)[rounds]
        at = places(piece.features for piece in history.pieces)
        ruled_out = overruled(history.corrections)
        free = np.array([name not in ruled_out for name in FEATURES])
        return cls(at, better, worse, shares, (np.abs(at[better] - at[worse]) > 1e-9).any(axis=0) & free)

    def margins(self, columns: Integers, ideals: Floats) -> Floats:
        """By how much each term favours the winner of each comparison. The comparisons are the last axis."""
        near = closeness(self.places.T[columns], ideals[..., None])
        return np.nan_to_num(near[..., self.better] - near[..., self.worse], copy=False)


def _bits(order: tuple[tuple[int, ...], ...]) -> float:
    return (lgamma(1 + sum(map(len, order))) - sum(lgamma(1 + len(group)) for group in order)) / log(2)
