"""Which earlier items a note overrules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mira.core.checks import Check, Instrument, Key
from mira.core.errors import InputError
from mira.core.rubric import Item, Rubric
from mira.lexicon import instruments, styles
from mira.planning.contradictions import contradictions
from mira.planning.craft import craft_items
from mira.planning.parser import read_request
from mira.planning.parser.findings import pattern
from mira.planning.parser.negation import NEGATION
from mira.planning.parser.wishes import wish_type
from mira.planning.pulse import with_pulse
from mira.planning.timed import overruled_in_time

# The meter is the most of a piece's character, and the bar count the least.
_DROP_ORDER = {"meter": 1, "tempo": 2, "duration": 3, "structure": 4, "length": 5}
BARE_INSTEAD = r" instead\b(?! of)"


@dataclass(frozen=True, slots=True)
class Amendment:
    rubric: Rubric
    warnings: tuple[str, ...]


def overruled_by(
    rubric: Rubric,
    new: list[Item],
    note: str,
    words: str,
    *,
    used: Sequence[Item] = (),
    fixed: Sequence[Check] = (),
    outdated: Sequence[Item] = (),
) -> Amendment:
    """`rubric` with the items that were read from a note. `words` are the note's, less its relative changes.

    Args:
        used: Further items whose ids no new one may have.
        fixed: What holds in the take and is to stay, so that an item which clashes with it and the note has to go.
        outdated: Items that go in any case.
    """
    refused = _Refused.of(new, dropped=_replaced_instruments(note, new, rubric))
    gone = [item for item in rubric.items if item in outdated or refused.covers(item) or _is_retracted(item, new)]
    new += [rest for item in gone if (rest := refused.rest_of(item))]
    gone += [item for item in overruled_in_time(rubric.items, new) if item not in gone]
    gone += _clashing([item for item in rubric.items if item not in gone], new, fixed)

    kept = [item for item in rubric.items if item not in gone]
    said = {(item.check or item.text, item.span) for item in kept if item.source == "stated"}
    new = [item for item in new if (item.check or item.text, item.span) not in said]
    kept, new = _with_pulse(words, kept, new)
    # Numbered beside all the earlier items, so that no id is used twice in a run.
    earlier = list(dict.fromkeys([*rubric.items, *used]))
    numbered = Rubric.checked(items=[*earlier, *new]).items[len(earlier) :]
    told = ", ".join(
        f'"{item.text}"' for item in gone if item.source == "stated" or (item.source == "implied" and item.check)
    )
    return Amendment(Rubric.checked(items=[*kept, *numbered]), (f"The note overrules {told}.",) if told else ())


def _with_pulse(note: str, kept: list[Item], new: list[Item]) -> tuple[list[Item], list[Item]]:
    """`kept` and `new`, with each stated tempo as steady as the note asks, or else as the earlier wishes do.

    A tempo that changes is a new item, so that no verdict on the old one stands for it.
    """
    wishes = ", ".join(item.text for item in kept if item.source == "stated")
    new = with_pulse(note, with_pulse(wishes, new))
    changed = {old: item for old, item in zip(kept, with_pulse(note, kept), strict=True) if item != old}
    renewed = [item.model_copy(update={"id": ""}) for item in changed.values()]
    return [item for item in kept if item not in changed], [*new, *renewed]


def _replaced_instruments(note: str, new: Sequence[Item], rubric: Rubric) -> list[str]:
    """What "violin instead" leaves unsaid: the first instrument in the same role, or else the first with pitches."""
    if not pattern(BARE_INSTEAD).search(note):
        return []
    arrivals = _played([item.check for item in new if item.check])
    earlier = [entry for entry in _played(rubric.checks("stated")) if entry not in arrivals]
    names = []
    for arrival in arrivals:
        alike = [entry for entry in earlier if (entry.program is None) == (arrival.program is None)]
        if alike:
            leaving = next((entry for entry in alike if entry.role == arrival.role), alike[0])
            earlier.remove(leaving)
            names.append(leaving.name)
    return names


def _played(checks: Sequence[Check]) -> list[instruments.InstrumentEntry]:
    names = (check.name for check in checks if isinstance(check, Instrument) and check.present)
    return [entry for name in names if (entry := instruments.lookup(name))]


@dataclass(frozen=True, slots=True)
class _Refused:
    """What some items rule out."""

    checks: tuple[Check, ...]
    instruments: tuple[str, ...]
    styles: tuple[styles.Style, ...]

    @classmethod
    def of(cls, items: Sequence[Item], dropped: Sequence[str] = ()) -> Self:
        items = [item for item in items if not item.span]
        bans = [item.check.name for item in items if isinstance(item.check, Instrument) and not item.check.present]
        # "Not too jazzy" asks for less of a thing, and does not rule it out.
        wishes = [
            item.text
            for item in items
            if item.type == "negative" and not item.check and not pattern(r"\b(?:too|so|as|overly)\b").search(item.text)
        ]
        return cls(
            checks=tuple(check for wish in wishes for check in _negated_checks(wish)),
            instruments=(*bans, *dropped),
            styles=tuple(m.entry for wish in wishes for m in styles.find(wish) if m.entry not in styles.wanted(wish)),
        )

    def covers(self, item: Item) -> bool:
        if item.type == "negative" or item.source == "craft":
            return False
        if item.type == "vocal" and "vocals" in self.instruments:
            return True
        if item.source == "implied" and any(_implies(style, item) for style in self.styles):
            return True
        if isinstance(item.check, Instrument):
            return self._bans(item.check.name)
        if item.check:
            any_tonic = Key(mode=item.check.mode) if isinstance(item.check, Key) else None
            return item.check in self.checks or any_tonic in self.checks
        return any(self._bans(mention.entry.name) for mention in instruments.find(item.text)) or any(
            style in self.styles for style in styles.wanted(item.text)
        )

    def rest_of(self, item: Item) -> Item | None:
        """The styles in a wish that outlive it: "no flute" leaves the jig of "flute jig"."""
        if item.check or item.source != "stated" or not self.covers(item):
            return None
        wanted = [style for style in styles.wanted(item.text) if style not in self.styles]
        text = " ".join(item.text[m.start : m.end] for m in styles.find(item.text) if m.entry in wanted)
        return Item(text=text, type=wish_type(text)) if text and not self.covers(Item(text=text)) else None

    def _bans(self, name: str) -> bool:
        return any(instruments.covers(ban, name) for ban in self.instruments)


def _negated_checks(wish: str) -> list[Check]:
    """The values in "not in D major". A narrowed ban such as "no heavy drums" leaves its instrument."""
    try:
        items = read_request(pattern(NEGATION).sub("", wish))
    except InputError:  # Nothing is left, or a value that no rubric could hold.
        return []
    return [item.check for item in items if item.check and not isinstance(item.check, Instrument)]


def _implies(style: styles.Style, item: Item) -> bool:
    return item.text.endswith(f"({style.name})") or any(trait.text == item.text for trait in style.traits)


def _is_retracted(item: Item, new: Sequence[Item]) -> bool:
    """Whether the note asks for what an earlier wish, such as "not jazz", ruled out."""
    if item.type != "negative" or item.check:
        return False
    refused = _Refused.of([item])
    return any(refused.covers(wish) for wish in new if wish.source == "stated")


def _clashing(earlier: Sequence[Item], new: Sequence[Item], fixed: Sequence[Check]) -> list[Item]:
    asked = [item.whole_check for item in new if item.whole_check]
    replaced = {check.kind for check in asked} - {"instrument", "sound"}
    excused = {item.check for item in craft_items([])} - {item.check for item in craft_items(new)}
    gone = [item for item in earlier if item.source == "craft" and item.check in excused]
    held = (
        [*asked, *fixed]
        if replaced & {"length", "duration", "tempo"} and not contradictions([*asked, *fixed])
        else list(asked)
    )
    for item in sorted(earlier, key=_drop_order):
        if item.check is None or item.span or item in gone or (item.check in asked and item.source == "stated"):
            continue
        if item.check.kind in replaced or contradictions([*held, item.check]):
            gone.append(item)
        else:
            held.append(item.check)
    return gone


def _drop_order(item: Item) -> tuple[int, bool]:
    return _DROP_ORDER.get(item.check.kind if item.check else "", 0), item.source != "stated"
