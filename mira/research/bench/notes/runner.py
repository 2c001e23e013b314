"""Running the chains."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import median

from mira.agent import Agent
from mira.backends.composer import Composer
from mira.core.backend import Job
from mira.core.errors import InputError
from mira.core.record import Record
from mira.research.bench.notes.cases import NEWCOMERS, REQUESTS, TONICS, WORDINGS, half
from mira.research.bench.notes.marking import Note, is_obeyed, keeps_rest, keeps_tune
from mira.research.bench.notes.reader import Piece
from mira.score.abc import read_file
from mira.score.playback import played_midi

NOTES_IN_A_CHAIN = 3


class Outcome(Record):
    """What became of one note."""

    request: str
    seed: int
    notes: tuple[str, ...]
    """The chain up to and including it."""
    kind: str
    obeyed: bool
    tune_kept: bool | None
    rest_kept: bool
    cost: int
    time_ratio: float | None
    """The time that its edit took over the time that composing the piece took."""


class _SilentComposer:
    """The composer's takes without their audio, which is most of their cost."""

    info = Composer.info.model_copy(update={"outputs": frozenset({"abc", "midi"})})

    def generate(self, job: Job) -> Mapping[str, Path]:
        files = {**Composer().write_score(job), "midi": job.folder / "take.mid"}
        files["midi"].write_bytes(played_midi(read_file(files["abc"])))
        return files


def run_chain(seed: int, *, held_out: bool, audio: bool) -> Iterator[Outcome]:
    """A run with a budget of one take, and then each note as `mira resume` gives it."""
    requests, rng = half(REQUESTS, held_out=held_out), Random(f"{seed} {held_out}")
    request = requests[seed % len(requests)]
    agent = Agent(Composer() if audio else _SilentComposer(), planner="rules", verifiers=["notation"], budget=1)
    with tempfile.TemporaryDirectory(prefix="mira-") as folder:
        result = agent.refine(request, seed=seed, out=Path(folder, "run"))
        composing_s, history, said = result.spent.generating_s, [Piece.read(result.files["midi"])], list[str]()
        for _ in range(NOTES_IN_A_CHAIN):
            before, earlier = history[-1], result
            note = _draw(before, rng, can_undo=len(history) > 1, held_out=held_out)
            said.append(note.text)
            try:
                result = agent.resume(result.run, note=note.text)
            except InputError:  # A refusal counts as a note that was not obeyed.
                result = earlier
            after = Piece.read(result.files["midi"])
            if note.kind == "undo":
                obeyed = tune_kept = rest_kept = after == history[-2]
            else:
                obeyed, rest_kept = is_obeyed(note, before, after), keeps_rest(note, before, after)
            if result is not earlier:
                history = history[:-1] if note.kind == "undo" else [*history, after]
            editing_s = result.spent.generating_s - earlier.spent.generating_s
            yield Outcome(
                request=request,
                seed=seed,
                notes=tuple(said),
                kind=note.kind,
                obeyed=obeyed,
                tune_kept=tune_kept if note.kind == "undo" else keeps_tune(note, before, after),
                rest_kept=rest_kept,
                cost=sum(take.cost for take in result.takes[len(earlier.takes) :]),
                time_ratio=editing_s / composing_s if editing_s and composing_s else None,
            )


def _draw(piece: Piece, rng: Random, *, can_undo: bool, held_out: bool) -> Note:
    """A note that makes sense for this piece."""
    lead, is_minor = piece.tracks[0], piece.key.endswith("m")
    others = sorted({track.name for track in piece.tracks} - {lead.name})
    busy = [bar for bar in range(1, piece.bars + 1) if sum(piece.bar_of(onset) == bar for onset, _ in lead.line) > 2]
    possible = {"undo": can_undo, "bar": bool(busy), "shorter": piece.bars > 4} | dict.fromkeys(
        ("remove", "down", "up"), bool(others)
    )
    kind = rng.choice([kind for kind in WORDINGS if possible.get(kind, True)])
    new = rng.choice(
        [name for name, program in NEWCOMERS.items() if all(each.program != program for each in piece.tracks)]
    )
    old, bar = rng.choice(others or [""]), rng.choice(busy or [1])
    bpm = round(piece.bpm) + rng.choice([-1, 1]) * rng.randint(3, 20)
    tonic = rng.choice([name for name in TONICS if name != piece.key[0]])
    own, other = ("minor", "major") if is_minor else ("major", "minor")
    text = rng.choice(half(WORDINGS[kind], held_out=held_out)).format(
        new=new, old=old, lead=lead.name, bpm=bpm, bar=bar, key=f"{tonic} {own}", mode=other
    )
    return Note(kind, text, new, old, bpm, tonic, bar)


def summary(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    tunes = [each.tune_kept for each in outcomes if each.tune_kept is not None]
    ratios = [each.time_ratio for each in outcomes if each.time_ratio]
    return {
        "notes": len(outcomes),
        "obeyed": sum(each.obeyed for each in outcomes),
        "notes that leave the tune alone": len(tunes),
        "tune kept": sum(tunes),
        "all else kept": sum(each.rest_kept for each in outcomes),
        "generations spent": sum(each.cost for each in outcomes),
        "median time of an edit over composing": round(median(ratios), 2) if ratios else None,
    }
