"""A piece on a given theme, in its own key, mode, meter, tempo, length and style."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import cycle, islice
from random import Random
from typing import Self

from mira.composer.arrange import arrange
from mira.composer.backing import measures_of, with_pickup
from mira.composer.band import Band, assign_instruments
from mira.composer.harmonising import harmonise
from mira.composer.harmony import Change
from mira.composer.outline import Outline
from mira.composer.outlining import choose_outline
from mira.composer.preferences import Preferences
from mira.composer.progressions import changes_of, round_of
from mira.composer.remetering import Timescale, Tone, in_meter
from mira.composer.timeline.sections import intro_bars
from mira.composer.word_setting import on_given_notes, sung
from mira.core.checks import MAX_BARS, Key, Meter, Tempo
from mira.core.checks.material import Tune
from mira.core.chords import ChordSymbol
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed, InputError
from mira.core.pitch import LETTERS, Pitch, Tonality
from mira.lexicon import styles
from mira.lexicon.syllables import lines_of
from mira.score.key_analysis import analyse_key
from mira.score.model import Bar, Note, Score, TimeSignature, Voice
from mira.score.tunes import opening_notes, played_out, score_of

_SHORTEST_S = 16
_FASTEST_NOTES_PER_SECOND = 7
_HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Theme:
    tones: tuple[Tone, ...]
    symbols: tuple[tuple[Fraction, ChordSymbol], ...]
    bars: int
    key: Tonality
    meter: TimeSignature
    bpm: float | None

    @classmethod
    @lru_cache(maxsize=8)
    def of(cls, tune: Tune) -> Self:
        try:
            score = score_of(tune)
        except InputError as error:
            raise GenerationFailed(f"The theme cannot be read. {error}") from error
        voice = played_out(score.melody, score.order)
        scale = Timescale(voice, pickup=bool(score.pickup))
        if not (tones := scale.tones()):
            raise GenerationFailed("The theme has no notes.")
        opening, key = voice.bars[0], voice.bars[0].key or analyse_key(score) or Tonality()
        symbols = []
        for index, bar in enumerate(voice.bars):
            place = Fraction(0)
            for note in bar.notes:
                if note.symbol and (symbol := ChordSymbol.parse(note.symbol, key)):
                    symbols.append((scale.at(index, place), symbol))
                place += note.quarters
        bars = max(1, math.ceil(tones[-1].end))
        whole = cls(tuple(tones), tuple(symbols), bars, key, opening.meter or TimeSignature(), opening.felt_bpm)
        return whole.after(max(0, math.ceil(tones[0].start)))

    def after(self, silent_bars: int) -> Self:
        """Without the rests before its first downbeat, so that a late entry is a pickup."""
        bars = min(silent_bars, self.bars - 1)
        symbols = tuple((start - bars, symbol) for start, symbol in self.symbols)
        return replace(
            self, tones=tuple(tone.moved(-bars) for tone in self.tones), symbols=symbols, bars=self.bars - bars
        )

    @property
    def opening_bars(self) -> int:
        """The bars that it takes to make the theme known."""
        starts = [tone.start for tone in self.tones]
        return int(starts[opening_notes([math.floor(start) + 1 for start in starts]) - 1] // 1) + 1

    def recast(self, meter: TimeSignature, stretch: Fraction) -> Self:
        """In another meter, with each of its bars `stretch` bars long."""
        tones = [replace(tone, start=tone.start * stretch, end=tone.end * stretch) for tone in self.tones]
        alike = (meter.quarters, meter.compound) == (self.meter.quarters, self.meter.compound)
        tones = tones if alike and stretch == 1 else in_meter(tones, meter)
        symbols = tuple((start * stretch, symbol) for start, symbol in self.symbols)
        return replace(self, tones=tuple(tones), symbols=symbols, bars=math.ceil(self.bars * stretch), meter=meter)

    def in_key(self, key: Tonality) -> Self:
        """Degree for degree. Its own chords go with it only as long as the mode stays."""
        if key.mode == self.key.mode:
            pitches = [_transposed(tone.pitch, self.key, key) for tone in self.tones]
        else:
            pitches = _in_mode([tone.pitch for tone in self.tones], self.key, key)
        tones = tuple(replace(tone, pitch=pitch) for tone, pitch in zip(self.tones, pitches, strict=True))
        symbols = tuple(
            (
                at,
                ChordSymbol(
                    _transposed(each.root, self.key, key),
                    each.quality,
                    each.bass and _transposed(each.bass, self.key, key),
                ),
            )
            for at, each in self.symbols
            if key.mode == self.key.mode
        )
        return replace(self, tones=tones, symbols=symbols, key=key)


def vary(prompt: str, preferences: Preferences, controls: Controls, rng: Random) -> Score:
    """The theme of `controls.tune`, stated as often as fills the piece. What nothing asks to change stays its own.

    Raises:
        GenerationFailed: the theme cannot be read, or the controls cannot all be met.
    """
    assert controls.tune is not None
    band = assign_instruments(preferences, controls)
    if not band.players:
        raise GenerationFailed("Percussion alone cannot play a theme. Allow a pitched instrument.")
    theme = Theme.of(controls.tune)
    outline, theme = _outline(theme, _completed(controls, theme, prompt, preferences), preferences, band, rng)
    intro = intro_bars(controls, outline.bars)
    outline = replace(outline, bars=outline.bars - intro)
    tones, symbols, lead_in = _statements(theme, outline, controls)
    tones = _within_reach(tones, outline, band, controls)
    bars = list(_bars(tones, outline, lead_in, outline.bars - (0 if _keeps_pickup(controls) else lead_in)))
    chords = _chords(bars, symbols, outline, controls, lead_in)
    keys = [tone.pitch.midi for tone in tones]
    # Only eighth notes swing, and finer ones would be squeezed out.
    even = all(time * outline.meter.quarters % _HALF == 0 for tone in tones for time in (tone.start, tone.end))
    outline = replace(outline, swings=outline.swings and even)
    outline = replace(outline, bars=len(bars), low=min(keys), high=max(keys), last=keys[-1], lengths=None)
    measures = measures_of(bars, chords, stops=not outline.loops and len(bars) > 1, upbeat=bool(lead_in))
    lead, *others = arrange(outline, measures, band, rng)
    words = [tone.syllables if controls.tune.whole else () for tone in tones]
    if controls.underlay:
        words = on_given_notes(tones, outline.meter, controls.underlay.text)
    voices = [sung(_respelled(lead, tones), words), *others]
    if lead_in and _keeps_pickup(controls):
        voices = with_pickup(voices, -tones[0].start * outline.meter.quarters)
    # An intro goes through the opening's chords, and `follow` takes the tune out of it.
    voices = [replace(voice, bars=(*islice(cycle(voice.bars), intro), *voice.bars)) for voice in voices]
    name = score_of(controls.tune).title or "a theme"
    return Score(tuple(voices), f"{preferences.name.capitalize()} on {name}")


def _completed(controls: Controls, theme: Theme, prompt: str, preferences: Preferences) -> Controls:
    found = styles.wanted(prompt.lower())
    mode = (
        controls.key.mode if controls.key else preferences.mode if any(each.mode for each in found) else theme.key.mode
    )
    tonic = (controls.key and controls.key.tonic) or _easy_tonic(theme.key, mode)
    meter = preferences.meter if any(style.meter for style in found) else str(theme.meter)
    own_tempo = theme.bpm and not (controls.duration or any(style.tempo for style in found))
    return controls.model_copy(
        update={
            "key": Key.checked(tonic=tonic, mode=mode),
            "meter": controls.meter or Meter(signature=meter),
            "tempo": controls.tempo or (Tempo(bpm=min(500, max(10, round(theme.bpm or 0)))) if own_tempo else None),
            "rhythm": None,
            "range": None,
        }
    )


def _easy_tonic(key: Tonality, mode: str) -> str:
    """The theme's own, or the same note by its other name if that has the simpler signature."""
    sharps = Tonality(key.tonic, mode).sharps
    if abs(sharps) <= 6:
        return key.tonic
    return Tonality("F#" if sharps < 0 else "Ab").spell(Pitch.parse(key.tonic).midi).name


