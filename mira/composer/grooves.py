"""Grooves as data: what the chords, bass and drums play in each kind of music.

A pattern is a row of equal steps, in which `-` holds and `.` rests. Chords strike `x`, or one of their notes from
`1`, the lowest, to `4`. The bass plays the `r`oot, `t`hird, `f`ifth or `o`ctave, or `a`pproaches the next root.
"""

from dataclasses import dataclass
from typing import Literal

Kit = tuple[tuple[int, "Pattern"], ...]


@dataclass(frozen=True, slots=True)
class Pattern:
    """One bar each of 4/4, 3/4 and 6/8. Other meters are put together from their halves."""

    four: str
    three: str
    six: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Groove:
    chords: tuple[Pattern, Pattern]
    """For quieter sections, then for the fullest. The bass moves on to its second pattern one level sooner."""
    bass: tuple[Pattern, Pattern]
    drums: Kit
    """What a drummer plays. Quiet sections leave out the last of the kit."""
    drummed: bool = True
    """Whether there are drums when none were asked for."""
    harmony: Literal["common", "pop", "jazz", "blues"] = "pop"
    sevenths: bool = False
    syncopation: float = 0.0
    """The weight of the melody's off-beat figures, where 1 is that of its plain ones."""
    running: float = 1.0
    """The weight of figures of equal notes, of which jigs and reels are made."""
    notes_per_second: float = 2.6
    """The melody's pace at a moderate tempo."""
    sixteenths: bool = True
    """Whether the melody may divide a quarter note by more than two."""


KICK, RIM, SNARE, CLAP, HAT, PEDAL, OPEN_HAT, CRASH, RIDE, TAMBOURINE = 36, 37, 38, 39, 42, 44, 46, 49, 51, 54
LOW_TOM, MID_TOM, HIGH_TOM, HIGH_CONGA, LOW_CONGA, MARACAS = 41, 45, 48, 63, 64, 70

HELD = Pattern("x-------", "x-----", "x-----")
HALVES = Pattern("x---x---", "x-----", "x--x--")
BEATS = Pattern("x-x-x-x-", "x-x-x-", "x-xx-x")
_EIGHTHS = Pattern("xxxxxxxx", "xxxxxx", "xxxxxx")
_BACKBEAT = Pattern("..x-..x-", "..x-x-", "..x..x")
_OFFBEAT = Pattern(".x.x.x.x", ".x.x.x", "..x..x")
_PUSHED = Pattern("x--x--x-", "x--x--", "x-xx--")
_CHARLESTON = Pattern("x--x....", "x--x..", "x-x...")
_STABS = Pattern("x..x..x...x.x...", "x..x..x...x.", "x.x..x")
_STRUM = Pattern("x-xx-xx-", "x-xxx-", "x-xx-x")
_BROKEN = Pattern("12343232", "123432", "123432")
_SLOW_BROKEN = Pattern("1-2-3-4-", "1-2-3-", "123---")
_ALBERTI = Pattern("13231323", "132323", "132132")
_RIPPLE = Pattern("1234123412341234", "123412341234", "123432")

_PEDAL = Pattern("r-------", "r-----", "r-----")
_ROOTS = Pattern("r---r---", "r-----", "r--r--")
_TWO_FEEL = Pattern("r---f---", "r-----", "r--f--")
_OOM = Pattern("r-..f-..", "r-....", "r--f--")
_DOTTED = Pattern("r--rr---", "r--rf-", "r-rf--")
_DRIVE = Pattern("rrrrrrra", "rrrrra", "r-rr-a")
WALK = Pattern("r-t-f-a-", "r-f-a-", "r-tf-a")
_OCTAVES = Pattern("rorororo", "rororo", "r-or-o")
_TUMBAO = Pattern("r--ff--r", "r--ff-", "r-ff-r")
_HABANERA = Pattern("r--ft-f-", "r--ft-", "r-ft-f")
_RIFF = Pattern("r-.r..o-..r-f-a-", "r-.r..o-f-a-", "r.of.a")
_DUB = Pattern("r-rt.ff.", "r-rt.f", "r-tf..")

_ONE = Pattern("x.......", "x.....", "x.....")
_ONE_THREE = Pattern("x...x...", "x.....", "x..x..")
_TWO_FOUR = Pattern("..x...x.", "....x.", "...x..")
_FLOOR = Pattern("x.x.x.x.", "x.x.x.", "x..x..")
_ROCK_KICK = Pattern("x...xx..", "x..x..", "x....x")
_BOOM_BAP = Pattern("x......x..x.....", "x......x....", "x.x...")
_DROP = Pattern("....x...", "....x.", "...x..")
_RIDE = Pattern("x.xxx.xx", "x.xxx.", "x.xx.x")
_CLAVE = Pattern("x..x..x.", "x..x..", "x.x.x.")
_TATTOO = Pattern("x.xxx.x.x.xxx.x.", "x.xxx.x.x.x.", "x.xxxx")

_BAND: Kit = ((HAT, _EIGHTHS), (KICK, _ROCK_KICK), (SNARE, _TWO_FOUR))
_SOFT: Kit = ((HAT, _FLOOR), (KICK, _ONE_THREE), (RIM, _TWO_FOUR))
_PARADE: Kit = ((SNARE, _TATTOO), (KICK, _ONE_THREE))
_HAND: Kit = ((LOW_TOM, _ONE_THREE), (TAMBOURINE, _BACKBEAT))

