"""Finding a backend, planner or listener by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Generic, TypeVar

from mira.core.errors import ConfigError

Part = TypeVar("Part")


@dataclass(frozen=True)
class Registry(Generic[Part]):
    """mira's own parts of one role, and those that other packages add under the entry point group `mira.<role>s`.

    Each is a class or function that takes no arguments, named as "module:attribute" and imported on first use.
    """

    role: str
    built_in: Mapping[str, str]

    @property
    def _entries(self) -> dict[str, EntryPoint]:
        group = f"mira.{self.role}s"
        entries = {name: EntryPoint(name, target, group) for name, target in self.built_in.items()}
        return entries | {entry.name: entry for entry in entry_points(group=group) if entry.name not in entries}

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def factory(self, name: str) -> Any:
        entries = self._entries
        if name not in entries:
            raise ConfigError(f"No {self.role} is called {name!r}. Choose from: {', '.join(entries)}.")
        try:
            return entries[name].load()
        except (ImportError, AttributeError) as error:
            raise ConfigError(f"The {self.role} {name!r} is installed but does not load: {error}.") from error

    def create(self, choice: Part | str) -> Part:
        """The part of that name, or `choice` itself if it is a part already."""
        part: Part = self.factory(choice)() if isinstance(choice, str) else choice
        return part
