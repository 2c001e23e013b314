"""The `server` listener: an audio model behind an OpenAI-compatible API, such as vLLM's."""

import base64
import io
import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial

import numpy as np
import soundfile

from mira.audio import Samples
from mira.core.errors import BackendUnavailable, ConfigError
from mira.core.rubric import Item
from mira.core.settings import Settings
from mira.core.verdict import PASS_THRESHOLD
from mira.core.verifier import VerifierInfo
from mira.verifiers.listeners.base import ANSWERS, Listener
from mira.verifiers.listeners.server_api import Api, Completion, Models, Tokens, Unsupported
from mira.verifiers.listeners.setting_names import SettingNames

MAX_IN_FLIGHT = 16
TOP_LOGPROBS = 20
"""The most that vLLM and the OpenAI API allow by default."""
_WINDOW_SAMPLES = 30 * 16_000
_TOKENLESS_SAMPLES = 320
"""A last window no longer than this yields no audio token, and Music Flamingo raises on it."""


class ServerListener(Listener):
    name = "server"
    info = VerifierInfo(
        summary="Asks an audio model on an OpenAI-compatible server, such as vLLM, at MIRA_LISTENER_URL.",
        licence="that of the served model (Music Flamingo's is non-commercial)",
        # vLLM's default limit. As 16-bit mono this is 18.3 MiB, under its limit of 25 MiB a file.
        max_seconds=600,
        loads_model=False,
    )
    no_answer = "the server's log-probabilities do not tell yes from no"
    asks_by_token_id = True
    """Whether to try vLLM's way of asking for given tokens, before settling for the likeliest."""

    def __init__(self, settings: Settings | None = None, names: SettingNames | None = None) -> None:
        super().__init__(settings, names)
        self._api = Api(self.settings.listener_url, self.settings.listener_api_key, self.names)

    @property
    def model(self) -> Hashable:
        return self._api.url, self._served_name

    def check(self) -> None:
        super().check()
        self._api.check()

    def load(self) -> None:
        """Ask about a second of silence, to learn before any take is paid for that the server can do the job."""
        try:
            logprobs = self._top_logprobs(
                self._encode(np.zeros(self.rate, np.float32)), self.question(Item(text="calm"))
            )
        except BackendUnavailable as error:
            raise ConfigError(str(error)) from error
        if not logprobs:
            raise ConfigError(f"The server at {self.names.url} gives no log-probabilities. Use one that does, as vLLM.")

    def score(self, samples: Samples, items: Sequence[Item]) -> Sequence[float | None]:
        ask = partial(self._ask, self._encode(samples))
        first, *others = map(self.question, items)
        # The first question goes alone, so that the others find the audio in the server's prefix cache.
        scores = [ask(first)]
        with ThreadPoolExecutor(MAX_IN_FLIGHT) as pool:
            return [*scores, *pool.map(ask, others)]

    def talk(self, samples: Samples, prompt: str, max_tokens: int) -> str | None:
        return self._complete(self._encode(samples), prompt, max_tokens=max_tokens).text

    def audio_part(self, wav: str) -> dict[str, object]:
        """The part of a message that carries a WAV file, which is given in base 64."""
        return {"type": "input_audio", "input_audio": {"data": wav, "format": "wav"}}

    @cached_property
    def _served_name(self) -> str:
        if self.settings.listener_model:
            return self.settings.listener_model
        names = [model.id for model in self._api.call("/v1/models", Models).data]
        if len(names) != 1:
            raise ConfigError(f"Set {self.names.model} to one of the server's models: {', '.join(names) or 'none'}.")
        return names[0]

    @cached_property
    def _answer_ids(self) -> Mapping[str, Collection[int]]:
        """The distinct tokens of each answer. Empty if the server cannot be asked for tokens by id."""
        with suppress(Unsupported):
            ids = {answer: self._single_tokens(spellings) for answer, spellings in ANSWERS.items()}
            if all(ids.values()) and ids["yes"].isdisjoint(ids["no"]):
                return ids
        return {}

    def _single_tokens(self, spellings: Sequence[str]) -> set[int]:
        """The first piece of a longer spelling also starts other words, so it is no answer."""
        body = {"model": self._served_name, "add_special_tokens": False}
        encodings = (self._api.call("/tokenize", Tokens, body | {"prompt": each}).tokens for each in spellings)
        return {tokens[0] for tokens in encodings if len(tokens) == 1}

    def _ask(self, audio: str, question: str) -> float | None:
        if self.asks_by_token_id and (ids := self._answer_ids):
            yes, no = ({f"token_id:{token}" for token in ids[answer]} for answer in ("yes", "no"))
            fields = {"logprob_token_ids": sorted([*ids["yes"], *ids["no"]]), "return_tokens_as_token_ids": True}
            with suppress(Unsupported):
                logprobs = self._complete(audio, question, max_tokens=1, logprobs=True, **fields).first_token
                # An older vLLM accepts the field and ignores it.
                if logprobs.keys() >= yes | no:
                    return _share_of_yes(logprobs, yes, no)
        logprobs = self._top_logprobs(audio, question)
        self._answer_ids = {}
        return _share_of_yes(logprobs, ANSWERS["yes"], ANSWERS["no"])

    def _top_logprobs(self, audio: str, question: str) -> dict[str, float]:
        return self._complete(audio, question, max_tokens=1, logprobs=True, top_logprobs=TOP_LOGPROBS).first_token

    def _complete(self, audio: str, text: str, **fields: object) -> Completion:
        content = [self.audio_part(audio), {"type": "text", "text": text}]
        body = {"model": self._served_name, "messages": [{"role": "user", "content": content}], "temperature": 0}
        return self._api.call("/v1/chat/completions", Completion, body | fields)

    def _encode(self, samples: Samples) -> str:
        if (tail := len(samples) % _WINDOW_SAMPLES) <= _TOKENLESS_SAMPLES:
            samples = samples[: len(samples) - tail]
        wav = io.BytesIO()
        soundfile.write(wav, samples.clip(-1, 1), self.rate, "PCM_16", format="wav")
        return base64.b64encode(wav.getbuffer()).decode()


def _share_of_yes(
    logprobs: Mapping[str, float], yes_tokens: Collection[str], no_tokens: Collection[str]
) -> float | None:
    """P(yes) / (P(yes) + P(no)), which is the softmax between the two log-sum-exps.

    An answer that is missing from a list of the likeliest tokens is not impossible. It is given the most that it could
    have, and the score stands only if the listed answer wins even so.
    """
    chances = {token: math.exp(min(logprob, 0)) for token, logprob in logprobs.items()}
    yes, no = ([chances[token] for token in tokens if token in chances] for tokens in (yes_tokens, no_tokens))
    if not (listed := sum(yes) + sum(no)):
        return None
    if yes and no:
        return sum(yes) / listed
    spellings = len(no_tokens if yes else yes_tokens)
    unlisted = min(spellings * min(chances.values()), max(0, 1 - sum(chances.values())))
    score = (listed if yes else unlisted) / (listed + unlisted)
    return score if (score >= PASS_THRESHOLD) == bool(yes) else None
