"""The score: a part for each player, with dynamics, balance and clefs."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from mira.backends.composer import accompaniment
from mira.backends.composer.accompaniment import Part
from mira.backends.composer.balance import DRUM_VOLUME, volume
from mira.backends.composer.band import Band, Player, sounding_name
from mira.backends.composer.drums import drums
from mira.backends.composer.frame import Frame
from mira.backends.composer.measures import Measure
from mira.backends.composer.notate import notate
from mira.music.score import Bar, Voice

_DYNAMICS = ("p", "mp", "mf", "f")
_PANS = {"lead": 64, "chords": 46, "bass": 64}
_SEATS = (88, 36, 100, 26, 76, 54)
_LOWEST_MEAN_IN_TREBLE = 61


def arrange(frame: Frame, measures: Sequence[Measure], band: Band, rng: Random) -> tuple[Voice, ...]:
    voices = []
    inner = [place for place, player in enumerate(band.players) if player.job not in _PANS]
    lines: list[Part] = []
    for place, player in enumerate(band.players):
        seat = inner.index(place) if place in inner else 0
        part = _part(frame, measures, band, player, seat, lines=lines)
        if player.job == "line":
            lines.append(part)
        if pitches := [pitch for bar in part for event in bar for pitch in event.pitches]:
            sharing = sum(other.job == player.job for other in band.players)
            voices.append(
                Voice(
                    _bars(frame, measures, part, lead=player.job == "lead", symbols=len(band.players) > 1),
                    name=sounding_name(player.instrument).capitalize(),
                    program=player.instrument.program,
                    clef="treble" if sum(pitches) >= _LOWEST_MEAN_IN_TREBLE * len(pitches) else "bass",
                    volume=volume(player.job, player.instrument.program or 0, sharing=sharing),
                    pan=_PANS.get(player.job, _SEATS[seat % len(_SEATS)]),
                )
            )
    if band.kit or band.wanted_drums:
        unpitched = [replace(measure, changes=()) for measure in measures]
        bars = _bars(frame, unpitched, drums(frame, measures, band, rng), lead=False, symbols=False)
        voices.append(Voice(bars, name="Drums", percussion=True, volume=DRUM_VOLUME))
    return tuple(voices)


def _part(
    frame: Frame, measures: Sequence[Measure], band: Band, player: Player, seat: int, *, lines: Sequence[Part]
) -> Part:
    jobs = {other.job for other in band.players}
    match player.job:
        case "lead":
            return [measure.melody for measure in measures]
        case "chords":
            return accompaniment.chords(frame, measures, player.instrument, over_bass="bass" in jobs)
        case "bass":
            return accompaniment.bass(frame, measures, player.instrument, under_chords="chords" in jobs)
        case "line":
            return accompaniment.line(frame, measures, player.instrument, seat=seat, beside=lines)
        case "colour":
            part = accompaniment.line(frame, measures, player.instrument, seat=0)
            return [bar if measure.intensity == 2 else () for bar, measure in zip(part, measures, strict=True)]


def _bars(frame: Frame, measures: Sequence[Measure], part: Part, *, lead: bool, symbols: bool) -> tuple[Bar, ...]:
    bars = []
    marked = None
    for measure, events in zip(measures, part, strict=True):
        # Stated note lengths must be seen as well as heard, so such a tune's notes are not split.
        whole = bool(frame.lengths) and (lead or any(event.quarters.denominator.bit_count() > 1 for event in events))
        notes = list(notate(frame, events, measure.changes, whole=whole, symbols=lead and symbols))
        first = next((place for place, note in enumerate(notes) if note.pitches), None)
        if first is not None and measure.intensity != marked:
            marked = measure.intensity
            notes[first] = replace(notes[first], dynamic=_DYNAMICS[marked + (not frame.gentle)])
        bars.append(Bar(tuple(notes), frame.meter, frame.key, frame.tempo))
    return tuple(bars)
