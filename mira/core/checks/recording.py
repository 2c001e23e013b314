"""Checks that only a recording can show."""

from operator import not_
from typing import Literal, Self

from pydantic import Field

from mira.core.checks.base import MAX_LYRICS_CHARACTERS, MAX_SECONDS, BaseCheck, Number
from mira.core.wording import clock

_AGAINST_FAULT = {
    "silence": "music from the first second",
    "fragment": "a full-length piece",
    "dropouts": "continuous playing",
    "silent tail": "music to the very end",
    "clipping": "a clean mix with headroom",
    "abrupt end": "a proper ending that rings out",
    "noise": "clear notes and instruments throughout",
    "stuck sound": "a melody and chords that keep moving",
    "silent start": "the first note at the very start",
    "fade-out": "a last chord that rings out",
}


class Loudness(BaseCheck):
    """Integrated loudness, as in ITU-R BS.1770."""

    item_type = "production"
    read_from = "recording"

    kind: Literal["loudness"] = "loudness"
    lufs: Number = Field(ge=-70, le=0)

    def __str__(self) -> str:
        return f"{self.lufs:g} LUFS"


class Loop(BaseCheck):
    item_type = "structure"
    read_from = "recording"
    prompt_forms = ("an even level from start to end, made to loop", "no intro and no ending, as it {}")

    kind: Literal["loop"] = "loop"
    intro: bool = Field(default=False, exclude_if=not_)
    """An intro, in a file of its own, is to lead into it."""

    def merged(self, other: Self) -> Self:
        return self if self.intro else other

    def __str__(self) -> str:
        return "loops seamlessly after an intro" if self.intro else "loops seamlessly"


class Hit(BaseCheck):
    """The music's strongest arrival falls at this time."""

    item_type = "structure"
    read_from = "recording"

    kind: Literal["hit"] = "hit"
    at_s: Number = Field(gt=0, le=MAX_SECONDS)

    def __str__(self) -> str:
        return f"a hit at {clock(self.at_s)}"


class Shift(BaseCheck):
    """The music is so much higher than the recording that it was made from."""

    item_type = "harmony"
    read_from = "recording"

    kind: Literal["shift"] = "shift"
    semitones: Number = Field(ge=-24, le=24)
    source_profile: tuple[int, ...] = Field(default=(), max_length=120, exclude_if=not_, repr=False)
    """That recording's weight at each tenth of a semitone above C. Without it, a shift cannot be judged."""

    def __str__(self) -> str:
        size = abs(self.semitones)
        return f"{size:g} {'semitone' if size == 1 else 'semitones'} {'higher' if self.semitones > 0 else 'lower'}"


class Energy(BaseCheck):
    """The level over the whole piece."""

    item_type = "structure"
    read_from = "recording"

    kind: Literal["energy"] = "energy"
    direction: Literal["builds", "falls"]

    @property
    def subject(self) -> str:
        return str(self)  # A piece may build and then fall.

    def __str__(self) -> str:
        return f"energy that {self.direction}"


class Sound(BaseCheck):
    """The audio is free of one fault."""

    item_type = "production"
    read_from = "recording"

    kind: Literal["sound"] = "sound"
    fault: Literal[
        "silence",
        "fragment",
        "dropouts",
        "silent tail",
        "clipping",
        "abrupt end",
        "noise",
        "stuck sound",
        "silent start",
        "fade-out",
    ]
    passages_allowed: bool = Field(default=False, exclude_if=not_)
    """Noise or a stuck sound is a fault only if the take holds nothing else."""

    @property
    def subject(self) -> str:
        return str(self)

    def prompt_phrases(self) -> list[str]:
        return [_AGAINST_FAULT[self.fault]]  # Naming a fault in a prompt tends to bring it on.

    def __str__(self) -> str:
        if self.passages_allowed:
            return f"more than {self.fault}"
        names = {"silence": "audible music", "fragment": "more than a fragment", "noise": "no stretch of noise"}
        return names.get(self.fault, f"no {self.fault}")


class Lyrics(BaseCheck):
    """These words are sung."""

    item_type = "vocal"
    read_from = "recording"
    prompt_forms = ("clear diction, every word easy to follow", "the voice in front, singing every line")

    kind: Literal["lyrics"] = "lyrics"
    text: str = Field(min_length=1, max_length=MAX_LYRICS_CHARACTERS)

    def __str__(self) -> str:
        return "sings the given lyrics"
