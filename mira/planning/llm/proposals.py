"""The items that a model proposes, and what becomes of each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, ValidatorFunctionWrapHandler, field_validator
from pydantic_core import PydanticUseDefault

from mira.core.checks import Check, Duration, Instrument, ItemType, Lyrics, Meter, Sound, Tempo
from mira.core.rubric import Item, Source
from mira.lexicon import instruments
from mira.planning.contradictions import contradictions
from mira.planning.llm.words import checks_of, figures, folded, is_within, mentions, numbers_in, reading_of, stems
from mira.planning.parser.translating import in_english
from mira.planning.shortening import NEGATION

MAX_ITEM_CHARACTERS = 200
MAX_WISHES_IN_ITEM = 2
"""The rules read two in "warm, airy pads". More than that is a list, which no one verdict can judge."""

_CHECK: TypeAdapter[Check] = TypeAdapter(Check)


class Proposal(BaseModel):
    # Limits are for servers that enforce a schema. Elsewhere one long item must not cost the whole list.
    text: str = Field(json_schema_extra={"maxLength": 100})
    quote: str = Field(default="", json_schema_extra={"maxLength": 100})
    source: Literal["stated", "implied"] = "stated"
    type: ItemType = "other"
    priority: Literal["normal", "low", "violation_only"] = "normal"
    check: dict[str, Any] | None = None

    @field_validator("quote", "source", "type", "priority", "check", mode="wrap")
    @classmethod
    def _or_default(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError:
            raise PydanticUseDefault from None


@dataclass(frozen=True)
class Accepted:
    """What a proposal adds to the rubric, which is nothing if the rules had it already."""

    items: tuple[Item, ...] = ()
    covers: frozenset[str] = frozenset()
    """Stems of the request's words that it stands for."""
    negative: bool = False


class ProposalValidator:
    """Takes proposals one by one, and holds each to the request and to every check before it."""

    def __init__(self, request: str, kept: Sequence[Item], names: Iterable[str], evidence: str) -> None:
        self._request, self._numbers = folded(request), numbers_in(request)
        # The rules word their wishes in English, and a model's items have to stand for those.
        self._stems = stems(request) | stems(in_english(request).text)
        self._names, self._evidence = tuple(names), stems(evidence)
        self._checks = checks_of(kept)

    def accept(self, proposal: Proposal) -> Accepted:
        text = " ".join(proposal.text.split())
        read = _as_one_item(text)
        if read is None or not self._has_source(proposal):
            return Accepted()
        heard, proposed = checks_of(read), _valid(proposal.check)
        if contradictions([*self._checks, *heard]) or (proposed and contradictions([*self._checks, proposed])):
            return Accepted()
        covers = self._words_behind(proposal) if figures(text) <= self._numbers else set()
        source: Source = "stated" if covers else "implied"
        if source == "implied" and mentions(text, self._names):
            return Accepted()

        negative = proposal.type == "negative" or any(item.type == "negative" for item in read)
        if negative and not heard and not NEGATION.search(text):
            text = f"no {text}"  # An item's words also go into prompts, where its type is not seen.
        # Revisions take "violation_only" for a ban, and would stop asking for the item.
        priority = "normal" if proposal.priority == "violation_only" and not negative else proposal.priority
        wish = Item(text=text, source=source, type="negative" if negative else proposal.type, priority=priority)
        check = _supported_by_text(proposed, text, heard)
        items = []
        if check and not self._has(check):
            self._checks.append(check)
            stated = covers and check in heard and _quantities(check) <= self._numbers
            fields = {"text": str(check), "check": check, "source": "stated" if stated else "implied"}
            items.append(wish.model_copy(update=fields))
        # A check cannot judge the "breathy" of "breathy flute", so such words stay as an item of their own.
        if len(heard) < len(read) or not all(map(self._has, heard)):
            items.insert(0, wish)
        return Accepted(tuple(items), frozenset(covers), negative)

    def _has_source(self, proposal: Proposal) -> bool:
        """What a model knows or invents reaches the rubric through the evidence gate, or not at all."""
        own, quote = stems(proposal.text), folded(proposal.quote)
        requested = bool(quote and quote in self._request) or bool(own and is_within(own, self._stems))
        return bool(own & self._evidence) or (proposal.source == "stated" and requested)

    def _words_behind(self, proposal: Proposal) -> set[str]:
        """The request's own words for an item. One in another language is known by its quote."""
        if proposal.source != "stated":
            return set()
        own, quote = stems(proposal.text), folded(proposal.quote)
        # Quoting the whole request for one small item shows nothing.
        if quote and quote in self._request and len(quote) <= 2 * len(proposal.text) + 10:
            return (own & self._stems) | stems(quote) or {quote}
        return own & self._stems if is_within(own, self._stems) else set()

    def _has(self, check: Check) -> bool:
        if not isinstance(check, Instrument):
            return any(known.kind == check.kind for known in self._checks)
        played = [known.name for known in self._checks if isinstance(known, Instrument) and known.present]
        return check in self._checks or (check.present and any(instruments.covers(check.name, name) for name in played))


def _as_one_item(text: str) -> list[Item] | None:
    """What the rules read in a proposal's words. None unless they are one short, plain phrase."""
    if len(text) > MAX_ITEM_CHARACTERS or not any(map(str.isalnum, text)) or re.search(r"</?\w+>|[{}]", text):
        return None
    read = reading_of(text)
    return read if read is not None and sum(not item.check for item in read) <= MAX_WISHES_IN_ITEM else None


def _valid(fields: dict[str, Any] | None) -> Check | None:
    try:
        check = _CHECK.validate_python(fields)
    except ValidationError:
        return None
    return None if isinstance(check, Sound | Lyrics) else check


def _supported_by_text(proposed: Check | None, text: str, heard: Sequence[Check]) -> Check | None:
    """A check has to say what its item says. "No drums until the chorus" is no ban on drums."""
    if proposed is None:
        return None
    for check in heard:
        if check.kind == proposed.kind and not contradictions([check, proposed]):
            return proposed if proposed in heard else check
    return None if heard or figures(text) or isinstance(proposed, Instrument) else proposed


def _quantities(check: Check) -> set[float]:
    """The numbers that a request must have given, for a check to count as stated."""
    match check:
        case Tempo(bpm=middle, tolerance=slack) | Duration(seconds=middle, tolerance=slack):
            return {middle - slack, middle + slack} - {0} if slack else {middle}
        case Meter():
            return figures(check.signature)
    fields = check.model_dump()
    return {abs(fields[name]) for name in ("bars", "semitones", "lufs") if name in fields}
