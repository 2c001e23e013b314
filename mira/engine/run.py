"""An open run: its journal and its state, kept in step."""

import threading
from collections.abc import Callable

from mira.runs.events import Event, Warned
from mira.runs.journal import Journal
from mira.runs.state import RunState

OnEvent = Callable[[Event], object]


class Run:
    """State changes only through `record`, after the change is on disk."""

    def __init__(self, journal: Journal, state: RunState, on_event: OnEvent | None) -> None:
        self.state = state
        self._journal = journal
        self._on_event = on_event
        self._turn = threading.Lock()

    def record(self, event: Event) -> None:
        """Any thread may call this. Events reach `on_event` one at a time, in the journal's order."""
        with self._turn:
            self._journal.append(event)
            self.state.apply(event)
            if self._on_event:
                self._on_event(event)

    def warn(self, message: str) -> None:
        """Tell the user, once a run."""
        if message and message not in self.state.warnings:
            self.record(Warned(message=message))
