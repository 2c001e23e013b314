"""Evidence cards: what tools found out about a request."""

from pydantic import Field

from mira.core.record import Record


class Card(Record):
    tool: str
    query: str
    claim: str
    support: str
    """What in the tool's answer bears the claim out."""
    confidence: float = Field(ge=0, le=1)
    risk: str = ""
    rejected: str | None = None
    """Why the evidence gate turned it away. None if it was admitted."""