def _outline(
    theme: Theme, controls: Controls, preferences: Preferences, band: Band, rng: Random
) -> tuple[Outline, Theme]:
    """Note values double where the theme would rush, and halve where the piece is too short to make it known."""
    outline = choose_outline(preferences, controls, band, rng, simplicity=0)
    bar_s = float(outline.meter.quarters) * 60 / outline.tempo.quarters_per_minute
    pace = len(theme.tones) / theme.bars / bar_s
    open_ended = not (controls.length or controls.structure or controls.duration or controls.timeline)
    as_given = bool(controls.tune and controls.tune.whole)
    stretch = Fraction(1)
    if (
        pace > _FASTEST_NOTES_PER_SECOND
        and outline.meter != theme.meter
        and (open_ended or outline.bars > 2 * theme.opening_bars)
    ):
        stretch = Fraction(2)
    elif (
        not open_ended
        and outline.bars < min(theme.opening_bars + (not outline.loops), theme.bars)
        and 2 * pace <= _FASTEST_NOTES_PER_SECOND
    ):
        stretch = _HALF
    theme = theme.recast(outline.meter, Fraction(1) if as_given else stretch).in_key(outline.key)
    if open_ended:
        syllables = sum(map(len, lines_of(controls.underlay.text))) if controls.underlay else 0
        times = max(1 if syllables or theme.bars * bar_s >= _SHORTEST_S else 2, math.ceil(syllables / len(theme.tones)))
        times = 1 if as_given and not syllables else times
        outline = replace(outline, bars=min(MAX_BARS, theme.bars * times))
    return outline, theme


