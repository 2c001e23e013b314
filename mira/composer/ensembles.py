"""A given score arranged for a group of players, with its tune and words as they are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from mira.composer.backing import backing
from mira.composer.band import Band, assign_instruments
from mira.composer.grooves import GROOVES
from mira.composer.preferences import Preferences
from mira.core.checks import Instrument
from mira.core.checks.material import Arrangement, Chords
from mira.core.controls import Controls
from mira.core.pitch import Pitch
from mira.lexicon import instruments, styles
from mira.score.model import Bar, Note, Score, Voice
from mira.score.spelling import easiest_clef

_DRUMS = "drums"


def arrangement_for(words: str, named: Sequence[Instrument]) -> Arrangement:
    """The players that a request names. A lone melody instrument gets a band, and the default is a pianist."""
    preferences = Preferences.read(words)
    if not (preferences.ensemble or any(check.present for check in named) or styles.wanted(words.lower())):
        named = [Instrument(name="piano"), *named]
    controls = Controls(instruments=tuple(named))
    band = assign_instruments(replace(preferences, lineup="named"), controls)
    if len(band.players) < 2 or not (preferences.ensemble or any(check.present for check in named)):
        band = assign_instruments(replace(preferences, lineup="band"), controls)
    players = [player.instrument.name for player in band.players] + ([_DRUMS] if band.kit else [])
    return Arrangement.checked(players=players, style=words[:2000])


def arranged(score: Score, check: Arrangement, chords: Chords | None, seed: int) -> tuple[Score, list[str]]:
    """The score for the check's players, and what was done to it.

    Raises:
        InputError: the score has no meter.
    """
    preferences = replace(
        Preferences.read(check.style),
        lineup="named",
        featured=check.players[0],
        ensemble=(),
        player_counts=Counter(check.players),
    )
    controls = Controls(instruments=tuple(Instrument(name=name) for name in dict.fromkeys(check.players)))
    band = assign_instruments(preferences, controls)
    if not styles.wanted(check.style.lower()) and all(player.role != "chords" for player in band.players):
        preferences = replace(preferences, groove=GROOVES["hymn"])  # Plain part-writing suits any tune.
    lead, *parts = backing(score, preferences, band, Random(seed), stated=chords)
    own = [voice for voice in score.voices[1:] if not voice.percussion]
    pitched = [voice for voice in parts if not voice.percussion]
    if own and len(own) == len(pitched) and not chords:
        voices = [
            _played_by(part, voice.bars, band)
            for part, voice in zip((lead, *pitched), (score.melody, *own), strict=True)
        ]
        drums = [voice for voice in (*score.voices, *parts) if voice.percussion][:1]
        return replace(score, voices=(*voices, *drums)), [f"gave each of the {len(voices)} parts to a player"]
    tune = _played_by(lead, list(_with_symbols(score.melody.bars, lead.bars, anew=bool(chords))), band)
    changes = [f"harmonised the tune for {', '.join(check.players)}"]
    if len(score.voices) > 1:
        changes.append("wrote the accompaniment anew")
    return replace(score, voices=(tune, *parts), backing=()), changes


def _played_by(part: Voice, bars: Sequence[Bar], band: Band) -> Voice:
    """The given bars on a part's instrument, moved by octaves only if that brings more notes within its reach."""
    entry = next((each.instrument for each in band.players if each.instrument.program == part.program), None)
    keys = [pitch.midi for bar in bars for note in bar.notes for pitch in note.pitches]
    reach = range(entry.low, entry.high + 1) if entry else range(128)
    octaves = min((0, 1, -1, 2, -2, 3, -3), key=lambda by: sum(key + 12 * by not in reach for key in keys))

    def moved(pitches: tuple[Pitch, ...]) -> tuple[Pitch, ...]:
        return tuple(replace(pitch, octave=pitch.octave + octaves) for pitch in pitches)

    bars = [
        replace(
            bar, notes=tuple(replace(note, pitches=moved(note.pitches), tied=moved(note.tied)) for note in bar.notes)
        )
        for bar in bars
    ]
    fixed = entry and instruments.covers("viola", entry.name)
    return replace(part, bars=tuple(bars), clef=part.clef if fixed else easiest_clef(bars, ("treble", "bass")))


def _with_symbols(bars: Sequence[Bar], marked: Sequence[Bar], *, anew: bool) -> Iterator[Bar]:
    """The bars with a symbol wherever the chord changes, unless they have their own and those are still true."""
    if not anew and any(note.symbol for bar in bars for note in bar.notes):
        yield from bars
        return
    shown = None
    for bar, source in zip(bars, marked, strict=True):
        symbols = [(place, note.symbol) for place, note in _placed(source) if note.symbol]
        notes = []
        for place, note in _placed(bar):
            symbol = next((each for at, each in reversed(symbols) if at <= place), shown)
            notes.append(replace(note, symbol=None if symbol == shown else symbol))
            shown = symbol
        yield replace(bar, notes=tuple(notes))


def _placed(bar: Bar) -> Iterator[tuple[Fraction, Note]]:
    place = Fraction(0)
    for note in bar.notes:
        yield place, note
        place += note.quarters
