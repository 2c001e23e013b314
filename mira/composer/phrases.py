"""One phrase's design: its motifs, their repeats and sequences, its contour and its cadence."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from random import Random

from mira.composer.beat_groups import accent
from mira.composer.form import Phrase
from mira.composer.harmony import Progression, chord_at, progression, quoted_bars
from mira.composer.outline import Outline
from mira.composer.pitches import Ends, Role, Slot, choose_pitches
from mira.composer.rhythm import Rhythm, Rhythms
from mira.score.model import TimeSignature

# The bars before a cadence. A letter that comes again is a sequence of its motif.
_DESIGNS = ("xyx", "xyx", "xyx", "xxy", "xyy", "xxx")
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
    """A phrase as it is played. `rhythm` is by the bar, or in one piece if notes must cross bar lines."""

    rhythm: tuple[Rhythm, ...]
    pitches: tuple[int, ...]
    chords: Progression

    @property
    def notes(self) -> list[tuple[int, Fraction]]:
        return list(zip(self.pitches, (length for bar in self.rhythm for length in bar), strict=True))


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
        # A tune hangs together by going back to a few shapes.
        self._gestures = rng.sample(_GESTURES, _GESTURES_A_PIECE)

    def write(self, phrase: Phrase, model: WrittenPhrase | None, ends: Ends, *, noise: float) -> WrittenPhrase | None:
        """None if the rhythm that was drawn has too few notes to join the ends."""
        chords = progression(self._outline, phrase, model.chords if model else None, self._rng)
        design = (self._rng.choice(_DESIGNS) * phrase.bars)[: phrase.bars - 1] + "."
        rhythm = self._rhythm(phrase, model, design)
        slots = self._slots(phrase, model, _sequence_sources(rhythm), rhythm, chords, self._contour(phrase, ends))
        pitches = choose_pitches(self._outline, slots, ends, self._rng, noise=noise)
        return WrittenPhrase(rhythm, pitches, chords) if pitches else None

    def _rhythm(self, phrase: Phrase, model: WrittenPhrase | None, design: str) -> tuple[Rhythm, ...]:
        outline, rng = self._outline, self._rng
        if outline.lengths and not outline.fills(1):
            bar = outline.meter.quarters
            return (self._rhythms.ending(outline.lengths, phrase.bars * bar, bar),)
        pace = 1.0 if phrase.letter == "A" else rng.choice((0.75, 1.25))
        motifs = {"x": self._motif(pace * 1.1, unlike=())}
        motifs["y"] = self._motif(pace * rng.choice((0.7, 1.2)), unlike=motifs["x"])
        bars = [motifs[letter] for letter in design[:-1]]
        if model:
            # An answer mostly keeps its question's rhythm right up to the cadence.
            kept = min(len(bars), len(model.rhythm) - 1) if rng.random() < 0.8 else quoted_bars(phrase)
            bars[:kept] = model.rhythm[:kept]
        at_once = phrase.cadence != "open" and phrase.bars > 2 and rng.random() < 0.5
        return (*bars, self._rhythms.cadence(at_once=at_once))

    def _motif(self, pace: float, *, unlike: Rhythm) -> Rhythm:
        """Of a few draws, the first that is new and has more than one note."""
        for _ in range(4):
            if (rhythm := self._rhythms.bar(pace)) != unlike and len(rhythm) > 1:
                break
        return rhythm

    def _slots(
        self,
        phrase: Phrase,
        model: WrittenPhrase | None,
        echoes: dict[int, int],
        rhythm: tuple[Rhythm, ...],
        chords: Progression,
        contour: _Contour,
    ) -> list[Slot]:
        meter = self._outline.meter
        lengths = [length for bar in rhythm for length in bar]
        *onsets, total = accumulate(lengths, initial=Fraction(0))
        places = [divmod(onset, meter.quarters) for onset in onsets]
        weights = [
            max(accent(meter, place) * _harmonic_weight(length, meter), min(1.0, float(length / meter.beat) * 0.45))
            for (_, place), length in zip(places, lengths, strict=True)
        ]
        progress = [float(onset / total) for onset in onsets]
        peak = min(range(len(lengths)), key=lambda note: abs(progress[note] - contour.crest) - 0.12 * weights[note])
        # A line climbs no higher than it can come down from, mostly by step.
        descent = max(1, sum(onset <= total - meter.quarters for onset in onsets[peak:]))
        contour = replace(contour, top=min(contour.top, contour.end + 2 + 2 * descent))
        quotes = self._quotes(phrase, model, rhythm)
        moves = [move for _ in range(0, len(lengths), 3) for move in self._rng.choice(self._gestures)]
        last = len(lengths) - 1
        roles: dict[int, Role] = {peak: "peak"}
        roles |= {last: "open"} if phrase.cadence == "open" else {last - 1: "approach", last: "closed"}
        heights = {peak: contour.top, last - 1: contour.end + 1, last: contour.end} | quotes
        return [
            Slot(
                chord=chord_at(chords[bar], place),
                weight=weights[note],
                downbeat=not place,
                height=heights.get(note) or contour.height(progress[note]),
                ceiling=quotes.get(note) or contour.top + 1,
                role=roles.get(note, "plain"),
                move=moves[note - 1] if note not in quotes and note < last - 1 else None,
                echo=None if note in quotes else echoes.get(note),
                quote=quotes.get(note),
            )
            for note, (bar, place) in enumerate(places)
        ]

    def _quotes(self, phrase: Phrase, model: WrittenPhrase | None, rhythm: tuple[Rhythm, ...]) -> dict[int, int]:
        """The model's pitches, by note. More often than not, the quotation's last bar is left free to vary."""
        if not model or not self._outline.fills(1):
            return {}
        bars = quoted_bars(phrase)
        bars -= bars > 1 and self._rng.random() < 0.6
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


def _sequence_sources(rhythm: tuple[Rhythm, ...]) -> dict[int, int]:
    """A bar in the rhythm of an earlier one is its sequence. For each note but the first, the note that it follows."""
    starts = list(accumulate(map(len, rhythm), initial=0))
    return {
        starts[bar] + note: starts[rhythm.index(lengths)] + note
        for bar, lengths in enumerate(rhythm[:-1])
        if rhythm.index(lengths) < bar
        for note in range(1, len(lengths))
    }
