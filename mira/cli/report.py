"""A run's result in the terminal, and tables of items and verdicts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from rich import box
from rich.table import Table
from rich.text import Text

from mira.cli.terminal import out, plain
from mira.core.rubric import Item, Rubric, Source
from mira.core.take import Take, total_cost
from mira.core.tree import Tree
from mira.core.verdict import Verdict, belief, fatal_verdict
from mira.core.wishes import Wishes
from mira.core.wording import count
from mira.run.result import Result
from mira.run.state import RunState
from mira.search.ranking import Ranking, shortfalls
from mira.viewer.edits import is_imported, why_rejected

MAX_LOSERS = 12
MAX_REASONS = 2


def table(*headings: str) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    return grid


def show_result(result: Result) -> None:
    best, tree = result.best, RunState.load(result.run).tree
    assert best is not None
    out.print()
    show_verdicts(result.rubric, _columns(result, best))
    for missing in result.undelivered:
        out.print(plain(f"Not delivered: {missing}.", "bold"), soft_wrap=True)
    _show_edits(result, best, tree.origin(best))
    _show_losers(result, best, tree)
    out.print()
    _show_spending(result, best)
    out.print()
    _show_files(result)


def show_verdicts(rubric: Rubric, columns: Mapping[str, Mapping[str, Verdict]]) -> None:
    """One row an item and one column a set of verdicts. The evidence and the counts are those of the last.

    Craft items that pass throughout are only counted.
    """
    *_, last = columns.values()
    grid = table("Item", *columns, "Evidence")
    for column in grid.columns[1:-1]:
        column.no_wrap = True
    sources = get_args(Source)
    for item in sorted(rubric.items, key=lambda item: (sources.index(item.source), last[item.id].passed is None)):
        marks = (verdicts.get(item.id) for verdicts in columns.values())
        if item.source != "craft" or any(verdict and not verdict.passed for verdict in marks):
            evidence = plain(last[item.id].evidence, "dim" if last[item.id].passed is None else "")
            grid.add_row(label(item), *(_mark(verdicts.get(item.id)) for verdicts in columns.values()), evidence)
    out.print(grid)
    out.print(f"\n{Wishes.of(rubric, last)}", style="bold")
    if craft := [last[item.id].passed for item in rubric.items if item.source == "craft"]:
        out.print(f"The sound passes {craft.count(True)} of {count(len(craft), 'craft check')}.")


def why_behind(rubric: Rubric, verdicts: Mapping[str, Verdict], best: Mapping[str, Verdict]) -> str:
    """What a take was found to lack that the best has."""
    if fatal := fatal_verdict(verdicts):
        return f"ruled out: {fatal.evidence}"
    reasons = []
    for item in shortfalls(rubric, verdicts, best)[:MAX_REASONS]:
        own, other = verdicts[item.id], best[item.id]
        if own.passed is False:
            how = "further from" if other.passed is False else "misses"
        else:
            how = "not checked for" if belief(own) is None else "less evidence of"
        reasons.append(f'{how} "{item.text}" ({own.evidence})')
    return "; ".join(reasons) or "no better on any item"


def _columns(result: Result, best: Take) -> dict[str, Mapping[str, Verdict]]:
    """The first take, the best and the delivered file, without a column that would only repeat its neighbour."""

    def marks(verdicts: Mapping[str, Verdict]) -> list[Text]:
        return [_mark(verdicts.get(item.id)) for item in result.rubric.items]

    def heading(take: Take, role: str) -> str:
        return "Your recording" if is_imported(take) else f"{role} ({take.id})"

    first = result.takes[0]
    delivered = (result.delivery or best).verdicts
    columns: dict[str, Mapping[str, Verdict]] = {}
    if marks(first.verdicts) != marks(best.verdicts):
        columns[heading(first, "First")] = first.verdicts
    name = heading(best, "Edited" if is_imported(first) and best.is_edit else "Best")
    if marks(delivered) == marks(best.verdicts):
        return columns | {name: delivered}
    return columns | {name: best.verdicts, "Delivered": delivered}


def _show_edits(result: Result, best: Take, origin: Take) -> None:
    if not result.delivery:
        return
    out.print()
    if best.is_edit:
        out.print(f"{best.id} is {_name(origin)}, mended:", style="bold")
    else:
        out.print(f"For delivery, {_name(best)} was changed:", style="bold")
    for edit in result.delivery.edits:
        out.print(plain(f"  - {edit}"), soft_wrap=True)
    if is_imported(origin):
        out.print("Your own file is unchanged.")
    elif raw := origin.files.get("audio") or next(iter(origin.files.values()), None):
        out.print(plain(f"The raw take is kept: {_near(raw)}"), soft_wrap=True)


def _show_losers(result: Result, best: Take, tree: Tree) -> None:
    """The winner's rival edits, and every other generation at its best. What the winner was made from did not lose."""
    ranking = Ranking(tree, result.options.preset)
    sources = [best]
    while sources[-1].is_edit and sources[-1].parent:
        sources.append(tree.takes[sources[-1].parent])
    # Takes from before a note that settled the piece were never in the running.
    rows, since = [], tree.stages[-1].first_take
    for take in (take for take in result.takes if not take.operation.is_separation):
        if take in sources or (take.is_edit and tree.origin(take) != sources[-1]) or take.number < since:
            continue
        shown = take if take.is_edit else ranking.mended(take) or take
        name = (
            f"{shown.id}, an edit of {_name(tree.takes[shown.parent])}" if shown.is_edit and shown.parent else shown.id
        )
        reason = why_rejected(tree, ranking, shown) or shown.error
        reason = reason or why_behind(result.rubric, shown.verdicts, best.verdicts)
        if shown.is_raw and (edits := tree.edits_of(shown)) and (rejected := why_rejected(tree, ranking, edits[0])):
            reason += f". Its edit {edits[0].id} was not kept: {rejected}"
        rows.append((name, plain(reason)))
    if not rows:
        return
    grid = table("Take", f"Why it lost to {_name(best)}")
    for row in rows[:MAX_LOSERS]:
        grid.add_row(*row)
    out.print()
    out.print(grid)
    if len(rows) > MAX_LOSERS:
        out.print(f"`mira view` shows the other {len(rows) - MAX_LOSERS}.", style="dim")


