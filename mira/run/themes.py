"""A run as the theme of another."""

from pathlib import Path

from mira.core.errors import InputError
from mira.run.snapshot import snapshot
from mira.run.state import RunState


def theme_file(path: Path) -> Path:
    """The file itself, or for a run's folder the score of its best take.

    Raises:
        InputError: the folder holds no run, or the run has no score.
    """
    if not path.is_dir():
        return path
    best = snapshot(RunState.load(path)).best
    if score := best and next((best.files[role] for role in ("abc", "musicxml", "midi") if role in best.files), None):
        return score
    raise InputError(f"The run in {path} has no score to take a theme from. Name a run that has one, or a score file.")