def _keeps_pickup(controls: Controls) -> bool:
    """Where time is counted from the start, a pickup is played in a full bar that introduces the tune."""
    return not (controls.duration or controls.timeline or controls.loop)


def _statements(
    theme: Theme, outline: Outline, controls: Controls
) -> tuple[list[Tone], list[tuple[Fraction, ChordSymbol]], int]:
    """The piece's notes and chord symbols, and the number of bars before its first downbeat.

    After whole statements, bars that are left over repeat the theme's close. A piece too short for one ends early, on
    the tonic.
    """
    early = -math.floor(theme.tones[0].start)
    room = outline.bars - early >= min(theme.bars, theme.opening_bars + 1)
    lead_in = early if _keeps_pickup(controls) or (room and not outline.loops) else 0
    bars = outline.bars - (0 if _keeps_pickup(controls) else lead_in)
    whole, left = divmod(bars, theme.bars)
    pieces = [(number * theme.bars, -early) for number in range(max(1, whole))]
    if whole and left:
        pieces.append((bars - theme.bars, theme.bars - left))
    if outline.loops:
        pieces.append((bars, -early))
    tones: list[Tone] = []
    symbols = []
    for offset, since in pieces:
        added = [
            tone.moved(offset) for tone in theme.tones if tone.start >= since and -lead_in <= tone.start + offset < bars
        ]
        # A pickup gives way to the notes of the close before it.
        added = [tone for tone in added if not tones or tone.start > tones[-1].start]
        if tones and added:
            tones[-1] = replace(tones[-1], end=min(tones[-1].end, added[0].start))
        tones += added
        held = [(Fraction(since), symbol) for at, symbol in theme.symbols if at <= since][-1:]
        symbols += [(at + offset, symbol) for at, symbol in (*held, *theme.symbols) if at >= max(since, 0)]
    if not tones:
        raise GenerationFailed("The piece is too short to reach the theme's first note. Make it longer.")
    if not whole and not outline.loops and bars > 1:
        tones = [tone for tone in tones if tone.start < bars - 1] or tones[:1]
        tones[-1] = replace(tones[-1], end=min(tones[-1].end, Fraction(bars - 1)))
        tones.append(Tone(Fraction(bars - 1), Fraction(bars), _nearest(outline.key.tonic, tones[-1].pitch)))
        tonic = ChordSymbol.parse("I" if (outline.key.scale[2] - outline.key.scale[0]) % 12 == 4 else "i", outline.key)
        symbols = [each for each in symbols if each[0] < bars - 1] + (
            [(Fraction(bars - 1), tonic)] if symbols and tonic else []
        )
    last = tones[-1]
    final = _nearest(controls.final.note, last.pitch) if controls.final else last.pitch
    rings_on = not outline.loops and last.start >= bars - 1
    tones[-1] = replace(last, pitch=final, end=Fraction(bars) if rings_on else min(last.end, Fraction(bars)))
    return tones, symbols, lead_in


def _within_reach(tones: Sequence[Tone], outline: Outline, band: Band, controls: Controls) -> list[Tone]:
    """The whole tune in the octave that the stated range and the lead suit best."""
    lead = band.players[0].instrument
    ranges = [range(lead.low, lead.high + 1)]
    if controls.range:
        ranges.insert(0, range(Pitch.parse(controls.range.low).midi, Pitch.parse(controls.range.high).midi + 1))
    keys = [tone.pitch.midi for tone in tones]

    def cost(octaves: int) -> tuple[float, ...]:
        outside = [sum(key + 12 * octaves not in room for key in keys) for room in ranges]
        return (*outside, abs(min(keys) + max(keys) + 24 * octaves - outline.low - outline.high))

    octaves = min(range(-5, 6), key=cost)
    return [replace(tone, pitch=replace(tone.pitch, octave=tone.pitch.octave + octaves)) for tone in tones]


