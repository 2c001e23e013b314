"""The styles and wordings. The first half of each list was used in development, and the second set aside."""

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")

REQUESTS = (
    "a calm piano piece",
    "a jig in D major for fiddle and harp, 110 BPM, 16 bars",
    "heroic theme for french horn and strings, D major, 100 BPM, 8 bars, seamless loop",
    "a waltz, 16 bars",
    "lo-fi hip hop beat, 8 bars",
    "a rock riff in E minor, 8 bars",
    "a lullaby, 30 seconds",
    "bossa nova with flute, 16 bars",
    "a march for brass",
    "chiptune boss battle, 16 bars",
    "gentle corporate bed, 20 seconds",
    "a slow blues, 12 bars",
    "a hymn in F major, 16 bars",
    "funk groove, 8 bars",
    "a sad cello melody",
    "a reel in G major",
    "ambient pad, 8 bars",
    "a tango, 16 bars",
    "upbeat pop, 120 BPM, 16 bars",
    "swing jazz with clarinet, 8 bars",
    # Set aside.
    "a polka for accordion, 16 bars",
    "reggae, 8 bars",
    "a minuet in G major, 16 bars",
    "dark horror drone, 20 seconds",
    "country song with banjo, 16 bars",
    "techno, 128 BPM, 16 bars",
    "a romantic ballad for violin and piano",
    "epic trailer music, 30 seconds",
    "ragtime piano, 16 bars",
    "a baroque piece for harpsichord, 8 bars",
    "synthwave in A minor, 8 bars",
    "a sea shanty, 16 bars",
    "playful children's tune for xylophone",
    "heavy metal, 160 BPM, 8 bars",
    "a mysterious dungeon theme, seamless loop, 8 bars",
    "salsa with trumpet, 16 bars",
    "a folk song for acoustic guitar in C major",
    "disco, 16 bars",
    "a string quartet in D minor, 8 bars",
    "gospel with organ, 8 bars",
)

WORDINGS = {
    "faster": (
        *("faster", "love the tune, keep it exactly. Just a bit faster", "speed it up", "it's too slow"),
        *(
            "same but quicker",
            "can you pick up the tempo a little?",
            "a touch faster please",
            "nice, but it drags a bit",
        ),
    ),
    "slower": (
        *("slower", "same but slower", "slow it down a bit", "way too fast"),
        *("take it a little slower", "could it be slower?", "bring the tempo down", "keep everything, just slower"),
    ),
    "tempo": (
        *("{bpm} BPM", "same piece at {bpm} BPM"),
        *("change the tempo to {bpm} bpm", "try it at {bpm} BPM"),
    ),
    "higher": (
        *("higher", "up 2 semitones", "it's too low", "an octave higher"),
        *("a bit higher please", "transpose it up a tone", "same tune in a higher key", "take it up a semitone"),
    ),
    "lower": (
        *("lower", "down a whole step", "too high", "a little lower"),
        *("it is a bit too high", "transpose down 3 semitones", "put it in a lower key", "same but lower"),
    ),
    "key": (
        *("in {key}", "transpose it to {key}"),
        *("same tune in {key}", "change the key to {key}"),
    ),
    "mode": (
        *("make it {mode}", "keep the melody, make it {mode}"),
        *("same thing in a {mode} key", "switch to {mode}"),
    ),
    "longer": (
        *("longer", "twice as long", "4 bars longer", "too short"),
        *("make it a bit longer", "double the length", "add 8 more bars", "same piece, but longer"),
    ),
    "shorter": (
        *("shorter", "half as long", "it's too long", "cut 2 bars"),
        *("a little shorter please", "shorten it", "halve the length", "same but much shorter"),
    ),
    "add": (
        *("add a {new}", "with {new} too", "bring in a {new}", "could you add some {new}"),
        *("add {new} please", "it needs a {new}", "put a {new} in as well", "keep the tune and add a {new}"),
    ),
    "remove": (
        *("take the {old} out again", "lose the {old}", "no {old}", "get rid of the {old}"),
        *("drop the {old}", "same but without the {old}", "remove the {old} please", "I don't want the {old}"),
    ),
    "handover": (
        *("same melody, but on {new} instead of {lead}", "give the tune to the {new}", "{new} instead"),
        *("replace the {lead} with a {new}", "play the melody on {new}", "let the {new} take the tune"),
    ),
    "down": (
        *("turn the {old} down", "the {old} is too loud", "less {old}"),
        *("{old} a bit quieter", "can you bring the {old} down a little", "make the {old} softer"),
    ),
    "up": (
        *("turn the {old} up", "I can't hear the {old}", "more {old}"),
        *("{old} louder please", "the {old} is too quiet", "bring up the {old} a touch"),
    ),
    "bar": (
        *("bar {bar} is too busy", "simplify bar {bar}"),
        *("too many notes in bar {bar}", "make measure {bar} simpler"),
    ),
    "simpler": (
        *("simpler", "too busy"),
        *("it's a bit too complicated", "fewer notes please"),
    ),
    "busier": (
        *("busier", "more notes"),
        *("make it a little busier", "it feels too sparse"),
    ),
    "undo": (
        *("undo that", "no, go back", "the last one was better"),
        *("undo", "put it back how it was", "revert that change please"),
    ),
}

NEWCOMERS = {"harp": 46, "oboe": 68, "marimba": 12, "trumpet": 56, "clarinet": 71, "cello": 42, "vibraphone": 11}
"""With their General MIDI programs."""
TONICS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9}


def half(cases: Sequence[_T], *, held_out: bool) -> Sequence[_T]:
    middle = len(cases) // 2
    return cases[middle:] if held_out else cases[:middle]
