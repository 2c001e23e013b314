"""From a job to a model's tune, held to a grammar, and on to its MIDI and audio."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mira._support.chat.client import Message
from mira.backends.abc_llm.conversation import on_theme, opening, revision
from mira.backends.abc_llm.grammar import grammar_for
from mira.backends.abc_llm.in_process import InProcess
from mira.backends.abc_llm.models import Model, Served
from mira.backends.abc_llm.salvage import salvage
from mira.core.backend import BackendInfo, Job
from mira.core.checks import MAX_SECONDS
from mira.core.checks.playing import PLAYING_KINDS
from mira.core.controls import CONTROL_KINDS
from mira.core.errors import ConfigError, GenerationFailed, InputError
from mira.core.files import read_text
from mira.core.settings import Settings
from mira.score import abc, synthesiser
from mira.score.abc.extract import extract
from mira.score.abc.reader import MAX_FILE_BYTES
from mira.score.model import Score

_COMMENT_LINE = re.compile(r"^%(?!%).*\n?", re.MULTILINE)


class AbcLlm:
    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings = settings or Settings.load()
        self._name = (settings.abc_llm_model or "").strip()
        is_local = "/" in self._name or "\\" in self._name or Path(self._name).is_dir()
        self._in_process = is_local and not settings.abc_llm_url
        self.info = BackendInfo(
            name="abc-llm",
            summary="A chat model writes the score, on a server or in this process, with a grammar and a repair.",
            licence="the model's own, with a GPL-2 SoundFont",
            outputs=synthesiser.OUTPUTS,
            controls=CONTROL_KINDS - {"timeline", "underlay", *PLAYING_KINDS},
            controls_in_prompt=True,
            width=1 if self._in_process else settings.abc_llm_width,
            max_seconds=MAX_SECONDS,
            plays_score=True,
            repairable=settings.abc_llm_repair,
            caveat=synthesiser.caveat(
                "The model writes a score, which is played on General MIDI instruments. It cannot sing."
            ),
        )

    @cached_property
    def _model(self) -> Model:
        if not self._name:
            raise ConfigError(
                "The abc-llm backend has no model. Set MIRA_ABC_LLM_MODEL to a hub id or a folder, "
                "or to a server's model along with MIRA_ABC_LLM_URL."
            )
        return InProcess(self._name, self._settings) if self._in_process else Served(self._name, self._settings)

    def check(self) -> None:
        self._model.check()

    def load(self) -> None:
        self._model.load()

    def generate(self, job: Job) -> Mapping[str, Path]:
        """The tune with the notes that the model wrote. In a run, repair is the score editor's job."""
        from mira.score.playback import record

        text, score, cuts = self._draft(job)
        if cuts:
            job.warn(f"The tune with seed {job.seed} was not all ABC. The foot of its file says how it was read.")
            text = abc.write(score) + "".join(f"% {cut}\n" for cut in cuts)
        files = _save(text, job)
        return {**files, **record(score, job, self._settings.soundfont)}

    def write_score(self, job: Job) -> Mapping[str, Path]:
        """The ABC file alone, for benchmarks. They run no editor, so the repair is done here."""
        text, score, cuts = self._draft(job)
        return _save(_repaired(text, score, cuts, job) if self._settings.abc_llm_repair else text, job)

    def _draft(self, job: Job) -> tuple[str, Score, Sequence[str]]:
        """The model's ABC, its score, and a line for each edit that it took to read it."""
        grammar = self._grammar(job)
        reply = self._model.reply(_messages(job), grammar, job)
        if (text := extract(reply)) is None:
            raise GenerationFailed(f"The reply holds no ABC tune. It begins {' '.join(reply.split())[:80]!r}.")
        with _failing_the_take():
            # A grammar leaves the spaces to chance, and in ABC they are the beams.
            text = abc.write(abc.read(text)) if grammar else text
            score, cuts = salvage(text) if self._settings.abc_llm_repair else (abc.read(text), [])
        if self._settings.abc_llm_repair and not any(note.pitches for bar in score.melody.bars for note in bar.notes):
            raise GenerationFailed("The model's tune has no melody, only rests.")
        return text, score, cuts

    def _grammar(self, job: Job) -> str | None:
        if not self._settings.abc_llm_grammar:
            return None
        obstacle = self._model.grammar_obstacle()
        if not obstacle and (grammar := grammar_for(job.controls)):
            return grammar
        job.warn(f"The model writes freely, since {obstacle or 'no grammar holds these checks together'}.")
        return None


def _messages(job: Job) -> Sequence[Message]:
    if (parent := job.parent_files.get("abc")) is None:
        return opening(on_theme(job.prompt, job.controls.tune.abc) if job.controls.tune else job.prompt)
    tune = _COMMENT_LINE.sub("", read_text(parent, max_bytes=MAX_FILE_BYTES, errors="replace"))
    return revision(job.prompt, tune, job.feedback)


def _repaired(text: str, score: Score, cuts: Sequence[str], job: Job) -> str:
    from mira.score.repair import repair

    with _failing_the_take():
        repaired = repair(score, job.controls)
    repaired = replace(repaired, changes=(*cuts, *repaired.changes))
    if not repaired.changes:
        return repaired.to_abc(text)
    job.warn(f"In the take with seed {job.seed}, repair {repaired.summary}. The foot of its ABC file lists each edit.")
    return repaired.to_abc()


def _save(text: str, job: Job) -> dict[str, Path]:
    with _failing_the_take():
        abc.read(text)
    path = job.folder / "take.abc"
    path.write_bytes(text.encode(errors="replace"))
    return {"abc": path}


@contextmanager
def _failing_the_take() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise GenerationFailed(f"The model's tune cannot be used. {error}") from error
