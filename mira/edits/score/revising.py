"""The order in which a note's changes are made, so that none undoes another."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from mira.composer.adding import added_part
from mira.composer.ensembles import arranged
from mira.core.checks import Check, Duration, Instrument, Key, Loop, Loudness
from mira.core.checks.material import Arrangement
from mira.core.checks.relative import MELODY_RULES, Density, Handover, Level, Register
from mira.core.controls import Controls
from mira.core.wording import count
from mira.edits.score import density, ending, pitch, players
from mira.lexicon import instruments
from mira.score import parts
from mira.score.lengths import bars_lasting, is_exact
from mira.score.model import Score
from mira.score.repair import repair

_Kind = TypeVar("_Kind")


def revised(
    score: Score, missed: Sequence[Check], asked: Controls, *, prompt: str = "", seed: int = 0
) -> tuple[Score, list[str]]:
    """The score changed for each of the checks that it misses, and what was done. `asked` is all that it has to meet.

    Raises:
        InputError: a part cannot be written, or the score has no melody to repair.
    """
    changes: list[str] = []

    def made(edited: Score, change: str) -> Score:
        if edited != score:
            changes.append(change)
        return edited

    def each(kind: type[_Kind]) -> Iterator[_Kind]:
        return (check for check in missed if isinstance(check, kind))

    for busy in each(Density):
        edit = density.busier if busy.direction == "busier" else density.simpler
        score = made(edit(score, busy.part, busy.bars), f"made it {busy}" if not busy.part else f"wrote a {busy}")
    whole = next((move.semitones for move in each(Register) if move.part is None), None)
    if (key := next(each(Key), None)) or whole:
        moved = pitch.in_key(score, key, semitones=whole)
        score = made(moved, pitch.describe_move(score, moved))
    for move in (move for move in each(Register) if move.part):
        score = made(pitch.in_octave(score, move.part, round(move.semitones / 12)), f"put the {move}")

    for band in each(Arrangement):
        score, done_to_it = arranged(score, band, asked.chords, seed)
        changes += done_to_it
    placed = any(each(Register)) or asked.range is not None
    for swap in each(Handover):
        if swap.to:
            handed = players.handed_over(score, swap.part, swap.to, refit=not placed)
            score = made(handed, f"gave the {swap.part} part to the {swap.to}")
        else:
            score = made(players.without_part(score, swap.part), f"took out the {swap.part}")
    banned = [check.name for check in asked.instruments if not check.present]
    wanted = [check.name for check in each(Instrument) if check.present and check.name != "vocals"]
    for name in (check.name for check in each(Instrument) if not check.present):
        score = made(players.without(score, name, heirs=_absent(score, wanted), banned=banned), f"took out the {name}")

    if form := _form(score, missed, asked):
        done = repair(score, form)
        score = made(done.score, _describe_form(score, done.score, missed))
    for name in _absent(score, wanted):
        fuller = added_part(score, name, prompt=prompt, seed=seed, loops=bool(asked.loop))
        score = made(ending.stopping_with(score, fuller), f"added {name}")
    for level in each(Level):
        score = made(players.levelled(score, level.part, level.db), f"made the {level}")
    changes += [f"played it at {check}" for check in each(Loudness)] + ["played it as a loop" for _ in each(Loop)]
    changes += [f"recorded it {check}" for check in each(Duration) if is_exact(check)]
    return score, changes


def _absent(score: Score, names: Sequence[str]) -> list[str]:
    playable = (name for name in names if instruments.lookup(name))
    return [name for name in playable if all(parts.plays(voice, name) is False for voice in score.voices)]


def _form(score: Score, missed: Sequence[Check], asked: Controls) -> Controls | None:
    """What a repair is to give. A length of time is met with bars before the tempo, which nobody asked to change."""
    kinds = {check.kind for check in missed}
    wanted = {"tempo", "duration", "length"} if kinds & {"tempo", "duration", "length"} else set()
    if kinds & MELODY_RULES:
        wanted |= {*MELODY_RULES, "key"}
    controls = Controls.of(asked.checks, wanted)
    if controls.duration and not (controls.length or controls.structure):
        bars = bars_lasting(score, controls.duration, controls.tempo if "tempo" in kinds else None)
        controls = controls.model_copy(
            update={"length": bars} | ({"duration": None} if is_exact(controls.duration) else {})
        )
    return controls if wanted else None


def _describe_form(before: Score, after: Score, missed: Sequence[Check]) -> str:
    said = [f"changed notes to be {check}" for check in missed if check.kind in MELODY_RULES]
    was, now = (score.melody.bars[0].felt_bpm for score in (before, after))
    if now and was != now:
        said.append(f"set the tempo to {now:.4g} BPM" + (f", from {was:.4g}" if was else ""))
    if gained := after.bar_count - before.bar_count:
        bars = count(abs(gained), "bar")
        said.append(f"added {bars} by going round again" if gained > 0 else f"cut {bars} before the last")
    return ", and ".join(said) or "moved bar lines"
