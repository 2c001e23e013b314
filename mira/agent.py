"""mira from Python. The command line is a thin layer over this."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from mira.backends import BACKENDS
from mira.core.backend import Backend, BackendInfo
from mira.core.errors import InputError
from mira.core.formats import AudioFormat
from mira.core.options import DeliveryOptions, Options, Strategy
from mira.core.planner import Brief, Planner
from mira.core.registry import prepare
from mira.core.rubric import Rubric
from mira.core.settings import Settings
from mira.core.verifier import Verifier
from mira.jobs import operations
from mira.jobs.rank import RankReport, best_first, find_files, judge_file
from mira.jobs.reports import FileReport
from mira.jobs.spec import RunSpec
from mira.jobs.verify import verify_file
from mira.planning import PLANNERS
from mira.planning.rubric_file import RubricLike
from mira.planning.rubrics import reading_warnings
from mira.run.assembly import assemble
from mira.run.departures import departures
from mira.run.events import Parts
from mira.run.loop import Loop
from mira.run.open_run import OnEvent, new_run_id
from mira.run.result import Result, RunFailed
from mira.verifiers.choosing import panel_of
from mira.verifiers.inspection import KINDS
from mira.verifiers.panel import Panel


class Agent:
    """Refines requests with one backend, planner and set of verifiers. Keep it to reuse what they have loaded.

    Each part is a name, or an object that fits its protocol. What is left out comes from the `MIRA_*` variables and
    `mira.toml`, and failing those is the `composer` backend, the `rules` planner and the measuring verifiers.

    Args:
        verifiers: Every judge, in order. This replaces the usual ones.
        listener: An audio model to add to the usual judges, or several joined by commas.
        budget: The most takes that a run may generate, up to 200.
        strategy: "tree" revises prompts, "best-of-n" tries consecutive seeds, and "direct" makes one take.
        tools: Add what a request implies to what it states.
        memory: Let each branch remember what its revisions did.
        paper: Use the MIRA paper's search, without mira's additions. The prompts and look-up tools are mira's own,
            and the models are those that you choose.
        options: Further options for every run, named as the flags of `mira run` are, such as `edits=False`.
    """

    def __init__(
        self,
        backend: Backend | str | None = None,
        *,
        planner: Planner | str | None = None,
        verifiers: Sequence[Verifier | str] | None = None,
        listener: str | None = None,
        budget: int | None = None,
        strategy: Strategy = "tree",
        tools: bool = True,
        memory: bool = True,
        paper: bool = False,
        **options: Any,
    ) -> None:
        _refuse_unknown(options, Options.model_fields.keys() - {"seed", "format"})
        if verifiers is not None and listener is not None:
            raise InputError("Give either verifiers or a listener. A listener's name may stand among the verifiers.")
        self._settings = Settings.load()
        self._fields: dict[str, Any] = dict(
            options, listener=listener, budget=budget, strategy=strategy, tools=tools, memory=memory, paper=paper
        )
        self._defaults = self._spec("")
        self._backend = None if backend is None else BACKENDS.create(backend)
        self._planner = None if planner is None else PLANNERS.create(planner)
        self._panel = None if verifiers is None else panel_of(verifiers)

    def refine(
        self,
        request: str,
        *,
        seed: int = 0,
        duration: float | None = None,
        instrumental: bool = False,
        lyrics: str | None = None,
        reference: str | PathLike[str] | None = None,
        theme: str | PathLike[str] | None = None,
        rubric: RubricLike | None = None,
        taste: str | None = None,
        format: AudioFormat = "wav",
        out: str | PathLike[str] | None = None,
        on_event: OnEvent | None = None,
        **options: Any,
    ) -> Result:
        """Search for the take that best meets `request`.

        Args:
            duration: The length in seconds.
            lyrics: The words to sing, which stay the same in every take.
            reference: A recording that the music should be like. The run keeps a copy.
            theme: A score, or a run's folder, whose tune the piece is to be built on.
            rubric: A rubric, or the path of one, to use in place of reading the request.
            taste: The name of a learnt taste, which settles what the request leaves open.
            format: The format of the delivered audio.
            out: The run's folder, which must be new or empty. By default a new one under `runs`.
            on_event: Called with each line of the journal once it is on disk, one at a time, from any thread.
            options: Any of the agent's options, such as `budget`, for this run alone.

        Raises:
            InputError: the request or an argument cannot be used. Nothing was spent or written.
            RunFailed: no usable take came out.
        """
        _refuse_unknown(options, Options.model_fields)
        spec = self._spec(
            request,
            seed=seed,
            duration=duration,
            instrumental=instrumental,
            lyrics=lyrics,
            reference=reference,
            theme=theme,
            rubric=rubric,
            taste=taste,
            format=format,
            **options,
        )
        return self._run(spec, self._loop(spec.parts), out, on_event)

    def edit(
        self,
        file: str | PathLike[str],
        request: str = "",
        *,
        rubric: RubricLike | None = None,
        format: AudioFormat = "wav",
        out: str | PathLike[str] | None = None,
        on_event: OnEvent | None = None,
        **options: Any,
    ) -> Result:
        """Fit a recording or a score to `request`, in a run whose first take it is. The file is never changed.

        Nothing is generated, unless this agent was given a backend that can edit. The result's warnings say why any
        wish was not met. The other arguments are those of `refine`.

        Raises:
            InputError: the file, the request or an argument cannot be used. Nothing was written.
        """
        _refuse_unknown(options, Options.model_fields)
        if not request.strip() and rubric is None:
            raise InputError('Say what the file should become, such as "30 seconds, -16 LUFS", or give a rubric.')
        spec = self._spec(request, source=Path(file).expanduser(), rubric=rubric, format=format, **options)
        loop = assemble(spec.parts, self._backend, None, self._panel.verifiers if self._panel else None)
        return self._run(spec, loop, out, on_event)

    def resume(
        self,
        run: str | PathLike[str],
        *,
        more: int = 0,
        note: str | None = None,
        from_take: str | None = None,
        on_event: OnEvent | None = None,
        **form: Any,
    ) -> Result:
        """Finish an interrupted run, or take a finished one further. No finished take is generated again.

        The run keeps its own strategy and options, and its parts unless this agent was given some.

        Args:
            more: Takes to add to the budget.
            note: Wishes to add, which overrule earlier ones.
            from_take: The id of the take to go on from. By default the best.
            form: Another `format`, `bits`, `rate`, `loudness`, `stems` or `cuts`, which costs nothing.
        """
        _refuse_unknown(form, DeliveryOptions.model_fields)
        folder, form = Path(run).expanduser(), {name: value for name, value in form.items() if value is not None}
        return _usable(
            operations.resume_now(folder, self._loop, on_event, more=more, note=note, start=from_take, form=form)
        )

    def rubric(
        self,
        request: str,
        *,
        duration: float | None = None,
        instrumental: bool = False,
        lyrics: str | None = None,
        reference: str | PathLike[str] | None = None,
        theme: str | PathLike[str] | None = None,
    ) -> Rubric:
        """How a request is understood. This generates nothing."""
        spec = self._spec(
            request, duration=duration, instrumental=instrumental, lyrics=lyrics, reference=reference, theme=theme
        )
        operations.check_inputs(spec.brief)
        return self._read(spec.brief, "audio")

    def verify(
        self,
        file: str | PathLike[str],
        request: str | None = None,
        *,
        rubric: RubricLike | None = None,
        lyrics: str | None = None,
        repair: bool = False,
        out: str | PathLike[str] | None = None,
    ) -> FileReport:
        """Judge an ABC, MusicXML, MIDI or audio file against a request or a rubric. A tunebook's tunes are all judged.

        Args:
            repair: If a score fails an item, save a copy with the smallest edit that meets it.
            out: The ABC file for that copy. By default a new one beside `file`.
        """
        read, panel = self._judges(request, rubric, lyrics, recorded=KINDS.get(Path(file).suffix.lower()) == "audio")
        report = verify_file(
            Path(file), read, panel, repair=repair, out=None if out is None else Path(out).expanduser()
        )
        warnings = (*reading_warnings(request or ""), *departures(self._defaults.options.preset, panel))
        return report.model_copy(update={"warnings": (*warnings, *report.warnings)})

    def rank(
        self,
        paths: Iterable[str | PathLike[str]] | str | PathLike[str],
        request: str | None = None,
        *,
        rubric: RubricLike | None = None,
        lyrics: str | None = None,
        on_file: Callable[[Path, int, int], object] | None = None,
    ) -> RankReport:
        """Judge files, or the music in folders, and put the best first. A file that cannot be judged fails alone.

        Args:
            on_file: Called before each file is judged, with its path, its number and the number of files.
        """
        named = [paths] if isinstance(paths, str | PathLike) else paths
        files = find_files(Path(path).expanduser() for path in named)
        kinds = {KINDS.get(file.suffix.lower(), "audio") for file in files}
        read, panel = self._judges(request, rubric, lyrics, recorded="audio" in kinds)
        warnings = (
            *reading_warnings(request or ""),
            *departures(self._defaults.options.preset, panel),
            *panel.warnings(read.items, kinds & {"audio"}),
        )
        prepare("load", *panel.verifiers)
        judged = []
        for number, file in enumerate(files, 1):
            if on_file:
                on_file(file, number, len(files))
            judged.append(judge_file(file, read, panel))
        return RankReport(rubric=read, files=best_first(judged, read, self._defaults.options.preset), warnings=warnings)

    def _run(self, spec: RunSpec, loop: Loop, out: str | PathLike[str] | None, on_event: OnEvent | None) -> Result:
        name = new_run_id()
        folder = (self._settings.runs / name if out is None else Path(out)).expanduser()
        return _usable(operations.run_now(spec, loop, folder, name, self._settings, on_event))

    def _judges(
        self, request: str | None, rubric: RubricLike | None, lyrics: str | None, *, recorded: bool
    ) -> tuple[Rubric, Panel]:
        """What to judge a user's file by, and with."""
        if (request is None) == (rubric is None):
            raise InputError("Say what the music should be, with either a request or a rubric.")
        read = self._read(self._spec(request or "", rubric=rubric, lyrics=lyrics).brief, "audio" if recorded else "abc")
        panel = self._panel or panel_of(self._defaults.parts.verifiers)
        prepare("check", *panel.verifiers)
        return read, panel

    def _read(self, brief: Brief, kind: str) -> Rubric:
        """The rubric for a file of this kind, with no backend's limits in the way."""
        planner = self._planner or PLANNERS.create(self._defaults.parts.planner)
        prepare("check", planner)
        return planner.plan(
            brief, BackendInfo(name="any", outputs=frozenset({kind}), controls=frozenset({"tune"}), sings=True)
        ).rubric

    def _loop(self, otherwise: Parts, *, check: bool = True) -> Loop:
        return assemble(
            otherwise, self._backend, self._planner, self._panel.verifiers if self._panel else None, check=check
        )

    def _spec(self, request: str, **fields: Any) -> RunSpec:
        return RunSpec.of(self._settings, request=request, **self._fields | fields)


def _refuse_unknown(keywords: Iterable[str], known: Iterable[str]) -> None:
    if unknown := set(keywords).difference(known):
        raise TypeError(f"Unexpected keyword arguments: {', '.join(sorted(unknown))}.")


def _usable(result: Result) -> Result:
    if result.best is None:
        raise RunFailed(result)
    return result
