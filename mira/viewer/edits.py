"""What became of edits, in the words that the page and the terminal share."""

from mira.core.take import Take
from mira.core.tree import Tree
from mira.search.ranking import Ranking, harmed


def is_imported(take: Take) -> bool:
    """Whether it is the user's own recording."""
    return take.operation.kind == "import"


def why_rejected(tree: Tree, ranking: Ranking, edit: Take) -> str | None:
    """Why an edit does not replace its source. None if it does, if it is still to be judged, or if it is no edit."""
    if not (edit.is_edit and edit.parent):
        return None
    if edit.error:
        return edit.error
    if edit.operation.is_separation:
        return None
    if len(edit.verdicts) < len(tree.plan.rubric.items) or (ranking.stands(edit) and ranking.usable(edit)):
        return None
    if not ranking.usable(edit):
        return f"ruled out: {next(verdict.evidence for verdict in edit.verdicts.values() if verdict.fatal)}"
    lost = harmed(tree.takes[edit.parent].verdicts, edit.verdicts)
    harms = [f'"{item.text}" ({edit.verdicts[item.id].evidence})' for item in tree.plan.rubric.items if item.id in lost]
    return f"harmed {' and '.join(harms)}" if harms else "gained nothing"
