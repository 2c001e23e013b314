"""Writing a prompt that says everything stated, in the backend's style and within its limit."""

import sys
from collections.abc import Iterable, Sequence

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Instrument, Lyrics, Tune
from mira.core.checks.delivery import DeliveryCheck
from mira.core.checks.relative import Relative
from mira.core.errors import InputError
from mira.core.rubric import Item, Rubric
from mira.lexicon import instruments
from mira.planning.parser.lyrics import split_lyrics
from mira.planning.parser.translating import in_english
from mira.planning.shortening import NEGATION, shortened
from mira.planning.timed import phrase_for, without_repeats


def fits(prompt: str, backend: BackendInfo) -> bool:
    return backend.max_prompt_characters is None or len(prompt) <= backend.max_prompt_characters


def first_prompt(request: str, rubric: Rubric, backend: BackendInfo, extra: Sequence[str]) -> str:
    """The request word for word where the backend can take it, then as much of `extra` as fits."""
    request = split_lyrics(request)[0]
    if backend.english_only:
        request = in_english(request).text
    if request.strip() and backend.prompt_style == "sentences" and fits(request, backend):
        return extend(request, extra, backend)
    return from_items(rubric, backend, extra=[*own_words(request, backend), *extra])


def own_words(text: str, backend: BackendInfo) -> list[str]:
    """A text that the rubric has only in translation, for a backend that may understand more of it than mira does."""
    text = " ".join(split_lyrics(text)[0].split())
    return [text] if not backend.english_only and in_english(text).text != text else []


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
    said = [item for item in _not_described(without_repeats(stated)) if not travels_as_control(item, backend)] or stated
    for opening in (lead, ()):
        phrases = list(dict.fromkeys([*opening, *map(phrase_for, said)]))
        if (fitted := shortened(phrases, backend.max_prompt_characters or sys.maxsize)) is not None:
            return extend(", ".join(fitted) or "music", extra, backend)
    raise InputError(
        f"The request has {len(said)} wishes, more than fit the {backend.name} backend's limit of "
        f"{backend.max_prompt_characters} characters. Leave some out."
    )


def travels_as_control(item: Item, backend: BackendInfo) -> bool:
    """Whether the backend learns of an item without the prompt, or could make nothing of its words."""
    if isinstance(item.check, Lyrics | DeliveryCheck | Relative | Tune):
        return True
    if backend.controls_in_prompt or item.span:
        return False
    # An instrument also colours the style, so it is always said.
    return item.check is not None and item.check.kind in backend.controls and not isinstance(item.check, Instrument)


def _not_described(items: Sequence[Item]) -> list[Item]:
    """Leave out a bare "with flute" beside "breathy flute lead"."""
    described = [
        mention.entry.name
        for item in items
        if item.check is None and not NEGATION.search(item.text)
        for mention in instruments.find(item.text)
    ]

    def is_described(check: Check | None) -> bool:
        wanted = isinstance(check, Instrument) and check.present and check.name
        return bool(wanted) and wanted in described

    return [item for item in items if not is_described(item.whole_check)]
