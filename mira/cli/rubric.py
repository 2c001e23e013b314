"""`mira rubric`."""

from mira.cli import options
from mira.cli.terminal import AsJson, out, plain, print_json, warn


def rubric(
    request: options.Request,
    planner: options.PlannerName = None,
    no_tools: options.NoTools = False,
    paper: options.Paper = False,
    duration: options.Duration = None,
    instrumental: options.Instrumental = False,
    lyrics: options.LyricsFile = None,
    reference: options.ReferenceFile = None,
    theme: options.ThemeFile = None,
    as_json: AsJson = False,
) -> None:
    """Show how a request is understood. This spends nothing."""
    from mira.agent import Agent
    from mira.cli.report import table
    from mira.planning.rubrics import reading_warnings

    agent = Agent(planner=planner, tools=not no_tools, paper=paper)
    read = agent.rubric(
        request,
        duration=duration,
        instrumental=instrumental,
        lyrics=options.read_lyrics(lyrics),
        reference=reference,
        theme=theme,
    )
    for warning in reading_warnings(request):
        warn(warning)
    if as_json:
        print_json(read.model_dump(mode="json"))
        return
    grid = table("Id", "Item", "Source", "Check")
    for item in read.items:
        grid.add_row(item.id, plain(item.text), item.source, item.check.kind if item.check else plain("none", "dim"))
    out.print(grid)