def _show_spending(result: Result, best: Take) -> None:
    spent, parts, cost = result.spent, result.parts, total_cost(result.takes)
    free = sum(not take.is_raw for take in result.takes)
    imported, verifiers = is_imported(result.takes[0]), ", ".join(parts.verifiers)
    if imported and not cost:
        out.print(plain(f"Tried {count(free or 'no', 'edit')}. Verifiers {verifiers}."))
    else:
        paid = total_cost(take for take in result.takes if take.is_edit)
        on_edits = f" ({paid} on editing a take)" if paid else ""
        for_free = f", and tried {count(free, 'free edit')}" if free else ""
        out.print(f"Spent {cost} of {count(result.budget, 'generation')}{on_edits}{for_free}.")
        out.print(plain(f"Backend {parts.backend}, planner {parts.planner}, verifiers {verifiers}."))
    if spent.planner_calls:
        tokens = f"{spent.prompt_tokens:,} tokens in and {spent.completion_tokens:,} out"
        out.print(
            f"Made {count(spent.planner_calls, 'planner call')} ({tokens}) and {count(spent.tool_calls, 'tool call')}."
        )
    if cost < result.budget and not (imported or result.error) and result.options.strategy == "tree":
        advice = f"To change it, resume with --note. For other takes, with --from {best.id}."
        out.print(f"Nothing that mira can judge is left for another take to repair. {advice}", style="dim")


def _show_files(result: Result) -> None:
    files = list(result.files.items())
    for further in result.deliveries[1:]:
        files += [
            (further.name if role == "audio" else f"{further.name} {role}", path)
            for role, path in further.files.items()
        ]
    width = max((len(role) for role, _ in files), default=0)
    for role, path in files:
        out.print(Text.assemble(plain(f"{role:<{width}}  ", "dim"), plain(_near(path))), soft_wrap=True)


def _name(take: Take) -> str:
    return "your recording" if is_imported(take) else take.id


def label(item: Item) -> Text:
    return Text.assemble(plain(item.text), ("" if item.source == "stated" else f" [{item.source}]", "dim"))


def _mark(verdict: Verdict | None) -> Text:
    if verdict is None:
        return Text("no take", "dim")
    if verdict.score is None:
        return Text("unchecked" if verdict.hint is None else f"hint {verdict.hint:.2f}", "dim")
    word, colour = ("pass", "green") if verdict.passed else ("FAIL", "red")
    return Text(word if verdict.exact else f"{word} {verdict.score:.2f}", colour)


def _near(path: Path) -> Path | str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path
