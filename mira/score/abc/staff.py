"""One voice while it is being read: what is in force, and what waits for the next note."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress

from mira.core.pitch import Pitch, Tonality
from mira.score.abc.bars import Allowance, Bars
from mira.score.abc.errors import Unreadable
from mira.score.abc.fields import KeyField, Properties, clef_octaves
from mira.score.abc.lyrics import Lyrics
from mira.score.abc.notes import Head, single_note, sounding_pitch
from mira.score.model import Articulation, Note, Slur, TimeSignature
from mira.score.transposition import Interval

Spelling = tuple[str, int, int]
"""A written letter, its alteration and its octave."""


@dataclass(slots=True)
class Context:
    """What fields have set. Each voice starts with a copy of the header's."""

    meter: TimeSignature | None = None
    unit: tuple[int, int] = (1, 2)
    """The unit note length in quarter notes, as a numerator and a denominator."""
    key: Tonality | None = None
    signature: dict[str, int] = field(default_factory=Tonality().signature.copy)
    clef: str | None = None
    octave: int | None = None
    transpose: int = 0
    midi_transpose: int = 0
    interval: Interval = field(default_factory=Interval)
    """How far above the written notes the voice sounds, all told."""
    propagation: str = "pitch"
    """How far an accidental reaches in its bar: to its letter's every "pitch", its own "octave", or "not" at all."""

    def set_key(self, key: KeyField) -> None:
        if key.signature is not None:
            self.key, self.signature = key.tonality, key.signature
        self.signature = self.signature | key.accidentals
        self.set_properties(key.properties)

    def set_properties(self, properties: Properties) -> None:
        self.clef = properties.clef or self.clef
        self.octave = self.octave if properties.octave is None else properties.octave
        self.transpose = self.transpose if properties.transpose is None else properties.transpose
        self.set_midi_transpose(self.midi_transpose)

    def set_midi_transpose(self, semitones: int) -> None:
        self.midi_transpose = semitones
        octaves = clef_octaves(self.clef) + (self.octave or 0)
        self.interval = Interval.of(12 * octaves + self.transpose + semitones, self.key)


@dataclass(slots=True)
class Marks:
    """What stands before a note. A section and a direction belong to the bar that the note opens."""

    dynamic: str | None = None
    symbol: str | None = None
    articulations: tuple[Articulation, ...] = ()
    opens_slur: bool = False
    section: str = ""
    direction: str = ""


