"""Tables of items and verdicts."""

import os
from collections.abc import Mapping
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from mira.cli.terminal import out, plain
from mira.core.rubric import Item, Rubric
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.runs.result import Result


def table(*headings: str) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    return grid


def show_result(result: Result) -> None:
    best, first = result.best, result.takes[0]
    assert best is not None
    out.print()
    columns = {f"First ({first.id})": first.verdicts, f"Best ({best.id})": best.verdicts}
    show_verdicts(result.rubric, columns | ({"Delivered": result.delivery.verdicts} if result.delivery else {}))
    if result.delivery:
        out.print(plain(f"The delivered audio is {best.id}, {'; '.join(result.delivery.edits)}."))
    spent = result.spent
    tokens = f"{spent.prompt_tokens:,} tokens in and {spent.completion_tokens:,} out"
    planning = f", {count(spent.planner_calls, 'planner call')} ({tokens}) and {count(spent.tool_calls, 'tool call')}"
    out.print(f"Spent {len(result.takes)} of {count(result.budget, 'take')}{planning if spent.planner_calls else ''}.")
    if result.status == "passed" and len(result.takes) < result.budget:
        out.print(f"Nothing is left to repair. For other takes, resume with --from {best.id} or --note.", style="dim")
    parts = result.parts
    out.print(plain(f"Backend {parts.backend}, planner {parts.planner}, verifiers {', '.join(parts.verifiers)}."))
    out.print()
    for kind, path in result.files.items():
        out.print(Text.assemble((f"{kind:<9}", "dim"), plain(_near(path))), soft_wrap=True)


def show_verdicts(rubric: Rubric, columns: Mapping[str, Mapping[str, Verdict]]) -> None:
    """One row an item and one column a set of verdicts. The evidence and the count are those of the last."""
    *_, last = columns.values()
    grid = table("Item", *columns, "Evidence")
    for column in grid.columns[1:-1]:
        column.no_wrap = True
    for item in sorted(rubric.items, key=lambda item: last[item.id].passed is None):
        evidence = plain(last[item.id].evidence, "dim" if last[item.id].passed is None else "")
        grid.add_row(label(item), *(_mark(verdicts.get(item.id)) for verdicts in columns.values()), evidence)
    out.print(grid)
    outcomes = [verdict.passed for verdict in last.values()]
    unchecked = outcomes.count(None)
    out.print(f"\nMet {outcomes.count(True)} of {len(outcomes) - unchecked} checked items; {unchecked} unchecked.")


def label(item: Item) -> Text:
    return Text.assemble(plain(item.text), ("" if item.source == "stated" else f" [{item.source}]", "dim"))


def _mark(verdict: Verdict | None) -> Text:
    if verdict is None:
        return Text("no take", "dim")
    if verdict.score is None:
        return Text("unchecked", "dim")
    word, colour = ("pass", "green") if verdict.passed else ("FAIL", "red")
    return Text(word if verdict.exact else f"{word} {verdict.score:.2f}", colour)


def _near(path: Path) -> Path | str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path
