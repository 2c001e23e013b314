"""The clef in which each instrument's part is usually read."""

from collections.abc import Iterable

from mira.composer.band import Player
from mira.lexicon.instruments import covers
from mira.score.model import Bar
from mira.score.spelling import easiest_clef

_OWN = {
    "viola": ("alto", "treble"),
    "cello": ("bass", "tenor"),
    "bassoon": ("bass", "tenor"),
    "trombone": ("bass", "tenor"),
    "french horn": ("treble",),
}
# An octave clef changes the letters in ABC, which not every program follows. The tune is kept clear of that.
_ACCOMPANYING = {"bass": ("bass-8",), "guitar": ("treble-8",), "tenor saxophone": ("treble-8",)}
_LOWEST_IN_TREBLE_ALONE = 50


def clef(player: Player, bars: Iterable[Bar]) -> str:
    usual = _OWN if player.role == "lead" else _OWN | _ACCOMPANYING
    choices = next((clefs for name, clefs in usual.items() if covers(name, player.instrument.name)), None)
    high = player.instrument.low >= _LOWEST_IN_TREBLE_ALONE and not player.instrument.polyphonic
    return easiest_clef(bars, choices or (("treble",) if high else ("treble", "bass")))
