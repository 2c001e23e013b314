"""One phrase's design: its motifs, their repeats and sequences, its contour and its cadence."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from random import Random
from typing import Literal

from mira.composer import phrasing
from mira.composer.beat_groups import accent
from mira.composer.events import Event
from mira.composer.form import Phrase
from mira.composer.harmony import Progression, chord_at, progression, quoted_bars
from mira.composer.outline import Outline
from mira.composer.phrasing import Motif, Timed
from mira.composer.pitches import Ends, Role, Slot, choose_pitches
from mira.composer.progressions import given_chords
from mira.composer.rhythm import Rhythms
from mira.score.model import TimeSignature

Reply = Literal["quotes", "keeps the rhythm", "departs"]

# The bars before a cadence. A letter that comes again is a sequence of its motif.
_DESIGNS = ("xyx", "xyx", "xyx", "xyz", "xyz", "xxy", "xxz", "xzz", "xxx")
_OSTINATI = ("xy", "xy", "xyxz", "xxxy")
# How a piece's answers open, beside their questions, and the weight of each way.
_REPLIES: dict[Reply, int] = {"quotes": 5, "keeps the rhythm": 3, "departs": 2}
# Shapes for a new motif, in scale steps: runs, turns, broken chords, and leaps that are filled in.
_GESTURES = (
    (1, 1, 1),
    (-1, -1, -1),
    (1, 1, -2),
    (-1, -1, 2),
    (1, -1, -1),
    (-1, 1, 1),
    (2, 2, -1),
    (-2, -2, 1),
    (2, -1, -1),
    (-2, 1, 1),
    (3, -1, -1),
    (4, -1, -1),
    (5, -1, -1),
    (-3, 1, 1),
    (-3, 2, 1),
    (-4, 1, 1),
    (3, -2, -1),
    (-1, 3, -1),
    (3, 1, 1),
    (2, 3, -1),
    (2, 2, 3),
    (3, 2, -1),
    (-2, -3, 1),
    (-3, -2, 1),
    (0, -1, -1),
    (0, 1, 1),
    (0, 2, -1),
)
_GESTURES_A_PIECE = 3


@dataclass(frozen=True, slots=True)
class WrittenPhrase:
    """`rhythm` is by the bar, or in one piece if notes must cross bar lines."""

    rhythm: tuple[Motif, ...]
    notes: tuple[Event, ...]
    """As they are played, with places counted from the start of the phrase."""
    chords: Progression

    @property
    def pitches(self) -> list[int]:
        return [note.pitches[0] for note in self.notes]


@dataclass(frozen=True, slots=True)
class _Contour:
    """An arch through three heights. `crest` is how far through the phrase the top comes."""

    start: float
    top: float
    end: float
    crest: float

    def height(self, progress: float) -> float:
        if progress < self.crest:
            return self.start + (self.top - self.start) * progress / self.crest
        return self.top + (self.end - self.top) * min(1, (progress - self.crest) / (0.92 - self.crest))


class PhraseWriter:
    def __init__(self, outline: Outline, rng: Random) -> None:
        self._outline, self._rng = outline, rng
        self._rhythms = Rhythms(outline, rng)
        self._tune = replace(outline.groove.tune, space=0, late=0) if outline.plain else outline.groove.tune
        self._ostinato = self._tune.ostinato and not outline.simplicity and outline.fills(1)
        # A tune hangs together by going back to a few shapes, and by leaning on the same beats.
        self._gestures = rng.sample(_GESTURES, _GESTURES_A_PIECE)
        self._pushed = frozenset() if outline.plain else phrasing.pushed_beats(outline, rng)
        self._reply: Reply = rng.choices(list(_REPLIES), list(_REPLIES.values()))[0]

    def write(self, phrase: Phrase, model: WrittenPhrase | None, ends: Ends, *, noise: float) -> WrittenPhrase | None:
        """None if the rhythm that was drawn has too few notes to join the ends."""
        outline, bar = self._outline, self._outline.meter.quarters
        earlier = model.chords if model else None
        chords = given_chords(outline, phrase) or progression(outline, phrase, earlier, self._rng)
        returns = self._ostinato or phrase.chorus or (phrase.model and phrase.model.letter != phrase.letter)
        reply = "quotes" if returns else self._reply
        rhythm = self._rhythm(phrase, None if reply == "departs" else model)
        timed = [
            Timed(number * bar + place, quarters) for number, motif in enumerate(rhythm) for place, quarters in motif
        ]
        quotes = self._quotes(phrase, model, rhythm) if model and reply == "quotes" else {}
        slots = self._slots(phrase, timed, _sequence_sources(rhythm), quotes, chords, self._contour(phrase, ends))
        if not (pitches := choose_pitches(outline, slots, ends, self._rng, noise=noise)):
            return None
        notes = [Event(*each, (pitch,)) for each, pitch in zip(timed, pitches, strict=True)]
        # The last note of all stays on its beat, where the band stops with it.
        free = len(notes) - (phrase.cadence == "final")
        return WrittenPhrase(rhythm, (*phrasing.pushed(notes[:free], self._pushed, 2 * bar), *notes[free:]), chords)

    def _rhythm(self, phrase: Phrase, model: WrittenPhrase | None) -> tuple[Motif, ...]:
        outline, rng = self._outline, self._rng
        if outline.lengths and not outline.fills(1):
            bar = outline.meter.quarters
            return (phrasing.placed(self._rhythms.ending(outline.lengths, phrase.bars * bar, bar)),)
        pace = 1.0 if phrase.letter == "A" else rng.choice((0.75, 1.25))
        motifs = {"x": self._motif(pace * 1.1, unlike=())}
        motifs["y"] = self._motif(pace * rng.choice((0.7, 1.2)), unlike=motifs["x"])
        motifs["z"] = self._motif(pace, unlike=motifs["y"])
        if self._chance(self._tune.space * 0.8):
            motifs["y"] = self._cadence(final=False)  # The phrase falls into two halves.
        design = rng.choice(_OSTINATI if self._ostinato else _DESIGNS)
        if phrase.bars > 3 and self._chance(2 * self._tune.space - 1):
            motifs["y"], design = (), "xyxz" if self._ostinato else rng.choice(("xyx", "xyz"))  # A bar of silence.
        bars = [motifs[letter] for letter in (design * phrase.bars)[: phrase.bars]]
        if model:
            # An answer mostly keeps its question's rhythm right up to the cadence.
            kept = phrase.bars if self._ostinato else phrase.bars - 1 if self._chance(0.6) else quoted_bars(phrase)
            kept = min(kept, len(model.rhythm) - (not self._ostinato))
            bars[:kept] = model.rhythm[:kept]
        final = phrase.cadence == "final"
        if self._ostinato and not (final and not outline.loops):
            return tuple(bars)
        # A question, or a line of a blues, may be over a bar early and leave that bar to the others.
        may_stop = phrase.bars > 3 and (phrase.cadence == "open" or phrase.chorus) and not final
        if may_stop and self._chance(self._tune.space * (1 if phrase.chorus else 0.35)):
            return (*bars[:-2], self._cadence(final=False), ())
        return (*bars[:-1], self._cadence(final=final))

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _motif(self, pace: float, *, unlike: Motif) -> Motif:
        """Of a few draws, the first that is new and has more than one note."""
        for _ in range(4):
            if (motif := phrasing.placed(self._rhythms.bar(pace))) != unlike and len(motif) > 1:
                break
        if self._chance(self._tune.late):
            motif = phrasing.entering_late(self._outline, motif, self._rng)
        if self._chance(self._tune.space * (1 if self._ostinato else 0.4)):
            motif = phrasing.with_a_gap(self._outline, motif, self._rng)
        return motif

    def _cadence(self, *, final: bool) -> Motif:
        motif = phrasing.placed(self._rhythms.cadence(phrasing.arrival(self._outline, self._rng, final=final)))
        if not final and self._chance(self._tune.space * 2):
            return phrasing.breathing(self._outline, motif, self._rng)
        return motif

    def _slots(
        self,
        phrase: Phrase,
        timed: list[Timed],
        sources: dict[int, int],
        quotes: dict[int, int],
        chords: Progression,
        contour: _Contour,
    ) -> list[Slot]:
        meter, last = self._outline.meter, len(timed) - 1
        total = phrase.bars * meter.quarters
        places = [divmod(note.place, meter.quarters) for note in timed]
        under = [chord_at(chords[bar], place) for bar, place in places]
        weights = [
            max(accent(meter, place) * _harmonic_weight(length, meter), min(1.0, float(length / meter.beat) * 0.45))
            for (_, place), (_, length) in zip(places, timed, strict=True)
        ]
        progress = [float(note.place / total) for note in timed]
        peak = min(range(len(timed)), key=lambda note: abs(progress[note] - contour.crest) - 0.12 * weights[note])
        # A line climbs no higher than it can come down from, mostly by step.
        descent = max(1, sum(note.place <= total - meter.quarters for note in timed[peak:]))
        contour = replace(contour, top=min(contour.top, contour.end + 2 + 2 * descent))
        moves = [move for _ in range(0, len(timed), 3) for move in self._rng.choice(self._gestures)]
        closes = phrase.cadence == "final" or (
            phrase.cadence == "closed" and self._outline.key.scale[0] in under[-1].tones
        )
        roles: dict[int, Role] = {last - 1: "approach", last: "closed"} if closes else {last: "open"}
        heights = {last - 1: contour.end + 1, last: contour.end}
        if self._ostinato:
            contour = _Contour(contour.start, contour.start + 4, contour.start, 0.15)
            roles, heights = (roles, heights) if phrase.cadence == "final" else ({}, {})
        else:
            roles, heights = {peak: "peak", **roles}, {peak: contour.top} | heights
        free = {note: source for note, source in sources.items() if note not in quotes}
        firsts = [note for note in range(len(timed)) if not note or places[note - 1][0] != places[note][0]]
        # The first notes of bars that are in the rhythm of the bar before, each with that bar's.
        runs = {this: that for that, this in pairwise(firsts) if free.get(this) == sources.get(that, that)}
        return [
            Slot(
                chord=under[note],
                weight=weights[note],
                downbeat=not place,
                height=quotes.get(note) or heights.get(note) or contour.height(progress[note]),
                ceiling=quotes.get(note) or contour.top + (5 if self._ostinato else 1),
                role=roles.get(note, "plain"),
                move=moves[note - 1] if note not in quotes and note < last - 1 else None,
                # A sequence may start on any step, and follows its source from there.
                echo=free.get(note) if note not in firsts else None,
                again=free.get(note) if self._ostinato else None,
                apart=None if self._ostinato else runs.get(note),
                quote=quotes.get(note),
            )
            for note, (_, place) in enumerate(places)
        ]

    def _quotes(self, phrase: Phrase, model: WrittenPhrase, rhythm: tuple[Motif, ...]) -> dict[int, int]:
        """The model's pitches, by note. More often than not, the quotation's last bar is left free to vary."""
        if not self._outline.fills(1):
            return {}
        bars = quoted_bars(phrase)
        if self._ostinato:
            bars = phrase.bars - 1
        elif bars > 1 and self._chance(0.6):
            bars -= 1
        return dict(enumerate(model.pitches[: sum(map(len, rhythm[:bars]))]))

    def _contour(self, phrase: Phrase, ends: Ends) -> _Contour:
        """The opening stays low, so that the contrasting phrases hold the piece's high point."""
        outline, rng = self._outline, self._rng
        span = outline.high - outline.low
        opening = phrase.letter in "ACEG" and (phrase.place == 0 or phrase.model is not None)
        top = rng.uniform(0.65, 0.8) if opening and outline.bars > 8 * (phrase.place > 0) + 4 else 0.97
        start = rng.uniform(0.15, 0.55) if opening else rng.uniform(0.45, 0.75)
        # A question stops near where its answer will start, which is most often where it started itself.
        end = (ends.after or outline.low + span * start) + 1 if phrase.cadence == "open" else outline.last
        crest = rng.uniform(0.5, 0.6) if phrase.model else rng.uniform(0.25, 0.65)
        return _Contour(outline.low + span * start, outline.low + span * top, end, crest)


def _harmonic_weight(length: Fraction, meter: TimeSignature) -> float:
    """A short note may lean on the chord from outside it, even on a strong beat."""
    return 1.0 if length >= meter.beat else 0.35


def _sequence_sources(rhythm: tuple[Motif, ...]) -> dict[int, int]:
    """A bar in the rhythm of an earlier one is its sequence. For each of its notes, the note that it follows."""
    starts = list(accumulate(map(len, rhythm), initial=0))
    return {
        starts[bar] + note: starts[rhythm.index(motif)] + note
        for bar, motif in enumerate(rhythm)
        if rhythm.index(motif) < bar
        for note in range(len(motif))
    }
