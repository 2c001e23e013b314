"""Parts for a band under a score that is given, bar for bar, whatever its pickup, repeats and changes of key."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, groupby
from random import Random

from mira.composer.arrange import arrange
from mira.composer.band import Band
from mira.composer.events import Event
from mira.composer.harmonising import harmonise
from mira.composer.harmony import Change
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.outlining import choose_outline
from mira.composer.preferences import Preferences
from mira.composer.progressions import changes_of, round_of
from mira.core.checks import Key, Length, Meter
from mira.core.checks.material import Chords
from mira.core.controls import Controls
from mira.core.errors import InputError
from mira.core.pitch import Tonality
from mira.score.key_analysis import analyse_key
from mira.score.model import Bar, Metronome, Note, Score, TimeSignature, Voice
from mira.score.upbeats import Barring

_SECTION_BARS = 8
_Part = tuple[str, int | None, int]


def backing(
    score: Score,
    preferences: Preferences,
    band: Band,
    rng: Random,
    *,
    loops: bool = False,
    stated: Chords | None = None,
) -> list[Voice]:
    """A voice for each of the band's players, in the score's own bars. The first is the lead's, with chord symbols.

    The chords are the `stated` ones, or else those that the score marks or implies.

    Raises:
        InputError: the score has no meter to play in.
    """
    bars = score.melody.bars
    if any(bar.meter is None for bar in bars):
        raise InputError("The score is in free time, so there is no beat to accompany. Give it a time signature.")
    upbeats = Barring.of(bars).upbeats
    counted = list(accumulate(int(at not in upbeats) for at in range(len(bars))))
    usual_key = analyse_key(score) or Tonality()
    pitched = [voice for voice in score.voices if not voice.percussion]
    voices: dict[_Part, Voice] = {}
    written: dict[_Part, dict[int, tuple[Note, ...]]] = {}
    for (meter, key), run in groupby(range(len(bars)), lambda at: (bars[at].meter, bars[at].key or usual_key)):
        numbers = list(run)
        assert meter is not None
        gaps = [meter.quarters - bars[at].quarters if at in upbeats else Fraction(0) for at in numbers]
        filled = [[_filled(voice, *each, meter) for each in zip(numbers, gaps, strict=True)] for voice in pitched]
        filled = filled or [[Bar((), meter, key) for _ in numbers]]
        closes = numbers[-1] == len(bars) - 1 and not loops and not bars[-1].repeats
        if stated:
            one_round = round_of(stated, key, counted[-1])
            chords = [changes_of(one_round[(max(1, counted[at]) - 1) % len(one_round)], key, meter) for at in numbers]
        else:
            chords = harmonise(filled, meter, key, sevenths=preferences.groove.sevenths, closes=closes)
        outline = outline_for(filled[0], key, meter, bars[numbers[0]].tempo, preferences, band, rng)
        measures = measures_of(filled[0], chords, stops=closes and len(bars) > 1, upbeat=bool(gaps[0]))
        seen: Counter[tuple[str, int | None]] = Counter()
        for voice in arrange(replace(outline, loops=loops), measures, band, rng):
            part = (voice.name, voice.program, seen[voice.name, voice.program])
            seen[voice.name, voice.program] += 1
            voices.setdefault(part, voice)
            for number, gap, bar in zip(numbers, gaps, voice.bars, strict=True):
                written.setdefault(part, {})[number] = _between(bar.notes, gap, gap + bars[number].quarters)
    return [
        replace(voice, bars=tuple(_in_place_of(bars, written[part], silent_pickup=bool(place and score.pickup))))
        for place, (part, voice) in enumerate(voices.items())
    ]


def outline_for(
    melody: Sequence[Bar],
    key: Tonality,
    meter: TimeSignature,
    tempo: Metronome | None,
    preferences: Preferences,
    band: Band,
    rng: Random,
) -> Outline:
    """The outline of a piece whose melody is already written."""
    controls = Controls(key=Key(mode=key.mode), meter=Meter(signature=str(meter)), length=Length(bars=1))
    outline = choose_outline(preferences, controls, band, rng, simplicity=0)
    outline = replace(outline, key=key, bars=len(melody), tempo=tempo or outline.tempo, swings=False)
    if tune := [event.pitches[0] for bar in melody for event in _events(bar)]:
        return replace(outline, low=min(tune), high=max(tune), last=tune[-1])
    return outline


def measures_of(
    melody: Sequence[Bar], chords: Sequence[tuple[Change, ...]], *, stops: bool, upbeat: bool
) -> list[Measure]:
    """Sections of eight bars, of which the last is the fullest. With an `upbeat`, the first bar stands before them."""
    last = len(melody) - 1
    sections = max(1, round((len(melody) - upbeat) / _SECTION_BARS))
    measures = []
    for number, (bar, changes) in enumerate(zip(melody, chords, strict=True)):
        section, place = divmod(max(0, number - upbeat), _SECTION_BARS)
        measures.append(
            Measure(
                melody=tuple(_events(bar)),
                changes=changes,
                intensity=2 if 0 < sections - 1 <= section else 1,
                opens_section=place == 0 and section < sections,
                closes_section=place == _SECTION_BARS - 1,
                stops=stops and number == last,
            )
        )
    return measures


def _events(bar: Bar) -> Iterator[Event]:
    place = Fraction(0)
    for note in bar.notes:
        if note.pitches:
            top = max(note.pitches, key=lambda pitch: pitch.midi)
            yield Event(place, note.quarters, (top.midi,), tied=top in note.tied)
        place += note.quarters


def with_pickup(voices: Sequence[Voice], quarters: Fraction) -> list[Voice]:
    """Full opening bars cut down to their last `quarters`, in which the first voice plays alone."""
    full = voices[0].bars[0].quarters
    lead = voices[0].bars
    bars = [replace(lead[0], notes=_between(lead[0].notes, -quarters % full, full)), *lead[1:]]
    return [
        replace(
            voice,
            bars=tuple(_in_place_of(bars, {at: bar.notes for at, bar in enumerate(voice.bars)}, silent_pickup=True)),
        )
        if place
        else replace(voice, bars=tuple(bars))
        for place, voice in enumerate(voices)
    ]


def _filled(voice: Voice, number: int, gap: Fraction, meter: TimeSignature) -> Bar:
    """One of the voice's bars, moved to its place in a full bar."""
    notes = voice.bars[number].notes if number < len(voice.bars) else ()
    return Bar(_between((Note((), gap), *notes), Fraction(0), meter.quarters), meter, None)


