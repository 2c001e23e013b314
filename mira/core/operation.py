"""Operations: how a take comes to be."""

from pydantic import Field, JsonValue

from mira.core.record import Record

IMPORT = "import"
"""The kind of a take that is the user's own file."""
SEPARATIONS = frozenset({"extract", "separate"})
"""The kinds that make one stem of a take, or all of them."""


class Operation(Record):
    """A generation, or an edit of the take's parent."""

    kind: str = "generate"
    editor: str | None = None
    """The editor that proposed it and carries it out. None unless it is an edit."""
    targets: tuple[str, ...] = ()
    """Ids of the items that it is to mend. One that passes already is to be made exact."""
    settings: dict[str, JsonValue] = {}
    """Whatever the editor needs to carry it out."""
    prompt: str | None = Field(default=None, exclude=True)
    """What the generator is to be told, if not what it was told for the source. It is stored as the take's prompt."""
    last_resort: bool = False
    """It is tried only when the search has nothing else left."""
    noted: bool = Field(default=False, exclude_if=lambda noted: not noted)
    """A note asked for this very change, so it is kept if it does anything for a target, whatever else it harms."""
    changes: tuple[str, ...] = ()
    """What it did, in a musician's words, once it is done."""
    joins_s: tuple[float, ...] = ()
    """The moments in the new take at which pieces were joined."""

    @property
    def is_separation(self) -> bool:
        """Its take is no rival of its source, whose mix it leaves as it is."""
        return self.kind in SEPARATIONS

    def repeats(self, other: "Operation") -> bool:
        return (self.editor, self.kind, self.settings) == (other.editor, other.kind, other.settings)
