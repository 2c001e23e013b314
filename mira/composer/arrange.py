"""The score: a part for each player, with dynamics, balance and clefs."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from mira.composer.accompaniment import Figures, chords, droned, in_lengths
from mira.composer.answers import answers
from mira.composer.balance import drum_volume, volume
from mira.composer.band import Band, Player, sounding_name
from mira.composer.bass import bass
from mira.composer.clefs import clef
from mira.composer.drums import drums
from mira.composer.events import Event, Part
from mira.composer.grooves import Group
from mira.composer.inner_voices import line, timpani
from mira.composer.layers import layer_part
from mira.composer.measures import Measure
from mira.composer.notate import notate
from mira.composer.outline import Outline
from mira.composer.patterns import WALK
from mira.score.model import Bar, Voice

_SOFTER = {"mp": "p", "mf": "mp", "f": "mf", "ff": "f"}
_GROUPS: dict[str, Group] = {"lead": "lead", "chords": "chords", "bass": "bass"}
_PANS = {"lead": 64, "chords": 46, "bass": 64}
_INNER_PANS = (88, 36, 100, 26, 76, 54)


def arrange(outline: Outline, measures: Sequence[Measure], band: Band, rng: Random) -> tuple[Voice, ...]:
    measures = _prepared(measures, band)
    figures = Figures.draw(outline.groove, rng)
    if any(change.chord.stated for measure in measures for change in measure.changes):
        outline, figures = replace(outline, groove=replace(outline.groove, voicing="close")), figures.spelt_out()
    inner = [place for place, player in enumerate(band.players) if player.role not in _PANS]
    seats = {place: seat for seat, place in enumerate(inner)}
    parts: dict[int, Part] = {}
    # The inner voices are written last, against the outer ones.
    for place in sorted(range(len(band.players)), key=seats.__contains__):
        beside = [part for other, part in parts.items() if band.players[other].role in ("bass", "line")]
        parts[place] = _part(outline, measures, band, place, figures, rng, seat=seats.get(place, 0), beside=beside)
    parts = {place: _as_staged(outline, measures, band.players[place], parts[place]) for place in sorted(parts)}
    heard = replace(band, players=tuple(band.players[place] for place in parts if any(parts[place])))
    voices = []
    for number, place in enumerate(place for place in parts if any(parts[place])):
        player = band.players[place]
        bars = _bars(outline, measures, parts[place], lead=player.role == "lead", symbols=len(band.players) > 1)
        voices.append(
            Voice(
                bars,
                name=_staff_name(heard, number),
                program=player.instrument.program,
                clef=clef(player, bars),
                volume=_volume(outline, band, player),
                pan=_PANS.get(player.role, _INNER_PANS[seats.get(place, 0) % len(_INNER_PANS)]),
            )
        )
    if band.kit or band.wanted_drums:
        unpitched = [replace(measure, changes=()) for measure in measures]
        bars = _bars(outline, unpitched, drums(outline, measures, band, rng), lead=False, symbols=False)
        level = drum_volume(outline.groove.levels_db.get("drums", 0))
        # Other kits have other sounds on some keys, so percussion that was asked for by name keeps the standard one.
        program = None if band.wanted_drums else outline.groove.drum_set
        voices.append(Voice(bars, name="Drums", program=program, percussion=True, volume=level))
    return tuple(voices)


def _prepared(measures: Sequence[Measure], band: Band) -> list[Measure]:
    """The measures, counted within their sections. Where all of this band would rest, its backing plays on."""
    groups = {_group(player) for player in band.players if not player.layer} | ({"drums"} if band.kit else set())
    prepared: list[Measure] = []
    for measure in measures:
        place = prepared[-1].place + 1 if prepared and not measure.opens_section else 0
        prepared.append(replace(measure, place=place, resting=measure.resting if groups - {*measure.resting} else ()))
    return prepared


def _group(player: Player) -> Group:
    return _GROUPS.get(player.role, "layers")


def _volume(outline: Outline, band: Band, player: Player) -> int:
    program = player.instrument.program or 0
    if player.layer:
        return volume(player.layer.plays, program, sharing=1, level_db=player.layer.level_db)
    sharing = sum(other.role == player.role for other in band.players)
    return volume(player.role, program, sharing=sharing, level_db=outline.groove.levels_db.get(_group(player), 0))


def _staff_name(band: Band, place: int) -> str:
    """Players who share the lines on one instrument are numbered, as in Violin 1 and Violin 2."""
    instrument = band.players[place].instrument
    same = [
        at
        for at, other in enumerate(band.players)
        if other.instrument.name == instrument.name and other.role != "chords"
    ]
    number = f" {same.index(place) + 1}" if len(same) > 1 and place in same else ""
    return sounding_name(instrument).capitalize() + number


def _part(
    outline: Outline,
    measures: Sequence[Measure],
    band: Band,
    place: int,
    figures: Figures,
    rng: Random,
    *,
    seat: int,
    beside: Sequence[Part],
) -> Part:
    roles = [other.role for other in band.players]
    player = band.players[place]
    instrument, over_chords = player.instrument, "chords" in roles
    if player.layer:
        return layer_part(outline, measures, instrument, player.layer, figures, rng)
    match player.role:
        case "lead":
            return [measure.melody for measure in measures]
        case "chords":
            part = chords(outline, measures, instrument, figures.chords, over_bass="bass" in roles)
            if outline.lengths and instrument == band.players[0].instrument:
                return [in_lengths(outline, outline.lengths, bar) for bar in part]  # They bind a soloist's other hand.
            return part
        case "bass" if over_chords or roles.count("line") > 1:
            return bass(outline, measures, instrument, figures.bass, walks=outline.groove.walks)
        case "bass":
            # With no chords above it, the bass walks through them instead.
            return bass(outline, measures, instrument, (WALK, WALK, WALK), walks=True)
        case "timpani":
            return timpani(outline, measures, instrument)
    part = line(outline, measures, instrument, seat=seat, beside=beside, pulse=None if over_chords else figures.chords)
    if place == roles.index(player.role):
        return list(map(_with_answer, part, answers(outline, measures, instrument)))
    return part


def _with_answer(bar: tuple[Event, ...], answer: tuple[Event, ...]) -> tuple[Event, ...]:
    """The first inner voice leaves its chord notes to answer the tune."""
    if not answer:
        return bar
    start, end = answer[0].place, answer[-1].end
    before = [replace(event, quarters=min(event.end, start) - event.place) for event in bar if event.place < start]
    return (*before, *answer, *(event for event in bar if event.place >= end))


def _as_staged(outline: Outline, measures: Sequence[Measure], player: Player, part: Part) -> Part:
    """The part without the bars in which its group rests, and with its drones tied."""
    if player.role == "lead":
        return part  # Its rests are in the measures already, with any upbeat that leads out of them.
    part = [() if _group(player) in measure.resting else bar for bar, measure in zip(part, measures, strict=True)]
    return droned(outline, measures, part, player.instrument) if outline.groove.drones else part


def _swung_sixteenths(events: Sequence[Event]) -> list[Event]:
    def swung(place: Fraction) -> Fraction:
        return place + Fraction(1, 12) if place.denominator == 4 else place

    return [replace(each, place=swung(each.place), quarters=swung(each.end) - swung(each.place)) for each in events]


def _bars(outline: Outline, measures: Sequence[Measure], part: Part, *, lead: bool, symbols: bool) -> tuple[Bar, ...]:
    # Sixteenths swing only under a tune that has none, since the tune is played as it is given.
    swings = outline.groove.swings == "sixteenths" and outline.meter.beat == 1 and outline.meter.unit == 4
    swings = swings and all(event.place.denominator <= 2 for measure in measures for event in measure.melody)
    bars = []
    marked = None
    for measure, events in zip(measures, part, strict=True):
        # Stated note lengths must be seen as well as heard, so such a tune's notes are not split.
        whole = bool(outline.lengths) and (lead or any(event.quarters.denominator.bit_count() > 1 for event in events))
        played = _swung_sixteenths(events) if swings and not lead else events
        notes = list(notate(outline, played, measure.changes, whole=whole, symbols=lead and symbols))
        first = next((place for place, note in enumerate(notes) if note.pitches), None)
        dynamic = outline.groove.dynamics[measure.intensity]
        if first is not None and dynamic != marked:
            marked = dynamic
            notes[first] = replace(notes[first], dynamic=_SOFTER[dynamic] if outline.gentle else dynamic)
        bars.append(Bar(tuple(notes), outline.meter, outline.key, outline.tempo))
    return tuple(bars)
