"""The tools. A method's docstring is what the client's model reads about it."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio
from anyio import from_thread, to_thread
from mcp.types import CallToolResult

from mira.agent import Agent
from mira.core.options import DeliveryOptions
from mira.jobs.attendance import observe
from mira.mcp import replies
from mira.mcp.arguments import ContinueRun, EditFile, MakeMusic, OneRun, RankFiles, ShowRubric, VerifyFile
from mira.mcp.runs import Runs, Work
from mira.planning.rubrics import reading_warnings

POLL_S = 0.05


@dataclass(frozen=True)
class Call:
    """One call of a tool."""

    runs: Runs
    deadline: float
    """When a run that is not finished is answered for by its id, on anyio's clock."""
    report_progress: Callable[[float, float | None, str | None], Coroutine[None, None, None]]

    async def make_music(self, asked: MakeMusic) -> CallToolResult:
        """Make music for a request. Takes are generated, judged wish by wish and mended, and the best is delivered."""
        return await self._follow_own(await to_thread.run_sync(partial(self.runs.start, **dict(asked))))

    async def continue_run(self, asked: ContinueRun) -> CallToolResult:
        """Change a run's music by a note, add to its budget, deliver it in another form, or finish it after a stop.

        Fields of delivery that are left out stay as they were.
        """
        form = asked.model_dump(include=set(DeliveryOptions.model_fields), exclude_unset=True)
        note = (asked.note or "").strip() or None
        extend = partial(self.runs.extend, asked.run, more=asked.more, note=note, start=asked.from_take, form=form)
        await to_thread.run_sync(extend)
        return await self._follow_own(asked.run)

    async def edit_file(self, asked: EditFile) -> CallToolResult:
        """Fit the user's own recording or score to a request, in a new run."""
        start = partial(self.runs.start, source=asked.file, **asked.model_dump(exclude={"file"}))
        return await self._follow_own(await to_thread.run_sync(start))

    async def get_result(self, asked: OneRun) -> CallToolResult:
        """Fetch a run's result and files. If the run is under way, this waits for it a while."""
        return await self._follow(asked.run)

    async def cancel_run(self, asked: OneRun) -> CallToolResult:
        """Stop a run once the takes under way are safe. continue_run can take it up again."""
        await to_thread.run_sync(self.runs.cancel, asked.run)
        return await self._follow(asked.run)

    async def show_rubric(self, asked: ShowRubric) -> CallToolResult:
        """Show how a request is understood, as a list of items. This generates nothing."""
        rubric = await to_thread.run_sync(lambda: Agent().rubric(**dict(asked)))
        warnings = list(reading_warnings(asked.request))
        return replies.reply({"rubric": rubric.model_dump(mode="json"), "warnings": warnings})

    async def verify_file(self, asked: VerifyFile) -> CallToolResult:
        """Judge a recording or a score against a request, with the evidence for each wish."""
        return replies.of_file(await to_thread.run_sync(lambda: Agent().verify(**dict(asked))))

    async def rank_files(self, asked: RankFiles) -> CallToolResult:
        """Judge several files against one request, and put the best first."""

        def on_file(file: Path, number: int, total: int) -> None:
            from_thread.check_cancelled()
            from_thread.run(self.report_progress, number - 1, total, f"Judging {file.name}")

        return replies.of_ranking(
            await to_thread.run_sync(
                lambda: Agent().rank(asked.files, asked.request, lyrics=asked.lyrics, on_file=on_file)
            )
        )

    async def _follow_own(self, name: str) -> CallToolResult:
        """A client that takes back the call that set a run going wants nothing more spent on it."""
        try:
            return await self._follow(name)
        except anyio.get_cancelled_exc_class():
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(self.runs.cancel, name)
            raise

    async def _follow(self, name: str) -> CallToolResult:
        folder, work = self.runs.folder(name), self.runs.work(name)
        if work and not work.future.done():
            with anyio.move_on_at(self.deadline):
                await self._report_until_done(name, work)
        is_ours = bool(work and not work.future.done())
        _, result = await to_thread.run_sync(observe, folder)
        if result.interrupted and work and not (is_ours or work.future.cancelled()):
            work.future.result()  # What kept the worker from writing an end, such as a full disk.
        return replies.of_run(result, interrupted=result.interrupted and not is_ours)

    async def _report_until_done(self, name: str, work: Work) -> None:
        """Every line names the run, so that a client which gives up the call can still find it."""
        await self.report_progress(0, None, f"Run {name}: under way")
        seen, done = 0, False
        while not done:
            await anyio.sleep(POLL_S)
            done = work.future.done()
            for event in work.events[seen:]:
                seen += 1
                if line := replies.news(event):
                    await self.report_progress(seen, None, f"Run {name}: {line}")