def _between(notes: Sequence[Note], start: Fraction, end: Fraction) -> tuple[Note, ...]:
    """What sounds from `start` to `end`, with a rest for any time that is left."""
    kept, place = [], Fraction(0)
    for note in notes:
        if (quarters := min(place + note.quarters, end) - max(place, start)) > 0:
            kept.append(replace(note, quarters=quarters, tied=note.tied if place + note.quarters <= end else ()))
        place += note.quarters
    return (*kept, Note((), end - max(place, start))) if place < end else tuple(kept)


def _in_place_of(bars: Sequence[Bar], notes: dict[int, tuple[Note, ...]], *, silent_pickup: bool) -> Iterator[Bar]:
    """The tune's bars with another part's notes, which follow the tune's dynamics."""
    wanted, marked = "mf", None
    for number, bar in enumerate(bars):
        wanted = next((note.dynamic for note in reversed(bar.notes) if note.dynamic), wanted)
        own = [] if number == 0 and silent_pickup else [replace(note, dynamic=None) for note in notes.get(number, ())]
        first = next((at for at, note in enumerate(own) if note.pitches), None)
        if first is not None and wanted != marked:
            own[first], marked = replace(own[first], dynamic=wanted), wanted
        yield replace(bar, notes=tuple(own) or (Note((), bar.quarters),), section="", direction="")
