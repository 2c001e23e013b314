"""Writing a prompt that says everything stated, in the backend's style and within its limit."""

import re
from collections.abc import Iterable, Sequence

from mira.core.backend import BackendInfo
from mira.core.checks import Instrument
from mira.core.errors import InputError
from mira.core.rubric import Item, Rubric

_FILLER = re.compile(
    r"\b(?:a|an|the|with|that|which|is|are|be|should|must|very|its|their|as|of|to|for|by|featuring|using|overall)\s+"
)
_NEGATION = re.compile(r"(?:no|not|non|never|without|avoid\w*)", re.IGNORECASE)


def fits(prompt: str, backend: BackendInfo) -> bool:
    return backend.max_prompt_characters is None or len(prompt) <= backend.max_prompt_characters


def first_prompt(request: str, rubric: Rubric, backend: BackendInfo, extra: Sequence[str]) -> str:
    """The request word for word where the backend can take it, then as much of `extra` as fits."""
    if backend.prompt_style == "sentences" and fits(request, backend):
        return extend(request, extra, backend)
    return from_items(rubric, backend, extra=extra)


def extend(prompt: str, phrases: Iterable[str], backend: BackendInfo) -> str:
    """Add each phrase that is new and fits."""
    joint = ", " if backend.prompt_style == "tags" else ". "
    for phrase in phrases:
        text = phrase if backend.prompt_style == "tags" else phrase[:1].upper() + phrase[1:]
        longer = prompt.rstrip(" .,") + joint + text
        if phrase.casefold() not in prompt.casefold() and fits(longer, backend):
            prompt = longer
    return prompt


def from_items(rubric: Rubric, backend: BackendInfo, *, lead: Sequence[str] = (), extra: Sequence[str] = ()) -> str:
    """`lead`, then every stated item as a short phrase, then as much of `extra` as fits.

    Past the backend's limit, items are shortened and never dropped. One that travels as a control is left to that.
    """
    stated = [item for item in rubric.items if item.source == "stated"]
    texts = [item.text for item in stated if not _travels_as_control(item, backend)] or [item.text for item in stated]
    phrases = list(dict.fromkeys([*lead, *_distinct(texts)]))
    if not fits(", ".join(phrases), backend):
        phrases = _shortened(phrases, backend)
    return extend(", ".join(phrases) or "music", extra, backend)


def _travels_as_control(item: Item, backend: BackendInfo) -> bool:
    # An instrument also colours the style, so it is always said.
    return item.check is not None and item.check.kind in backend.controls and not isinstance(item.check, Instrument)


def _distinct(phrases: Sequence[str]) -> list[str]:
    """Leave out "with flute" beside "breathy flute lead"."""
    unique = list({phrase.casefold(): phrase for phrase in phrases}.values())
    wanted = [phrase.casefold() for phrase in unique if not any(map(_NEGATION.fullmatch, phrase.split()))]

    def said_elsewhere(phrase: str) -> bool:
        core = re.compile(rf"\b{re.escape(phrase.removeprefix('with ').casefold())}\b")
        return phrase.startswith("with ") and any(core.search(other) for other in wanted if other != phrase.casefold())

    return [phrase for phrase in unique if not said_elsewhere(phrase)]


def _shortened(phrases: Sequence[str], backend: BackendInfo) -> list[str]:
    """Drop filler, and then one word at a time from whichever phrase has most."""
    worded = [_FILLER.sub("", phrase).split() for phrase in phrases]
    length = len(", ".join(map(" ".join, worded)))
    assert backend.max_prompt_characters is not None
    while length > backend.max_prompt_characters:
        words = max(worded, key=lambda words: len(_spare(words)))
        if not (spare := _spare(words)):
            raise InputError(
                f"The request has {len(phrases)} wishes, more than fit the {backend.name} backend's limit of "
                f"{backend.max_prompt_characters} characters. Leave some out."
            )
        # A word that another phrase also has costs least, and after that a short one.
        others = {word.casefold() for other in worded if other is not words for word in other}
        dropped = min(spare, key=lambda place: (words[place].casefold() not in others, len(words[place])))
        length -= len(words.pop(dropped)) + 1
    return [" ".join(words) for words in worded]


def _spare(words: Sequence[str]) -> list[int]:
    """The places of words that may go. The last word is usually the noun, and a negation turns the meaning."""
    return [place for place, word in enumerate(words[:-1]) if not _NEGATION.fullmatch(word)]