class Staff:
    def __init__(self, context: Context, allowance: Allowance) -> None:
        self.context = context
        self.bars = Bars(allowance)
        self.name = ""
        self.program: int | None = None
        self.channel: int | None = None
        self.controllers: dict[int, int] = {}
        self.has_lyrics = False
        self.lyrics = Lyrics()
        self._marks: Marks | None = None
        self._layer = 0
        self._last_notes: list[Note] | None = None
        """The list that ends with the layer's latest note, which a tie or a broken rhythm reaches back to."""
        self._last_spellings: Sequence[Spelling] = ()
        self._held: dict[int, dict[tuple[str, int], int]] = {}
        """By layer, the alterations that ties carry to the next note."""
        self._accidentals: dict[str | tuple[str, int], int] = {}
        self._broken: tuple[int, int] | None = None
        self._tuplets: list[list[int]] = []
        """Each open tuplet's p, q and the notes left in it."""

    @property
    def marks(self) -> Marks:
        """The marks that wait for the next note."""
        if self._marks is None:
            self._marks = Marks()
        return self._marks

    def add_note(self, head: Head) -> None:
        letter, alter, octave, numerator, denominator = head
        context = self.context
        # Most notes have nothing bearing on them but the key and the unit length, and are spared two calls.
        if alter is None and not (self._accidentals or self._held or self._broken or self._tuplets):
            alter = context.signature[letter]
            numerator, denominator = numerator * context.unit[0], denominator * context.unit[1]
        else:
            alter = self.alteration(head)
            numerator, denominator = self._quarters(numerator, denominator)
        note = single_note(letter, alter, octave, context.interval, numerator, denominator)
        self._add(note, ((letter, alter, octave),))

    def add_chord(self, heads: Sequence[Head], tied: Sequence[bool], length: tuple[int, int]) -> None:
        """A chord lasts as long as its first note (section 4.17)."""
        spellings = [(head.letter, self.alteration(head), head.octave) for head in heads]
        pitches = tuple(sounding_pitch(*spelling, self.context.interval) for spelling in spellings)
        quarters = self._quarters(heads[0].numerator * length[0], heads[0].denominator * length[1])
        self._add(Note(pitches, Fraction(*quarters)), spellings)
        if any(tied):
            self.tie(tied)

    def add_rest(self, length: tuple[int, int]) -> None:
        self._add(Note((), Fraction(*self._quarters(*length))), ())

    def add_bar_rests(self, count: int) -> None:
        quarters = (self.context.meter or TimeSignature()).quarters
        for index in range(count):
            if index:
                self.close_bar("|")
            self._add(Note((), quarters), ())

    def alteration(self, head: Head) -> int:
        """A note's alteration: from its own accidental, a tie, an earlier accidental in the bar, or the key."""
        letter, alter, octave, _, _ = head
        context = self.context
        scope = letter if context.propagation == "pitch" else (letter, octave)
        if alter is not None:
            if context.propagation != "not":
                self._accidentals[scope] = alter
            return alter
        if self._held and (letter, octave) in (held := self._held.get(self._layer, {})):
            return held[letter, octave]
        return self._accidentals.get(scope, context.signature[letter])

    def set_key(self, key: KeyField) -> None:
        self.context.set_key(key)
        if key.signature is not None:
            self._accidentals.clear()

    def tie(self, chosen: Sequence[bool] | None = None) -> None:
        """Tie the latest note, or the `chosen` pitches of the latest chord, to the next."""
        notes = self._last_notes
        if notes is None or len((note := notes[-1]).tied) == len(note.pitches):
            return
        chosen = chosen or [True] * len(note.pitches)
        self._held[self._layer] = {
            (letter, octave): alter for letter, alter, octave in compress(self._last_spellings, chosen)
        }
        tied = tuple(compress(note.pitches, chosen))
        notes[-1] = _changed(note, note.quarters, tied, note.slur)

    def close_slur(self) -> None:
        """A slur that starts and stops on one note says nothing, and one that starts where another stops joins it."""
        if notes := self._last_notes:
            note = notes[-1]
            notes[-1] = _changed(note, note.quarters, note.tied, None if note.slur == "start" else "stop")

    def break_rhythm(self, signs: str) -> None:
        if self._last_notes is None or self._broken:
            raise Unreadable(f"{signs!r} must stand between two notes, as in A>B.")
        parts = 2 ** len(signs)
        first, second = (2 * parts - 1, 1) if signs[0] == ">" else (1, 2 * parts - 1)
        note = self._last_notes[-1]
        quarters = Fraction(note.quarters.numerator * first, note.quarters.denominator * parts)
        self._last_notes[-1] = _changed(note, quarters, note.tied, note.slur)
        self._broken = (second, parts)

    def start_tuplet(self, p: int, q: int | None, r: int | None) -> None:
        """Put `p` notes in the time of `q`, for the next `r` notes (section 4.13)."""
        if q is None:
            compound = self.context.meter is not None and self.context.meter.compound
            q = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}.get(p, 3 if compound else 2)
        # One tuplet may hold another. Deeper nesting is a run of unfinished ones, so the oldest is dropped.
        self._tuplets = [*self._tuplets[-1:], [p, q, r or p]]

    def overlay(self) -> None:
        self._layer = self.bars.overlay()
        self._last_notes, self._broken = None, None
        self._accidentals.clear()

    def close_bar(self, sign: str) -> None:
        self.bars.close(sign)
        self._accidentals.clear()
        if self._layer:
            self._layer, self._last_notes = 0, None

    def _quarters(self, numerator: int, denominator: int) -> tuple[int, int]:
        """The next note's length, from unit note lengths to quarter notes."""
        if self._broken:
            numerator, denominator = numerator * self._broken[0], denominator * self._broken[1]
            self._broken = None
        if self._tuplets:
            for tuplet in self._tuplets:
                numerator, denominator = numerator * tuplet[1], denominator * tuplet[0]
                tuplet[2] -= 1
            self._tuplets = [tuplet for tuplet in self._tuplets if tuplet[2]]
        unit = self.context.unit
        return numerator * unit[0], denominator * unit[1]

    def _add(self, note: Note, spellings: Sequence[Spelling]) -> None:
        notes = self.bars.notes
        if notes is None:
            context = self.context
            notes = self.bars.open(context.meter, context.key and context.interval.key(context.key))
        if self._marks:
            note, self._marks = self._marked(note, self._marks, opens_bar=not notes), None
        notes.append(note)
        self._last_notes, self._last_spellings = notes, spellings
        if self._held:
            self._held.pop(self._layer, None)

    def _marked(self, note: Note, marks: Marks, *, opens_bar: bool) -> Note:
        draft = self.bars.drafts[-1]
        draft.section = draft.section or marks.section
        if opens_bar:
            draft.direction = draft.direction or marks.direction
        symbol = marks.symbol and self.context.interval.symbol(marks.symbol)
        slur: Slur | None = "start" if marks.opens_slur else None
        return Note(note.pitches, note.quarters, (), marks.dynamic, symbol, marks.articulations, slur)


def _changed(note: Note, quarters: Fraction, tied: tuple[Pitch, ...], slur: Slur | None) -> Note:
    """`dataclasses.replace` takes three times as long."""
    return Note(note.pitches, quarters, tied, note.dynamic, note.symbol, note.articulations, slur, note.syllables)
