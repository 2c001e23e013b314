"""The score: a part for each player, with dynamics, balance and clefs."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from mira.composer import accompaniment
from mira.composer.accompaniment import Part
from mira.composer.balance import DRUM_VOLUME, volume
from mira.composer.band import Band, Player, sounding_name
from mira.composer.clefs import clef
from mira.composer.drums import drums
from mira.composer.inner_voices import line, timpani
from mira.composer.measures import Measure
from mira.composer.notate import notate
from mira.composer.outline import Outline
from mira.score.model import Bar, Voice

_DYNAMICS = ("p", "mp", "mf", "f")
_PANS = {"lead": 64, "chords": 46, "bass": 64}
_INNER_PANS = (88, 36, 100, 26, 76, 54)


def arrange(outline: Outline, measures: Sequence[Measure], band: Band, rng: Random) -> tuple[Voice, ...]:
    inner = [place for place, player in enumerate(band.players) if player.role not in _PANS]
    seats = {place: seat for seat, place in enumerate(inner)}
    parts: dict[int, Part] = {}
    # The inner voices are written last, against the outer ones.
    for place in sorted(range(len(band.players)), key=seats.__contains__):
        beside = [part for other, part in parts.items() if band.players[other].role in ("bass", "line")]
        parts[place] = _part(outline, measures, band, band.players[place], seats.get(place, 0), beside=beside)
    voices = []
    for place, player in enumerate(band.players):
        if any(parts[place]):
            bars = _bars(outline, measures, parts[place], lead=player.role == "lead", symbols=len(band.players) > 1)
            sharing = sum(other.role == player.role for other in band.players)
            voices.append(
                Voice(
                    bars,
                    name=_staff_name(band, place),
                    program=player.instrument.program,
                    clef=clef(player, bars),
                    volume=volume(player.role, player.instrument.program or 0, sharing=sharing),
                    pan=_PANS.get(player.role, _INNER_PANS[seats.get(place, 0) % len(_INNER_PANS)]),
                )
            )
    if band.kit or band.wanted_drums:
        unpitched = [replace(measure, changes=()) for measure in measures]
        bars = _bars(outline, unpitched, drums(outline, measures, band, rng), lead=False, symbols=False)
        voices.append(Voice(bars, name="Drums", percussion=True, volume=DRUM_VOLUME))
    return tuple(voices)


def _staff_name(band: Band, place: int) -> str:
    """Players who share the lines on one instrument are numbered, as in Violin 1 and Violin 2."""
    instrument = band.players[place].instrument
    same = [at for at, other in enumerate(band.players) if other.instrument == instrument and other.role != "chords"]
    number = f" {same.index(place) + 1}" if len(same) > 1 and place in same else ""
    return sounding_name(instrument).capitalize() + number


def _part(
    outline: Outline, measures: Sequence[Measure], band: Band, player: Player, seat: int, *, beside: Sequence[Part]
) -> Part:
    roles = [other.role for other in band.players]
    instrument, over_chords = player.instrument, "chords" in roles
    match player.role:
        case "lead":
            return [measure.melody for measure in measures]
        case "chords":
            return accompaniment.chords(outline, measures, instrument, over_bass="bass" in roles)
        case "bass":
            return accompaniment.bass(
                outline, measures, instrument, under_chords=over_chords or roles.count("line") > 1
            )
        case "line":
            return line(outline, measures, instrument, seat=seat, beside=beside, over_chords=over_chords)
        case "colour":
            part = line(outline, measures, instrument, seat=0, beside=beside, over_chords=True)
            return [bar if measure.intensity == 2 else () for bar, measure in zip(part, measures, strict=True)]
        case "timpani":
            return timpani(outline, measures, instrument)


def _bars(outline: Outline, measures: Sequence[Measure], part: Part, *, lead: bool, symbols: bool) -> tuple[Bar, ...]:
    bars = []
    marked = None
    for measure, events in zip(measures, part, strict=True):
        # Stated note lengths must be seen as well as heard, so such a tune's notes are not split.
        whole = bool(outline.lengths) and (lead or any(event.quarters.denominator.bit_count() > 1 for event in events))
        notes = list(notate(outline, events, measure.changes, whole=whole, symbols=lead and symbols))
        first = next((place for place, note in enumerate(notes) if note.pitches), None)
        if first is not None and measure.intensity != marked:
            marked = measure.intensity
            notes[first] = replace(notes[first], dynamic=_DYNAMICS[marked + (not outline.gentle)])
        bars.append(Bar(tuple(notes), outline.meter, outline.key, outline.tempo))
    return tuple(bars)
