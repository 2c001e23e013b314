"""A simulated generator and verifier, with a hidden truth to score by.

An item's adherence is the logistic of: its ease, what the prompt does for it, and luck. Tuning a policy against a
regime is fair only while that stays as it is, so add a regime rather than change one.
"""

import zlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mira.core.rubric import Item, Rubric
from mira.core.verdict import Verdict
from mira.planning.emphasis import emphatic_phrases

Values = NDArray[np.float64]

# The MIRA paper's Table 3, ACE-Step v1.5 Turbo: the figures that every regime is fitted to.
PAPER_DIRECT = 0.759
PAPER_BEST_OF_9 = 0.800


@dataclass(frozen=True, kw_only=True)
class Regime:
    """One guess at how generators behave. Amounts are in logits. `ease` and `luck` are fitted; the rest are chosen."""

    ease: float
    luck: float
    """The spread of an item from take to take."""
    response: float
    """What a phrase that insists on an item does for it, on average."""
    attention: float
    """How many such phrases count in full. More share the same effect."""
    trade_off: float
    """The share of an item's gain that its rival loses."""
    seed_hold: float
    """The share of luck's variance that a seed keeps when the prompt changes."""
    verifier_noise: float
    flop_chance: float = 0
    """How often a take fails as a whole."""


_RESPONSIVE = Regime(ease=1.65, luck=0.612, response=1.5, attention=4, trade_off=0.2, seed_hold=0.7, verifier_noise=0.6)

REGIMES = {
    # Here the paper's tree leads best-of-9 by about the 2.1 points of Table 3, where both have the paper's tools.
    "paper-fit": replace(_RESPONSIVE, seed_hold=0),
    "flops": replace(_RESPONSIVE, ease=1.744, luck=0.412, seed_hold=0, flop_chance=0.05),
    "responsive": _RESPONSIVE,
    "tangled": Regime(
        ease=1.669, luck=0.708, response=1.2, attention=2, trade_off=0.7, seed_hold=0.4, verifier_noise=1.0
    ),
    "deaf": replace(_RESPONSIVE, response=0, trade_off=0),
}

_EASE_SPREAD = 1.4
_UNMOVABLE_SHARE = 0.25
_WORDING_SPREAD = 0.7
_WHOLE_TAKE_SHARE = 0.1
"""Of luck's variance, the part that all items of a take have in common."""
_FLOP_LOSS = 2.0
"""What every item loses in a flop. The four large gains in the paper's published traces are about this on average."""
_FIRST_PLACE_BONUS = 1.3
_LOSS_PER_PHRASE = 0.02


class World:
    """One request, and how the generator answers it. Everything is a function of `number`, the prompt and the seed."""

    def __init__(self, regime: Regime, number: int) -> None:
        self._regime, self._number = regime, number
        random = self._random("world")
        # As in MuRA-Bench: 6 to 31 items, and about 15 as a rule.
        count = int(np.clip(round(random.lognormal(np.log(14.5), 0.37)), 6, 31))
        self.rubric = Rubric(items=tuple(Item(text=f"trait-{index:02}") for index in range(count)))
        self.request = ", ".join(item.text for item in self.rubric.items)
        self._ease = regime.ease + _EASE_SPREAD * random.normal(size=count)
        self._rivals = (np.arange(count) + random.integers(1, count, count)) % count
        self._bias = regime.verifier_noise * random.normal(size=count) / 2
        movable = random.random(count) >= _UNMOVABLE_SHARE
        self._phrases = [
            (index, phrase, regime.response * movable[index] * random.normal(1, _WORDING_SPREAD))
            for index, item in enumerate(self.rubric.items)
            for phrase in emphatic_phrases(item)
        ]

    def truth(self, prompt: str, seed: int) -> float:
        """The take's mean adherence, which no arm ever sees."""
        return float(_logistic(self._logits(prompt, seed)).mean())

    def verdicts(self, prompt: str, seed: int) -> dict[str, Verdict]:
        error = self._bias + self._regime.verifier_noise * self._random("ear", prompt, seed).normal(
            size=len(self._ease)
        )
        scores = _logistic(self._logits(prompt, seed) + error).tolist()
        return {
            item.id: Verdict.estimated(score, "simulated")
            for item, score in zip(self.rubric.items, scores, strict=True)
        }

    def _logits(self, prompt: str, seed: int) -> Values:
        hold = self._regime.seed_hold
        luck = hold**0.5 * self._luck("seed", seed) + (1 - hold) ** 0.5 * self._luck("take", prompt, seed)
        logits = np.asarray(self._ease + self._wording(prompt.lower()) + self._regime.luck * luck)
        flopped = self._random("flop", prompt, seed).random() < self._regime.flop_chance
        return logits - _FLOP_LOSS if flopped else logits

    def _wording(self, prompt: str) -> Values:
        """A second phrase for one item does not add to the first: the generator hears their mean."""
        gains, said = np.zeros(len(self._ease)), np.zeros(len(self._ease))
        for index, phrase, gain in self._phrases:
            if (place := prompt.find(phrase)) >= 0:
                gains[index] += gain * (_FIRST_PLACE_BONUS if place == 0 else 1)
                said[index] += 1
        gains *= min(1, self._regime.attention / max(said.sum(), 1)) / said.clip(1)
        losses = np.bincount(self._rivals, self._regime.trade_off * gains.clip(0), len(gains))
        return np.asarray(gains - losses - _LOSS_PER_PHRASE * self._regime.response * said.sum())

    def _luck(self, *key: object) -> Values:
        draws = self._random(*key).normal(size=len(self._ease) + 1)
        return np.asarray(_WHOLE_TAKE_SHARE**0.5 * draws[0] + (1 - _WHOLE_TAKE_SHARE) ** 0.5 * draws[1:])

    def _random(self, *key: object) -> np.random.Generator:
        return np.random.default_rng([self._number, zlib.crc32(repr(key).encode())])


def _logistic(logits: Values) -> Values:
    return np.asarray(1 / (1 + np.exp(-logits)))
