"""The course of a piece in its score."""

from collections.abc import Callable, Mapping
from typing import Any

from mira.core.verdict import Verdict
from mira.score.model import Score

JUDGES: Mapping[str, Callable[[Score, Any], Verdict]] = {}
