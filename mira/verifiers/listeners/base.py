"""What every listener shares: the audio, the questions, the cache and the verdicts."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from mira.audio import Samples, read
from mira.core.checks import Instrument, Lyrics
from mira.core.context import RunContext
from mira.core.errors import InputError
from mira.core.files import digest, reading
from mira.core.rubric import Item
from mira.core.settings import Settings
from mira.core.verdict import PASS_THRESHOLD, Verdict
from mira.core.verifier import info_of
from mira.prompts import Prompts
from mira.verifiers.listeners.cache import Cache
from mira.verifiers.listeners.setting_names import SettingNames
from mira.verifiers.unchecked import is_about_the_file

MIN_SECONDS = 0.1
MAX_DESCRIBED_ITEMS = 3
MAX_DESCRIPTION_CHARACTERS = 300
_DESCRIPTION_TOKENS = 64

ANSWERS = {
    answer: tuple(space + word for word in (answer, answer.title(), answer.upper()) for space in ("", " "))
    for answer in ("yes", "no")
}
"""The spellings that count as each answer."""

_scores: Cache[float] = Cache(8192)
_replies: Cache[str] = Cache(512)


class Listener(ABC):
    """A verifier that is an audio model. A subclass gives `info`, `model` and `score`, and `talk` if it can.

    Creating one is cheap, and loads nothing.
    """

    name: str
    rate = 16_000
    """The samples a second that the model hears."""
    no_answer = "the listener answered neither yes nor no"
    """The evidence for an item that `score` leaves unchecked."""

    def __init__(self, settings: Settings | None = None, names: SettingNames | None = None) -> None:
        self.settings = settings or Settings.load()
        self.names = names or SettingNames()
        self.prompts = Prompts(self.settings.prompts)

    @property
    @abstractmethod
    def model(self) -> Hashable:
        """What tells this model from others. Cached answers are shared between listeners that agree on it."""

    @abstractmethod
    def score(self, samples: Samples, items: Sequence[Item]) -> Sequence[float | None]:
        """For each item, the belief from 0 to 1 that mono audio at `rate` keeps the wish. None leaves it unchecked."""

    def talk(self, samples: Samples, prompt: str, max_tokens: int) -> str | None:
        """Free text about mono audio at `rate`. None if the model cannot talk."""
        return None

    def check(self) -> None:
        """Raise `ConfigError` for whatever can be found wrong quickly, without importing torch."""
        for item in (Item(text="calm"), Item(text="no drums", type="negative")):
            self.question(item)
            self._feedback_prompt(item)

    def load(self) -> None:  # noqa: B027 - a listener may have nothing to load
        """Do the slow set-up, so that it cannot fail after a take is paid for."""

    def for_run(self, context: RunContext) -> Self:
        if not context.wants_feedback:
            return self
        bound = copy.copy(self)
        bound.settings = self.settings.model_copy(update={"listener_feedback": True})
        return bound

    def question(self, item: Item) -> str:
        """What the model is asked. "Yes" always means that the wish was kept."""
        return self.prompts.render("listener_question", **_template_values(item))

    def evidence(self, item: Item, score: float) -> str:
        return f"the listener puts the chance that this is met at {score:.0%}"

    def covers(self, item: Item, kinds: Collection[str]) -> bool:
        return "audio" in kinds and not isinstance(item.check, Lyrics) and not is_about_the_file(item)

    def judge(self, files: Mapping[str, Path], items: Sequence[Item]) -> Mapping[str, Verdict]:
        audio = _Audio(files["audio"], self)
        scores = self._cached_scores(audio, items)
        verdicts = {item.id: Verdict.unchecked(self.no_answer) for item in items}
        scored = [(item, score) for item, score in zip(items, scores, strict=True) if score is not None]
        for rank, (item, score) in enumerate(sorted(scored, key=lambda pair: pair[1])):
            evidence = self.evidence(item, score)
            is_described = self.settings.listener_feedback and score < PASS_THRESHOLD and rank < MAX_DESCRIBED_ITEMS
            if is_described and (heard := self._describe(audio, item)):
                evidence += f"; it hears: {heard}"
            verdicts[item.id] = Verdict.estimated(score, evidence)
        return verdicts

    def say(self, path: Path, prompt: str, max_tokens: int) -> str | None:
        """What the model answers about an audio file, on one line. None if it cannot talk, or says nothing."""
        return self._cached_reply(_Audio(path, self), prompt, max_tokens)

    def _cached_scores(self, audio: "_Audio", items: Sequence[Item]) -> list[float | None]:
        keys = [(self.name, self.model, audio.digest, self.question(item), is_negative(item)) for item in items]
        scores = {key: _scores.get(key) for key in keys}
        if new := {key: item for key, item in zip(keys, items, strict=True) if scores[key] is None}:
            for key, score in zip(new, self.score(audio.samples, list(new.values())), strict=True):
                if score is not None and math.isfinite(score):
                    scores[key] = float(score)
                    _scores.put(key, float(score))
        return [scores[key] for key in keys]

    def _cached_reply(self, audio: "_Audio", prompt: str, max_tokens: int) -> str | None:
        key = (self.name, self.model, audio.digest, prompt, max_tokens)
        said = _replies.get(key) or " ".join((self.talk(audio.samples, prompt, max_tokens) or "").split())
        if said:
            _replies.put(key, said)
        return said or None

    def _describe(self, audio: "_Audio", item: Item) -> str | None:
        said = self._cached_reply(audio, self._feedback_prompt(item), _DESCRIPTION_TOKENS)
        return said and said[:MAX_DESCRIPTION_CHARACTERS]

    def _feedback_prompt(self, item: Item) -> str:
        return self.prompts.render("listener_feedback", **_template_values(item))


class _Audio:
    """A file as one listener hears it. It is decoded only if the cache lacks an answer, and then once."""

    def __init__(self, path: Path, listener: Listener) -> None:
        self._path = path
        self._listener = listener

    @cached_property
    def digest(self) -> str:
        with reading(self._path):
            return digest(self._path)

    @cached_property
    def samples(self) -> Samples:
        return hear(self._path, self._listener)


def hear(path: Path, listener: Listener) -> Samples:
    """A file in mono at the listener's rate.

    Raises:
        InputError: it is not audio, or is too short or too long for the listener.
    """
    from scipy.signal import resample_poly

    clip = read(path)
    if clip.seconds < MIN_SECONDS:
        raise InputError(f"{path} lasts {clip.seconds:.3f} seconds. A listener needs at least {MIN_SECONDS:g}.")
    if (limit_s := info_of(listener).max_seconds) and clip.seconds > limit_s:
        raise InputError(
            f"{path} lasts {clip.seconds:.1f} seconds, and the {listener.name} listener hears at most "
            f"{limit_s:g}. Trim it, or choose another listener."
        )
    mono: Samples = resample_poly(clip.frames.mean(axis=1), listener.rate, clip.rate)
    return mono


def is_negative(item: Item) -> bool:
    """Whether the item asks for something to be left out."""
    return item.type == "negative" or (isinstance(item.check, Instrument) and not item.check.present)


def _template_values(item: Item) -> dict[str, object]:
    return {"text": item.text, "type": item.type, "negative": is_negative(item)}
