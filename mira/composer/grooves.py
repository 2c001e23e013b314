"""Grooves: how each kind of music is written. Their traits are data, in `grooves.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, TypeAdapter

from mira.composer.patterns import Pattern
from mira.score.model import Feel

DRUMS = {
    "kick": 36, "rim": 37, "snare": 38, "clap": 39, "low tom": 41, "hat": 42, "pedal": 44, "mid tom": 45,
    "open hat": 46, "high tom": 48, "crash": 49, "ride": 51, "china": 52, "tambourine": 54, "high conga": 63,
    "low conga": 64, "shaker": 70,
}  # fmt: skip
KICK, CRASH = DRUMS["kick"], DRUMS["crash"]

Choices = Annotated[tuple[Pattern, ...], BeforeValidator(lambda rows: [Pattern.parse(row) for row in rows])]
"""A piece draws one, and keeps to it."""
Drum = Annotated[int, BeforeValidator(DRUMS.__getitem__)]
Kit = Annotated[tuple[tuple[Drum, Choices], ...], BeforeValidator(lambda table: tuple(table.items()))]
Voicing = Literal["close", "rootless", "open", "cluster", "power"]
Group = Literal["lead", "chords", "bass", "drums", "layers"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Layer:
    """A player whom the style adds to the tune, the chords, the bass and the drums."""

    plays: Literal["answers", "tune", "pad", "ostinato", "low line", "chords", "timpani"]
    """Answers in the tune's gaps, the tune in another octave, held chords, its own pattern on the chord's notes, a
    second bass line or the first once more, the chord player's part once more, or tonic and dominant."""
    instruments: tuple[str, ...] = ()
    """The first that is allowed plays. With none, it is the style's second choice for the lead."""
    program: int | None = None
    """Another of the instrument's General MIDI programs."""
    patterns: Choices = ()
    enters: Literal[0, 1, 2] = 0
    """The least intensity at which it plays."""
    level_db: float = 0
    """Above the usual level of a layer."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Tune:
    """How the melody is made. A weight is beside 1 for plain figures, and a chance runs from 0 to 1."""

    notes_per_second: float = 2.6
    """The pace at a moderate tempo."""
    syncopation: float = 0
    """The weight of off-beat figures."""
    running: float = 1
    """The weight of figures of equal notes, of which jigs and reels are made."""
    sixteenths: bool = True
    """Whether a quarter note may be divided by more than two."""
    scale: Literal["full", "pentatonic", "blues"] = "full"
    ostinato: bool = False
    """One or two bars go round, in place of a line that rises to a cadence."""
    space: float = 0.15
    """The chance of a rest wherever there could be one."""
    late: float = 0.05
    """The chance that a motif starts after its downbeat."""
    upbeats: float = 0.5
    """The chance that a piece's phrases start before theirs."""
    pickup: bool = False
    """Such a piece also opens with an upbeat, in a short bar of its own."""
    pushes: float = 0
    """The chance that a note on a strong beat comes an eighth early."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Groove:
    styles: tuple[str, ...] = ()
    """The lexicon's styles that are written this way, whichever broader groove the lexicon gives them."""
    tune: Tune = Tune()

    harmony: Literal["common", "pop", "jazz", "blues"] = "pop"
    sevenths: bool = False
    vamps: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By mode: scale degrees, one a bar, that go round in place of a progression with a cadence."""
    tonics: tuple[str, ...] = ()
    """The keys that lie best, as on a guitar's open strings."""

    voicing: Voicing = "close"
    drones: bool = False
    """Notes are held on through bars of the same chord."""
    bowed: bool = False
    """A double bass is not plucked."""
    chords: Choices
    full_chords: Choices = ()
    """For the fullest sections, if they differ."""
    bass: Choices = ()
    """With none, the bass doubles the chord player's riff."""
    full_bass: Choices = ()
    """For all but the quiet sections, if they differ."""
    lowest_root: int = 33
    """As a MIDI number."""
    walks: bool = False
    """The bass takes each note in the octave nearest to the one before."""
    riff_notes: str = "tuf"
    """The signs from which a piece draws those that stand for `y` and `z`."""
    layers: tuple[Layer, ...] = (Layer(plays="answers"),)

    drums: Kit
    """Quiet sections leave out the last of the kit."""
    full_drums: Mapping[Drum, Drum] = field(default_factory=dict)
    """The drums that take over another's pattern in the fullest sections."""
    fill: tuple[Drum, ...] = (DRUMS["snare"],) * 2 + (DRUMS["high tom"], DRUMS["mid tom"], DRUMS["low tom"])
    """What leads into a new section, from first to last."""
    drummed: bool = True
    """Whether there are drums when none were asked for."""
    drum_set: int | None = None
    """The General MIDI program of the kit, if it is not the standard one."""
    swings: Literal["eighths", "sixteenths"] | None = None
    """What is swung, in a style that swings."""

    openings: tuple[tuple[tuple[Group, ...], ...], ...] = ((),)
    """The ways to begin. Each says who rests in the first phrase, who in the second, and so on."""
    breakdown: tuple[Group, ...] = ()
    """Who drops out for the phrase before the last section."""
    dynamics: tuple[str, str, str] = ("mp", "mf", "f")
    levels_db: Mapping[Group, float] = field(default_factory=dict)
    """Above the usual balance."""
    feel: Feel = field(default_factory=Feel)

    def under_speech(self) -> "Groove":
        """The groove as a bed for a voice-over: a soft lead of few notes, and nothing that draws the ear."""
        return replace(
            self,
            tune=Tune(notes_per_second=0.7, sixteenths=False, scale=self.tune.scale, space=1, late=0.3, upbeats=0),
            full_chords=(),
            layers=tuple(layer for layer in self.layers if layer.plays in ("pad", "low line")),
            fill=(),
            breakdown=(),
            dynamics=("mp", "mp", "mf"),
            levels_db={"lead": -6, "drums": -4},
        )


def _load() -> dict[str, Groove]:
    rows: dict[str, dict[str, Any]] = tomllib.loads(files("mira.composer").joinpath("grooves.toml").read_text("utf-8"))
    for name, row in rows.items():
        model = rows[row.pop("like")] if "like" in row else {}
        rows[name] = model | {"styles": ()} | row | {"tune": model.get("tune", {}) | row.get("tune", {})}
    return TypeAdapter(dict[str, Groove], config=ConfigDict(extra="forbid")).validate_python(rows)


GROOVES = _load()
GROOVES_BY_STYLE = {style: groove for groove in GROOVES.values() for style in groove.styles}
