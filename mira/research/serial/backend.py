"""The harness as a backend: `serial` with the built-in proposer, and `serial-llm` with a chat model."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from mira._support.chat.client import Chat
from mira.core.backend import BackendInfo, Job
from mira.core.checks import MAX_SECONDS
from mira.core.context import RunContext
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed, InputError
from mira.core.rubric import Rubric
from mira.core.settings import Settings
from mira.prompts import Prompts
from mira.research.serial import harness, rows
from mira.research.serial.blueprint import Blueprint, draw_blueprint
from mira.research.serial.notation import to_score
from mira.research.serial.parser import read_brief
from mira.research.serial.proposer import ModelProposer, name
from mira.research.serial.rubric import items_for
from mira.research.serial.trace import Trace, trace_of
from mira.research.serial.verifier import SerialVerifier
from mira.score import abc, synthesiser

_RING_OUT_S = 1.5


class Serial:
    """It reads all from the prompt, and puts its files through the release gate, whoever judges them later."""

    info = BackendInfo(
        name="serial",
        summary="Writes twelve-tone counterpoint by backtracking, for `mira serial`. Needs no key, GPU or download.",
        licence="MIT, with a GPL-2 SoundFont",
        outputs=synthesiser.OUTPUTS | {"trace", "matrix"},
        caveat=synthesiser.caveat(""),
        max_seconds=MAX_SECONDS,
    )

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings.load()

    def generate(self, job: Job) -> Mapping[str, Path]:
        blueprint, files = self.write_notes(job)
        trace = Trace.read(files["trace"])
        files |= {"abc": job.folder / "take.abc", "matrix": job.folder / "take.txt"}
        files["abc"].write_bytes(abc.write(to_score(blueprint, trace)).encode())
        files["matrix"].write_bytes(rows.matrix(blueprint.row).encode())
        _gate(blueprint, files)
        _warn_out_of_range(job, blueprint, trace)
        return {"audio": self._record(blueprint, files["midi"]), **files} if synthesiser.IS_INSTALLED else files

    def write_notes(self, job: Job) -> tuple[Blueprint, dict[str, Path]]:
        """Compose, and write the MIDI file and the trace."""
        from mira.score.midi import to_midi

        try:
            blueprint = draw_blueprint(read_brief(job.prompt), job.seed)
        except InputError as error:
            raise GenerationFailed(str(error)) from error
        trace = trace_of(
            blueprint, harness.write(blueprint, self._proposer(job), between=lambda: _raise_if_stopped(job))
        )
        files = {"midi": job.folder / "take.mid", "trace": job.folder / "take.json"}
        files["midi"].write_bytes(to_midi(to_score(blueprint, trace)))
        files["trace"].write_bytes(trace.model_dump_json(indent=1).encode())
        return blueprint, files

    def _proposer(self, job: Job) -> harness.Proposer | None:
        return None

    def _record(self, blueprint: Blueprint, midi: Path) -> Path:
        from mira import audio
        from mira.score import synth

        grid = blueprint.layout.grid
        seconds = 60 * grid.bars * float(grid.meter.quarters / grid.meter.beat) / blueprint.layout.bpm
        try:
            clip = synth.render(
                midi.read_bytes(), seconds=seconds, tail_s=_RING_OUT_S, soundfont=self._settings.soundfont
            )
        except ConfigError as error:
            raise BackendUnavailable(str(error)) from error
        audio.write(audio.normalise(clip, None), path := midi.with_suffix(".wav"))
        return path


class SerialLlm(Serial):
    """The planner's model proposes. Its replies are journalled, so a resumed take pays for none twice."""

    info = Serial.info.model_copy(
        update={
            "name": "serial-llm",
            "summary": "Writes twelve-tone counterpoint from a chat model's verified proposals, for `mira serial`.",
        }
    )

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._chat = Chat.from_settings(self._settings)
        self._prompts = Prompts(self._settings.prompts)

    def for_run(self, context: RunContext) -> Self:
        bound = copy.copy(self)
        bound._chat = self._chat.at(context)
        return bound

    def _proposer(self, job: Job) -> harness.Proposer:
        return ModelProposer(
            self._chat, self._prompts, job.prompt, seed=job.seed, between=lambda: _raise_if_stopped(job)
        )


def _raise_if_stopped(job: Job) -> None:
    if job.stopping.is_set():
        raise BackendUnavailable("The run was stopped.")


def _gate(blueprint: Blueprint, files: Mapping[str, Path]) -> None:
    verifier = SerialVerifier()
    rubric = Rubric(items=tuple(items_for(blueprint.spec, bars=blueprint.layout.grid.bars)))
    verdicts = verifier.judge(files, [item for item in rubric.items if verifier.covers(item, files)])
    if refusals := [verdict.evidence for verdict in verdicts.values() if verdict.fatal]:
        raise GenerationFailed(f"The piece was {refusals[0]}.")


def _warn_out_of_range(job: Job, blueprint: Blueprint, trace: Trace) -> None:
    for player, line in zip(blueprint.players, trace.lines(), strict=True):
        if any(note.midi not in player.compass for note in line):
            low, high = name(player.compass.start), name(player.compass[-1])
            job.warn(f"{player.name} goes outside its easy range, {low} to {high}, to keep the voices apart.")
