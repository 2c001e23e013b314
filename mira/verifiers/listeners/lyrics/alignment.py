"""Which lines appear in a transcript, in order and allowing for mishearing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mira.verifiers.listeners.lyrics.text import letters

MAX_ERROR_PERCENT = 35
"""A line is found if fewer of its letters than this must be changed, added or dropped."""
_EDIT_COST = 100

Row = NDArray[np.int64]


def found_lines(lines: Sequence[str], transcript: str) -> set[int]:
    """The indices of the lines in the best alignment.

    Each line takes a stretch of the transcript after that of the line before, or is skipped. Taking one earns its
    allowance of errors less the errors made. Text between lines is free, so ad-libs and extra repeats do no harm.
    """
    heard = np.array([ord(each) for each in letters(transcript)], dtype=np.int64)
    costs = np.zeros(len(heard) + 1, dtype=np.int64)  # Of the lines so far, within each prefix of the transcript.
    starts_by_line = []
    for line in map(letters, lines):
        with_line, starts = _append(line, heard, costs)
        starts_by_line.append(np.where(with_line < costs, starts, -1).astype(np.int32))
        costs = np.minimum(costs, with_line)
    found, end = set(), len(heard)
    for index in reversed(range(len(lines))):
        if (start := int(starts_by_line[index][end])) >= 0:
            found.add(index)
            end = start
    return found


def _append(line: str, heard: Row, costs: Row) -> tuple[Row, Row]:
    """For each prefix of `heard`, the least cost with `line` found last, and where that line starts.

    This is edit distance with free ends, a row at a time. A cell holds cost * width + start, so that a minimum
    carries its start along and no table is kept.
    """
    width = len(costs)
    places, edit = np.arange(width), _EDIT_COST * width
    insertions = places * edit
    row = costs * width + places
    for letter in line:
        step = row + edit
        step[1:] = np.minimum(step[1:], row[:-1] + edit * (heard != ord(letter)))
        row = np.minimum.accumulate(step - insertions) + insertions
    row = np.minimum.accumulate(row)
    return row // width - MAX_ERROR_PERCENT * len(line), row % width
