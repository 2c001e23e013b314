"""The order in which a note's changes are made, so that none undoes another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from mira.composer.adding import added_part
from mira.composer.ensembles import arranged
from mira.core.checks import Check, Duration, Instrument, Key, Loop, Loudness
from mira.core.checks.material import Arrangement, Chords
from mira.core.checks.relative import MELODY_RULES, BarLevel, Density, Handover, Level, Register, Rewrite
from mira.core.controls import Controls
from mira.core.span import Span
from mira.core.wording import count
from mira.edits.score import density, ending, passages, pitch, players
from mira.edits.score.rewriting import rewritten
from mira.lexicon import instruments
from mira.score import parts
from mira.score.lengths import bars_lasting, is_exact
from mira.score.model import Score, Voice
from mira.score.repair import repair
from mira.score.tunes import written_out

_Kind = TypeVar("_Kind")


def revised(
    score: Score,
    missed: Sequence[Check],
    asked: Controls,
    *,
    rests: Sequence[tuple[str, Span]] = (),
    prompt: str = "",
    seed: int = 0,
) -> tuple[Score, list[str]]:
    """The score changed for each of the checks that it misses, and what was done. `asked` is all that it has to meet.

    `rests` are the instruments that are to be silent in some bars.

    Raises:
        InputError: a part cannot be written, or the score has no melody to repair.
    """
    revision = _Revision(score, missed, asked, prompt, seed)
    revision.change_notes()
    revision.change_players()
    revision.change_form()
    revision.fill_and_balance()
    revision.silence(rests)
    return revision.score, revision.changes


@dataclass
class _Revision:
    score: Score
    missed: Sequence[Check]
    asked: Controls
    prompt: str
    seed: int
    changes: list[str] = field(default_factory=list)

    def change_notes(self) -> None:
        for new in self._each(Rewrite):
            self._take(rewritten(self.score, new.bars, self.seed), f"wrote {new}")
        for mark in self._each(BarLevel):
            self._take(passages.louder(self.score, mark.part, mark.bars, mark.steps), f"marked it {mark}")
        for busy in self._each(Density):
            edit = density.busier if busy.direction == "busier" else density.simpler
            self._take(edit(self.score, busy.part, busy.bars), f"wrote a {busy}" if busy.part else f"made it {busy}")
        whole = next((move.semitones for move in self._each(Register) if move.part is None), None)
        if (key := next(self._each(Key), None)) or whole:
            moved = pitch.in_key(self.score, key, semitones=whole)
            self._take(moved, pitch.describe_move(self.score, moved))
        for move in (move for move in self._each(Register) if move.part):
            self._take(pitch.in_octave(self.score, move.part, round(move.semitones / 12)), f"put the {move}")

    def change_players(self) -> None:
        bands = list(self._each(Arrangement))
        if any(self._each(Chords)) and not bands:
            own = [parts.instrument_of(voice) or "piano" for voice in self.score.voices]
            bands = [Arrangement.checked(players=own, style=self.prompt[:2000])]
        for band in bands:
            self.score, changes = arranged(self.score, band, self.asked.chords, self.seed)
            self.changes += changes
        placed = any(self._each(Register)) or self.asked.range is not None
        for swap in self._each(Handover):
            if swap.to:
                handed = players.handed_over(self.score, swap.part, swap.to, refit=not placed)
                self._take(handed, f"gave the {swap.part} part to the {swap.to}")
            else:
                self._take(players.without_part(self.score, swap.part), f"took out the {swap.part}")
        banned = [check.name for check in self.asked.instruments if not check.present]
        for name in (check.name for check in self._each(Instrument) if not check.present):
            self._take(players.without(self.score, name, heirs=self._absent(), banned=banned), f"took out the {name}")

    def change_form(self) -> None:
        if any(check.kind in ("length", "duration") for check in self.missed):
            self._take(written_out(self.score), "wrote out the repeats")
        if form := _form(self.score, self.missed, self.asked):
            repaired = repair(self.score, form).score
            self._take(repaired, _describe_form(self.score, repaired, self.missed))

    def fill_and_balance(self) -> None:
        """New parts are written for the finished tune. What is left is done when the score is played."""
        for name in self._absent():
            fuller = added_part(self.score, name, prompt=self.prompt, seed=self.seed, loops=bool(self.asked.loop))
            self._take(ending.stopping_with(self.score, fuller), f"added {name}")
        for level in self._each(Level):
            self._take(players.levelled(self.score, level.part, level.db), f"made the {level}")
        self.changes += [f"played it at {check}" for check in self._each(Loudness)]
        self.changes += ["played it as a loop" for _ in self._each(Loop)]
        self.changes += [f"recorded it {check}" for check in self._each(Duration) if is_exact(check)]

    def silence(self, rests: Sequence[tuple[str, Span]]) -> None:
        for name, span in rests:
            bars = span.first_bar or 1, span.last_bar or parts.numbered_bars(self.score)
            self._take(passages.resting(self.score, name, bars), f"silenced the {name} {span.when}")

    def _each(self, kind: type[_Kind]) -> Iterator[_Kind]:
        return (check for check in self.missed if isinstance(check, kind))

    def _take(self, edited: Score, change: str) -> None:
        if edited != self.score:
            self.score = edited
            self.changes.append(change)

    def _absent(self) -> list[str]:
        """The instruments that are wanted, that can be played, and that no voice has yet."""
        wanted = (check.name for check in self._each(Instrument) if check.present and check.name != "vocals")
        return [
            name
            for name in wanted
            if instruments.lookup(name) and not any(_may_be(each, name) for each in self.score.voices)
        ]


def _may_be(voice: Voice, name: str) -> bool:
    """A stand-in may be meant as the instrument. A voice that names none is not."""
    plays = parts.plays(voice, name)
    return bool(plays) or (plays is None and (voice.percussion or voice.program is not None))


def _form(score: Score, missed: Sequence[Check], asked: Controls) -> Controls | None:
    """What a repair is to give. A length of time is met with bars before the tempo, which nobody asked to change."""
    kinds = {check.kind for check in missed}
    wanted = {"tempo", "duration", "length"} if kinds & {"tempo", "duration", "length"} else set()
    if kinds & MELODY_RULES:
        wanted |= {*MELODY_RULES, "key"}
    controls = Controls.of(asked.checks, wanted)
    if controls.duration and not (controls.length or controls.structure):
        bars = bars_lasting(score, controls.duration, controls.tempo if "tempo" in kinds else None)
        exact = {"duration": None} if is_exact(controls.duration) else {}
        controls = controls.model_copy(update={"length": bars} | exact)
    if "tempo" in kinds:  # A repair would bend it to fit the time.
        controls = controls.model_copy(update={"duration": None})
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