GROOVES = {
    "ambient": Groove(
        chords=(HELD, _SLOW_BROKEN),
        bass=(_PEDAL, _PEDAL),
        drums=_SOFT,
        drummed=False,
        sevenths=True,
        notes_per_second=1.2,
    ),
    "ballad": Groove(
        chords=(_SLOW_BROKEN, _BROKEN),
        bass=(_PEDAL, _TWO_FEEL),
        drums=_SOFT,
        drummed=False,
        syncopation=0.15,
        notes_per_second=1.9,
    ),
    "classical": Groove(
        chords=(_ALBERTI, _BROKEN), bass=(_PEDAL, _TWO_FEEL), drums=_PARADE, drummed=False, harmony="common"
    ),
    "folk": Groove(
        chords=(HALVES, _STRUM),
        bass=(_TWO_FEEL, _OOM),
        drums=_HAND,
        drummed=False,
        harmony="common",
        running=3.0,
        notes_per_second=3.5,
    ),
    "reel": Groove(
        chords=(_BACKBEAT, _BACKBEAT),
        bass=(_OOM, _OOM),
        drums=_HAND,
        drummed=False,
        harmony="common",
        running=5.0,
        notes_per_second=4.6,
        sixteenths=False,
    ),
    "hymn": Groove(
        chords=(HALVES, HALVES),
        bass=(_ROOTS, _ROOTS),
        drums=_SOFT,
        drummed=False,
        harmony="common",
        notes_per_second=1.25,
        sixteenths=False,
    ),
    "waltz": Groove(chords=(_BACKBEAT, _BACKBEAT), bass=(_OOM, _OOM), drums=_SOFT, drummed=False, harmony="common"),
    "march": Groove(chords=(_BACKBEAT, _OFFBEAT), bass=(_OOM, _OOM), drums=_PARADE, harmony="common"),
    "pop": Groove(chords=(BEATS, _PUSHED), bass=(_DOTTED, _DRIVE), drums=_BAND, syncopation=0.8),
    "rock": Groove(chords=(_PUSHED, _EIGHTHS), bass=(_DOTTED, _DRIVE), drums=_BAND, syncopation=0.8),
    "dance": Groove(
        chords=(_OFFBEAT, _STABS),
        bass=(_DRIVE, _OCTAVES),
        drums=((KICK, _FLOOR), (OPEN_HAT, _OFFBEAT), (CLAP, _TWO_FOUR)),
        syncopation=1.2,
        notes_per_second=3.2,
    ),
    "hiphop": Groove(
        chords=(HELD, _PUSHED),
        bass=(_DOTTED, _RIFF),
        drums=((KICK, _BOOM_BAP), (SNARE, _TWO_FOUR), (HAT, _EIGHTHS)),
        harmony="jazz",
        sevenths=True,
        syncopation=1.0,
        notes_per_second=1.9,
    ),
    "jazz": Groove(
        chords=(_CHARLESTON, _PUSHED),
        bass=(_TWO_FEEL, WALK),
        drums=((RIDE, _RIDE), (PEDAL, _TWO_FOUR), (KICK, _ONE)),
        harmony="jazz",
        sevenths=True,
        syncopation=1.2,
    ),
    "blues": Groove(
        chords=(_CHARLESTON, BEATS),
        bass=(WALK, WALK),
        drums=((HAT, _RIDE), (SNARE, _TWO_FOUR), (KICK, _ONE_THREE)),
        harmony="blues",
        sevenths=True,
        syncopation=0.8,
        notes_per_second=2.2,
    ),
    "funk": Groove(
        chords=(_OFFBEAT, _STABS),
        bass=(_RIFF, _RIFF),
        drums=((KICK, _BOOM_BAP), (HAT, _EIGHTHS), (SNARE, _TWO_FOUR)),
        sevenths=True,
        syncopation=1.6,
        notes_per_second=3.2,
    ),
    "latin": Groove(
        chords=(_PUSHED, _STRUM),
        bass=(_TUMBAO, _TUMBAO),
        drums=((MARACAS, _EIGHTHS), (RIM, _CLAVE), (LOW_CONGA, _ONE_THREE), (HIGH_CONGA, _TWO_FOUR)),
        harmony="jazz",
        sevenths=True,
        syncopation=1.4,
    ),
    "tango": Groove(
        chords=(BEATS, _PUSHED),
        bass=(_HABANERA, _HABANERA),
        drums=_SOFT,
        drummed=False,
        harmony="common",
        syncopation=1.0,
    ),
    "reggae": Groove(
        chords=(_OFFBEAT, _OFFBEAT),
        bass=(_DUB, _DUB),
        drums=((HAT, _EIGHTHS), (KICK, _DROP), (RIM, _DROP)),
        syncopation=1.0,
        notes_per_second=2.0,
    ),
    "epic": Groove(
        chords=(HALVES, _ALBERTI),
        bass=(_PEDAL, _DRIVE),
        drums=((KICK, _ONE_THREE), (LOW_TOM, _CLAVE), (SNARE, _TATTOO)),
        syncopation=0.2,
        notes_per_second=2.2,
    ),
    "chiptune": Groove(
        chords=(_BROKEN, _RIPPLE), bass=(_DRIVE, _OCTAVES), drums=_BAND, syncopation=0.6, notes_per_second=4.0
    ),
}
