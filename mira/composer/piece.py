"""From a prompt, controls and a seed to a score."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from mira.composer.band import Band, assign_instruments, with_more_players
from mira.composer.form import plan
from mira.composer.given import arrange_with_words, with_what_follows
from mira.composer.measures import lay_out
from mira.composer.melody import write_phrases
from mira.composer.outlining import choose_outline
from mira.composer.playing.needs import Needs
from mira.composer.playing.pickup import with_pickup
from mira.composer.playing.piece import write_for_players
from mira.composer.preferences import Preferences
from mira.composer.progressions import over_chords
from mira.composer.timeline.cast import cast
from mira.composer.timeline.changes import keeps_its_keys
from mira.composer.timeline.passes import follow, stretches
from mira.composer.variation import vary
from mira.core.checks.playing import Pickup
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.core.pitch import Tonality
from mira.score.directions import with_directions
from mira.score.model import Score

# Nearly every piece comes from the first attempt. The later ones give up style, by degrees, to meet the controls.
_SIMPLICITY = (0.0,) * 6 + (0.2,) * 4 + (0.4,) * 4 + (0.55,) * 6 + (0.7,) * 6 + (0.85,) * 6 + (1.0,) * 8


def compose(prompt: str, controls: Controls, seed: int) -> Score:
    """A piece that meets every control, in the style of the prompt. The same inputs give the same piece.

    Raises:
        GenerationFailed: the controls cannot all be met.
    """
    preferences, controls = cast(Preferences.read(prompt), controls)
    rng = Random(f"{seed} {prompt}".encode(errors="replace"))
    score = write_for_players(preferences, controls, rng, partial(_write, prompt, rng))
    return with_directions(replace(score, feel=preferences.groove.feel), controls)


def _write(prompt: str, rng: Random, preferences: Preferences, controls: Controls) -> Score:
    if controls.tune:
        return follow(vary(prompt, preferences, controls, rng), controls)
    controls = with_what_follows(preferences, controls)
    for band, simplicity in _attempts(preferences, controls):
        if score := _attempt(preferences, controls, band, rng, simplicity):
            return score
    stated = (controls.key, controls.range, controls.final, controls.rhythm, controls.leap, controls.structure)
    checks = ", ".join(str(check) for check in stated if check)
    raise GenerationFailed(f"The composer found no melody that is all of these: {checks}. Loosen one of them.")


def _attempts(preferences: Preferences, controls: Controls) -> Iterator[tuple[Band, float]]:
    preferred = assign_instruments(preferences, controls)
    yield from ((preferred, simplicity) for simplicity in _SIMPLICITY)
    if controls.key:
        # A melody may be too confined to establish its key, or may dwell outside it. Then chords must do the work.
        full = assign_instruments(replace(preferences, lineup="band"), controls)
        if full != preferred:
            yield from ((full, simplicity) for simplicity in _SIMPLICITY[::2])
        for players in (1, 2, 3):
            yield from [(with_more_players(full, players), 0.9)] * 3


def _attempt(preferences: Preferences, controls: Controls, band: Band, rng: Random, simplicity: float) -> Score | None:
    outline = choose_outline(preferences, controls, band, rng, simplicity=simplicity)
    outline, sections = over_chords(outline, plan(outline, stretches(outline, controls)), controls)
    if not (written := write_phrases(outline, sections, rng)):
        return None
    voices = arrange_with_words(outline, lay_out(outline, sections, written), band, rng, controls)
    title = preferences.name.capitalize() + (f" in {_in_words(outline.key)}" if band.players else " for percussion")
    score = follow(Score(voices, title), controls)
    if outline.pickup and score.melody.bars[0].notes[0].pitches:
        score = with_pickup(score, Pickup(quarters=float(outline.upbeat)), Needs.of(controls), rng)
    return score if controls.chords or keeps_its_keys(score, controls) else None


def _in_words(key: Tonality) -> str:
    return f"{key.tonic.replace('b', '-flat').replace('#', '-sharp')} {key.mode}"
