"""The editor of scores, and the changes that it makes for a note. Each change is a pure function of a score."""

from mira.edits.score.editor import ScoreEditor

__all__ = ["ScoreEditor"]
