"""Where the parts in use fall short of the MIRA paper's."""

from mira.core.preset import Preset
from mira.core.verifier import info_of
from mira.verifiers import USUAL
from mira.verifiers.panel import Panel


def departures(preset: Preset, panel: Panel, planner: str | None = None) -> list[str]:
    """Warnings for a user who asked for the paper's search, and would take the result for its method's."""
    if preset.needs_no_models:
        return []
    messages = []
    if planner == "rules":
        messages.append(
            "The paper has a chat model write the rubric and the prompts, and here the rules planner does. "
            "Set MIRA_PLANNER_MODEL and use --planner llm to come closer."
        )
    if all(verifier.name in USUAL or info_of(verifier).narrow for verifier in panel.verifiers):
        messages.append(
            "The paper has Music Flamingo judge every item, and here only what can be measured is judged. "
            "Use --listener flamingo or --listener server to come closer."
        )
    return messages
