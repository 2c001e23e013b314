"""Putting a rubric together: what is stated, what that implies, and what a later note changes."""

import re
from collections.abc import Sequence

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Duration, Instrument
from mira.core.errors import Contradiction, InputError
from mira.core.planner import Brief
from mira.core.rubric import MAX_REQUEST_CHARACTERS, Item, Rubric
from mira.core.span import Span
from mira.planning.contradictions import clashes_in_words, contradictions
from mira.planning.craft import craft_items
from mira.planning.energy import with_energy_checks
from mira.planning.faults import with_fault_checks
from mira.planning.fitting import wants_singing
from mira.planning.implied import implied_items
from mira.planning.material import left_open, with_material
from mira.planning.parser import read_request, unused_words
from mira.planning.parser.lyrics import lyric_items, split_lyrics
from mira.planning.parser.translating import in_english
from mira.planning.players import for_players
from mira.planning.pulse import with_pulse

_INSTRUMENTAL = re.compile(r"\binstrumental\b", re.IGNORECASE)


def rubric_for(brief: Brief, backend: BackendInfo) -> Rubric:
    """The rubric that the rules read from a brief, or the brief's own, with what the flags add.

    Raises:
        InputError: there is nothing to make, or the wishes contradict each other.
    """
    description = in_english(split_lyrics(brief.request)[0]).text
    items = list(brief.rubric.items) if brief.rubric else _stated(brief.request, description, backend)
    items += [item for item in _flagged(brief, items) if all(item.check != other.whole_check for other in items)]
    items = with_material(items, brief, backend)
    refuse_contradictions([item for item in items if item.source == "stated"])
    if brief.rubric:
        return Rubric.checked(items=items)
    implied = left_open(implied_items(description, items), items) if brief.tools else []
    craft = craft_items(items) if "audio" in backend.outputs and brief.preset.craft_items else []
    return Rubric.checked(items=[*items, *implied, *craft])


def ignored_checks(brief: Brief) -> list[str]:
    """A warning if the request states checks that the brief's own rubric, which replaces it, does not have."""
    if brief.rubric is None or not brief.request.strip():
        return []
    given = {(item.check, item.span) for item in brief.rubric.items}
    read = read_request(in_english(brief.request).text)
    stated = [item for item in read if item.check and (item.check, item.span) not in given]
    left_out = ", ".join(item.text if item.span else str(item.check) for item in stated)
    return [f"The rubric replaces the request's own wishes, and does not have: {left_out}."] if left_out else []


def reading_warnings(text: str) -> list[str]:
    """What the user should know about how a request or a note was read, and which of its words went unused."""
    if not text.strip():
        return []
    english = in_english(text)
    warnings = list(english.warnings)
    items = read_request(english.text)
    is_sung = any(item.whole_check == Instrument(name="vocals") for item in items)
    if is_sung and _INSTRUMENTAL.search(english.text) and not any(_INSTRUMENTAL.search(item.text) for item in items):
        warnings.append('Beside a singer, "instrumental" is taken to mean the backing. For no singing, name no singer.')
    if unused := ", ".join(f'"{words}"' for words in unused_words(english.text)):
        warnings.append(f"These words became no wish: {unused}. Say more, if they matter.")
    return warnings


def read_wishes(text: str, what: str) -> list[Item]:
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise InputError(f"The {what} has {len(text):,} characters, and the limit is {MAX_REQUEST_CHARACTERS:,}.")
    if not any(character.isalnum() for character in text):
        raise InputError(f'The {what} is empty. Say what you want to hear, such as "a calm piano waltz".')
    return with_fault_checks(with_energy_checks(read_request(in_english(text).text))) or [Item(text=text)]


def _stated(request: str, description: str, backend: BackendInfo) -> list[Item]:
    """`description` is the request in English, without its lyrics."""
    return for_players(description, with_pulse(description, read_wishes(request, "request")), backend)


def _flagged(brief: Brief, read: Sequence[Item]) -> list[Item]:
    items = []
    if brief.duration:
        duration = Duration(seconds=brief.duration)
        items.append(Item(text=str(duration), type="structure", check=duration))
    # A wordless choir is at home in an instrumental, and a ban on vocals would rule it out.
    choral = any(item.check == Instrument(name="choir") for item in read)
    if brief.instrumental and (not choral or brief.lyrics or wants_singing(Rubric.checked(items=read))):
        items.append(Item(text="no vocals", type="negative", check=Instrument(name="vocals", present=False)))
    if brief.lyrics and not brief.rubric and split_lyrics(brief.request)[1] not in (None, brief.lyrics):
        raise InputError("The request holds lyrics, and --lyrics gives others. Leave out one of the two.")
    return items + lyric_items(brief.lyrics)


def refuse_contradictions(items: Sequence[Item]) -> None:
    """Checks on the same span have to agree, and an instrument that is banned throughout is banned in every span."""
    by_span: dict[Span | None, list[Check]] = {}
    for item in items:
        if item.check:
            by_span.setdefault(item.span, []).append(item.check)
    bans = [check for check in by_span.get(None, []) if isinstance(check, Instrument) and not check.present]
    found = (clash for checks in by_span.values() for clash in contradictions([*checks, *bans]))
    if clashes := list(dict.fromkeys([*found, *clashes_in_words(items)])):
        raise Contradiction(f"The request contradicts itself: {'; '.join(clashes[:5])}.")
