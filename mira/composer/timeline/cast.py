"""What the cues mean for the piece as a whole: its players, its opening key and tempo, and its size."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from mira.composer.preferences import Preferences
from mira.composer.timeline.accents import struck_on_the_hit
from mira.core.checks import Duration, Instrument, Key, Meter, Tempo
from mira.core.checks.timeline import Alone, KeyChange, Section, Sections, Sting, TempoChange
from mira.core.controls import Controls
from mira.core.cue import Cue, cued, first_cued
from mira.core.span import Span
from mira.lexicon.instruments import covers

Kind = TypeVar("Kind")

_STING = Duration(seconds=4.5, tolerance=2)
_INTRO_BARS = 4


def cast(preferences: Preferences, controls: Controls) -> tuple[Preferences, Controls]:
    """The preferences and controls to write the piece by, before it is made to `follow` its cues."""
    controls = _with_loop_sections(controls)
    if not (cues := controls.timeline):
        return preferences, controls
    key_change, tempo_change = first_cued(cues, KeyChange), first_cued(cues, TempoChange)
    settled: dict[str, Any] = {
        "key": controls.key or _opening(controls, Key) or (key_change and _key_before(key_change)),
        "tempo": controls.tempo or _opening(controls, Tempo) or (tempo_change and tempo_change.start),
        "meter": controls.meter or _opening(controls, Meter),
        "instruments": _players(controls),
        "timeline": (*cues, *_waits(controls)),
    }
    if first_cued(cues, Sting) and not (controls.duration or controls.length or controls.structure):
        settled["duration"] = _STING
    # "Harp alone" for some bars is not a piece for solo harp. Those who join it are the band, in a style without one.
    if any(cue.span and isinstance(cue.check, Alone) for cue in cues):
        names_them_all = sum(check.present for check in settled["instruments"]) > 1 and not preferences.groove.drummed
        preferences = replace(preferences, lineup="named" if names_them_all else "band")
    return preferences, controls.model_copy(update=settled)


def _opening(controls: Controls, kind: type[Kind]) -> Kind | None:
    return next((check for check, span in cued(controls.timeline, kind) if not span.edges[0]), None)


def _key_before(change: KeyChange) -> Key | None:
    return change.start or (Key(mode=change.to.mode) if change.to and change.to.tonic else None)


def _players(controls: Controls) -> tuple[Instrument, ...]:
    """Whoever plays in any span is in the band. A cymbal that is there for the hit has no other part."""
    wanted = [check for check, _ in cued(controls.timeline, Instrument) if check.present]
    wanted += [Instrument(name=check.name) for check, _ in cued(controls.timeline, Alone)]
    players = Controls.of([*controls.instruments, *wanted]).instruments
    return tuple(check for check in players if check.name not in struck_on_the_hit(controls))


def _waits(controls: Controls) -> Iterator[Cue]:
    """A player who is named only for later, as in "drums from bar 5", rests until then."""
    asked = cued(controls.timeline, Instrument)
    spared = [check.name for check in controls.instruments if check.present]
    spared += [*struck_on_the_hit(controls), *(check.name for check, _ in cued(controls.timeline, Alone))]
    names = list(dict.fromkeys(check.name for check, _ in asked))
    for name in names:
        own = [(check, span) for check, span in asked if check.name == name]
        first = min((span for _, span in own), key=lambda span: span.edges[0])
        is_plain = all(check.present and span.in_bars == first.in_bars for check, span in own)
        others = [*spared, *(other for other in names if other != name)]
        if is_plain and first.edges[0] and not any(covers(name, other) for other in others):
            earlier = Span.between(0, first.edges[0], in_bars=first.in_bars)
            yield Cue(check=Instrument(name=name, present=False), span=earlier)


def _with_loop_sections(controls: Controls) -> Controls:
    """Give a loop's intro a length, since a stated duration is the loop's alone."""
    if not (controls.loop and controls.loop.intro):
        return controls
    stated = first_cued(controls.timeline, Sections)
    order = stated.order if stated else ()
    intro = next((section.bars for section in order if section.name == "intro"), None)
    body = [section for section in order if section.name != "intro"] or [Section(name="loop")]
    if not intro and controls.length:
        known = sum(section.bars or 0 for section in body)
        intro = max(1, controls.length.bars - known if known else min(_INTRO_BARS, controls.length.bars // 2))
    sections = Sections(order=(Section(name="intro", bars=intro or _INTRO_BARS), *body))
    others = (cue for cue in controls.timeline if cue.check != stated)
    return controls.model_copy(update={"timeline": (Cue(check=sections), *others)})