def _bars(tones: Sequence[Tone], outline: Outline, lead_in: int, bars: int) -> Iterator[Bar]:
    full = outline.meter.quarters
    notes: dict[int, list[Note]] = {bar: [] for bar in range(-lead_in, bars)}
    reached = Fraction(-lead_in)
    for tone in tones:
        for pitches, end in (((), tone.start), ((tone.pitch,), tone.end)):
            while reached < end:
                bar = math.floor(reached)
                stop = min(end, Fraction(bar + 1))
                notes[bar].append(Note(pitches, (stop - reached) * full, pitches if stop < end else ()))
                reached = stop
    return (Bar(tuple(bar), outline.meter, outline.key) for bar in notes.values())


def _chords(
    bars: Sequence[Bar],
    symbols: Sequence[tuple[Fraction, ChordSymbol]],
    outline: Outline,
    controls: Controls,
    lead_in: int,
) -> list[tuple[Change, ...]]:
    """The stated progression, or else the theme's own chords, or else new ones."""
    key, meter = outline.key, outline.meter
    if controls.chords:
        one_round = round_of(controls.chords, key, len(bars) - lead_in)
        return [
            changes_of(one_round[max(0, bar) % len(one_round)], key, meter)
            for bar in range(-lead_in, len(bars) - lead_in)
        ]
    if not symbols:
        return harmonise([bars], meter, key, sevenths=outline.groove.sevenths, closes=not outline.loops)
    halves: list[ChordSymbol] = []
    ahead, current = sorted(symbols, key=lambda each: each[0])[::-1], symbols[0][1]
    for half in range(-2 * lead_in, 2 * (len(bars) - lead_in)):
        while ahead and ahead[-1][0] < half * _HALF + (_HALF if half % 2 else _HALF / 2):
            current = ahead.pop()[1]
        halves.append(current)
    return [changes_of(list(dict.fromkeys(halves[at : at + 2])), key, meter) for at in range(0, len(halves), 2)]


def _respelled(lead: Voice, tones: Sequence[Tone]) -> Voice:
    """The arranger spells by the chord, but the theme knows better what its own accidentals are."""
    spelling = {tone.pitch.midi: tone.pitch for tone in tones}

    def spelled(pitches: tuple[Pitch, ...]) -> tuple[Pitch, ...]:
        return tuple(spelling.get(pitch.midi, pitch) for pitch in pitches)

    bars = (
        replace(
            bar,
            notes=tuple(replace(note, pitches=spelled(note.pitches), tied=spelled(note.tied)) for note in bar.notes),
        )
        for bar in lead.bars
    )
    return replace(lead, bars=tuple(bars))


def _nearest(name: str, to: Pitch) -> Pitch:
    pitches = (replace(Pitch.parse(name), octave=to.octave + step) for step in (-1, 0, 1))
    return min(pitches, key=lambda pitch: abs(pitch.midi - to.midi))


def _transposed(pitch: Pitch, source: Tonality, target: Tonality) -> Pitch:
    """The same degree in the target, as far from its key signature as it was."""
    octaves, place = divmod(
        LETTERS.index(pitch.letter) + LETTERS.index(target.tonic[0]) - LETTERS.index(source.tonic[0]), 7
    )
    alter = target.signature[LETTERS[place]] + pitch.alter - source.signature[pitch.letter]
    moved = Pitch(LETTERS[place], alter, pitch.octave + octaves)
    return moved if abs(alter) <= 2 else target.spell(moved.midi)


def _in_mode(pitches: Sequence[Pitch], source: Tonality, target: Tonality) -> list[Pitch]:
    """An accidental that would only double a degree of the new scale goes. In minor, a step up to the tonic is led."""
    moved = []
    for pitch in (_transposed(each, source, target) for each in pitches):
        plain = replace(pitch, alter=target.signature[pitch.letter])
        moved.append(plain if pitch.pitch_class in target.scale or abs(pitch.alter - plain.alter) > 1 else pitch)
    for at in reversed(range(len(moved) - 1)) if target.mode == "minor" else ():
        pitch, after = moved[at], moved[at + 1]
        rise = after.midi - pitch.midi if after.step - pitch.step == 1 else 0
        if (
            rise == 3
            or (rise == 2 and after.pitch_class == target.scale[0])
            or (after.step == pitch.step and after.alter > pitch.alter)
        ):
            moved[at] = replace(pitch, alter=pitch.alter + 1)
    return moved
