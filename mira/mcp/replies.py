"""What a client is told. A model reads it, so it is the result document cut down to what helps the next step."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mcp.types import CallToolResult, ResourceLink, TextContent

from mira.core.rubric import Rubric
from mira.core.take import total_cost
from mira.core.verdict import Verdict
from mira.jobs.rank import RankReport
from mira.jobs.reports import FileReport
from mira.run.events import Event, Failed, Judged, Planned, Proposed, Warned
from mira.run.result import Result
from mira.viewer.files import media_type


def reply(document: dict[str, Any], files: Iterable[Path] = (), *, is_error: bool = False) -> CallToolResult:
    """The document goes as text too, for clients that read no structured content."""
    text = TextContent(type="text", text=json.dumps(document, ensure_ascii=False))
    links = [
        ResourceLink(type="resource_link", uri=path.as_uri(), name=path.name, mime_type=media_type(path))
        for path in files
    ]
    return CallToolResult(content=[text, *links], structured_content=document, is_error=is_error)


def refusal(message: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=message)], is_error=True)


def of_run(result: Result, *, interrupted: bool) -> CallToolResult:
    judged = result.delivery or result.best
    document = {
        "run": result.run.name,
        "folder": str(result.run),
        "status": result.status,
        "error": result.error,
        "next": _next_step(result, interrupted=interrupted),
        "wishes": result.wishes.model_dump(),
        "undelivered": list(result.undelivered),
        "warnings": list(result.warnings),
        "verdicts": _verdicts(result.rubric, judged.verdicts if judged else {}),
        "edits": list(result.delivery.edits) if result.delivery else [],
        "best": result.best.id if result.best else None,
        "takes": {take.id: take.score for take in result.takes},
        "budget": result.budget,
        "spent": total_cost(result.takes),
        "deliveries": {each.name: {role: str(path) for role, path in each.files.items()} for each in result.deliveries},
    }
    files = (path for each in result.deliveries for path in each.files.values())
    return reply(document, files, is_error=result.status == "failed")


def of_file(report: FileReport) -> CallToolResult:
    document = {
        "wishes": report.wishes.model_dump(),
        "warnings": list(report.warnings),
        "verdicts": _verdicts(report.rubric, report.verdicts),
    }
    tunes = [
        {"title": tune.title, "error": tune.error, "verdicts": _verdicts(report.rubric, tune.verdicts)}
        for tune in report.tunes
    ]
    return reply(document | {"tunes": tunes} if tunes else document)


def of_ranking(report: RankReport) -> CallToolResult:
    files = [
        each.model_dump(mode="json") | {"verdicts": _verdicts(report.rubric, each.verdicts)} for each in report.files
    ]
    return reply({"files": files, "warnings": list(report.warnings)}, is_error=bool(report.files[0].error))


def news(event: Event) -> str | None:
    """A line of progress, if the event is worth one."""
    match event:
        case Planned():
            return f"the rubric has {len(event.plan.rubric.items)} items"
        case Proposed():
            return f"making {', '.join(take.id for take in event.takes)}"
        case Judged() if event.verdicts:
            outcomes = [verdict.passed for verdict in event.verdicts.values()]
            return f"{event.take} judged: {outcomes.count(True)} met, {outcomes.count(False)} missed"
        case Failed():
            return f"{event.take} failed: {event.error}"
        case Warned():
            return event.message
    return None


def _verdicts(rubric: Rubric, verdicts: Mapping[str, Verdict]) -> list[dict[str, Any]]:
    return [
        {"item": item.text, "source": item.source, "passed": verdict.passed, "evidence": verdict.evidence}
        for item in rubric.items
        if (verdict := verdicts.get(item.id))
    ]


def _next_step(result: Result, *, interrupted: bool) -> str | None:
    if result.error or interrupted:
        return "The run stopped short. Call continue_run to go on from there."
    if result.status in ("queued", "running"):
        return "The run goes on. Call get_result to wait for it."
    return None
