"""A piece made ready for its players."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from mira.composer.band import assign_instruments
from mira.composer.playing import hands, line, markings
from mira.composer.playing.narrowing import narrowed, playable
from mira.composer.playing.needs import Needs
from mira.composer.playing.pickup import with_pickup
from mira.composer.preferences import Preferences
from mira.composer.timeline.bars import is_silent
from mira.composer.timeline.changes import keeps_its_keys
from mira.composer.timeline.parts import with_parts
from mira.composer.timeline.passes import with_moments
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.lexicon import instruments
from mira.lexicon.instruments import InstrumentEntry
from mira.score import difficulty
from mira.score.model import Score, Voice
from mira.score.parts import plays
from mira.score.staves import for_instrument, players
from mira.score.timeline import sounds

Writer = Callable[[Preferences, Controls], Score]

_TRIES = 12
_TRIED_BARS = 400
"""A long piece is written fewer times."""
_FIRST_WIDE_LEVEL = 4
_SLURRING = ("woodwinds", "brass", "violin", "viola", "cello")
_OCTAVE = 12


def write_for_players(preferences: Preferences, controls: Controls, rng: Random, write: Writer) -> Score:
    """Of some pieces that `write` gives, the one that suits its player best. Each meets the other controls.

    Raises:
        GenerationFailed: the controls cannot all be met.
    """
    needs = Needs.of(controls)
    if needs.solo:
        preferences = replace(preferences, lineup="solo" if _has_own_chords(preferences, needs) else "melody")
    band = assign_instruments(preferences, controls)
    if not band.players:
        return _finished(write(preferences, controls), preferences, needs, controls, None, rng)
    lead, tried = band.players[0].instrument, []
    for _ in range(_TRIES):
        liked, rules = narrowed(preferences, needs, lead, rng)
        try:
            score = write(liked, rules)
        except GenerationFailed:
            # What is stated may leave no room for the grade. The verdict on the grade then says so.
            score, rules = write(preferences, controls), controls
        score = _finished(score, preferences, needs, rules, lead, rng)
        tried.append((_shortfall(score, needs), score))
        if not any(tried[-1][0]) or len(tried) * score.bar_count > _TRIED_BARS:
            break
    return min(tried, key=lambda pair: pair[0])[1]


def _has_own_chords(preferences: Preferences, needs: Needs) -> bool:
    """A pianist has a left hand. A guitarist has a second line too, unless the part is to be read on one staff."""
    entry = needs.solo and instruments.lookup(needs.solo.instrument)
    if not entry or preferences.lineup == "melody":
        return False
    return entry.is_keyboard or not (needs.grade or needs.transpositions)


def _shortfall(score: Score, needs: Needs) -> tuple[int, ...]:
    """The checks that a piece misses, then its lesser faults."""
    own, *others = players(score)
    misses = int(bool(needs.solo and others))
    if not (needs.controls.chords or needs.controls.tune):
        # A new left hand, a pickup or a rest can tip the notes towards another key.
        misses += 2 * (not keeps_its_keys(score, needs.controls))
    if needs.five_fingers:
        misses += sum(not difficulty.under_five_fingers(heard) for heard in map(sounds, own) if heard)
    below = 0
    if needs.grade and (found := difficulty.demands(score)):
        misses += difficulty.fault(found, needs.grade) is not None
        if not needs.grade.or_easier:
            gaps = [needs.grade.level - demand.level for demand in found.values()]
            below = min(gaps) + sum(gap - 1 for gap in gaps if gap > 1)
    last = score.melody.bars[-1]
    is_unbalanced = bool(score.pickup and last.meter and last.quarters == last.meter.quarters)
    return misses, is_unbalanced, below


def _finished(
    score: Score, preferences: Preferences, needs: Needs, rules: Controls, lead: InstrumentEntry | None, rng: Random
) -> Score:
    """`rules` are the controls that the score was written to."""
    score = replace(score, voices=tuple(_transposed(voice, needs) for voice in score.voices))
    if lead:
        score = _with_hands(score, needs, lead)
    if lead and needs.grade:
        score = _graded(score, needs, lead, rng)
        score = replace(score, title=f"{'Easy' if needs.grade.or_easier else needs.grade} {preferences.name}")
    elif score.melody.transposition:
        # A title's key would be one that the player does not see.
        score = replace(score, title=preferences.name.capitalize())
    score = markings.with_dynamics(score, needs, rng)
    is_marked = any(note.slur or note.syllables for bar in score.melody.bars for note in bar.notes)
    slurs = bool(lead and _breathes_or_bows(lead) and not (preferences.groove.drummed or needs.controls.tune))
    if not is_marked and (slurs or needs.markings or needs.grade):
        score = _with_melody(score, markings.phrased(score.melody, needs, by_default=slurs))
    if needs.pickup and not score.pickup:
        score = with_pickup(score, needs.pickup, Needs.of(rules), rng, player=_first_to_play(score, rules))
    score = with_moments(score, rules)
    if unwanted := {name for name, present in needs.markings.items() if not present}:
        score = replace(score, voices=tuple(markings.without(voice, unwanted) for voice in score.voices))
    return score


def _first_to_play(score: Score, controls: Controls) -> int:
    """The index of the melody, unless it waits through bar 1 and another voice does not."""
    voices = enumerate(with_parts(score, controls).voices)
    return next((place for place, voice in voices if not (voice.percussion or is_silent(voice.bars[0]))), 0)


def _transposed(voice: Voice, needs: Needs) -> Voice:
    for check in needs.transpositions:
        entry = instruments.lookup(check.instrument)
        if entry and (plays(voice, entry.name) or (entry.stand_in and voice.program == entry.program)):
            return for_instrument(voice, entry, check.semitones)
    return voice


def _with_hands(score: Score, needs: Needs, lead: InstrumentEntry) -> Score:
    own = players(score)[0]
    if needs.solo and len(score.voices) == 2 and score.voices[1].program == score.melody.program:
        own = score.voices
    if len(own) > 1:
        own = (own[0], hands.left_hand(own[0], own[1], needs))
    voices = (*own, *score.voices[len(own) :])
    reaches = [limit for limit in (needs.reach and needs.reach.semitones, needs.limits and needs.limits.reach) if limit]
    if reaches or (needs.solo and lead.is_keyboard):
        voices = tuple(v if v.percussion else hands.within_reach(v, min(reaches, default=_OCTAVE)) for v in voices)
    return replace(score, voices=voices)


def _graded(score: Score, needs: Needs, lead: InstrumentEntry, rng: Random) -> Score:
    """A page to read at sight: no chord symbols, rests to breathe in, and at higher grades a wider range."""
    controls = needs.controls
    melody = score.melody if controls.chords else _without_symbols(score.melody)
    if controls.tune or controls.structure:
        return _with_melody(score, melody)
    if _breathes_or_bows(lead) and not controls.rhythm:
        melody = line.with_breaths(melody)
    versions = [melody]
    if needs.grade and needs.grade.level >= _FIRST_WIDE_LEVEL and not (controls.leap or needs.five_fingers):
        versions += line.in_other_octaves(melody, playable(needs, lead, melody.transposition), rng)

    def worth(version: Voice) -> tuple[bool, int]:
        levels = [demand.level for demand in difficulty.demands(Score((version,))).values()]
        return needs.grade is not None and max(levels) <= needs.grade.level, sum(levels)

    return _with_melody(score, max(versions, key=worth))


def _without_symbols(voice: Voice) -> Voice:
    bars = (replace(bar, notes=tuple(replace(note, symbol=None) for note in bar.notes)) for bar in voice.bars)
    return replace(voice, bars=tuple(bars))


def _breathes_or_bows(instrument: InstrumentEntry) -> bool:
    return any(instruments.covers(name, instrument.name) for name in _SLURRING)


def _with_melody(score: Score, melody: Voice) -> Score:
    return replace(score, voices=(melody, *score.voices[1:]))
