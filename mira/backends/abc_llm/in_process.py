"""A chat model through transformers: a hub id, a saved model, or a LoRA adapter's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mira._support.chat.client import Message
from mira._support.models.checkpoint import Checkpoint, pretrained
from mira._support.models.devices import Placement
from mira.backends.local.takes import halt_if_abandoned, private_generator
from mira.core.backend import Job
from mira.core.errors import ConfigError, GenerationFailed
from mira.core.extras import require_extra
from mira.core.settings import Settings

if TYPE_CHECKING:
    import torch

_ADAPTER = "adapter_config.json"


@dataclass
class _Parts:
    tokenizer: Any
    model: Any

    @cached_property
    def stops(self) -> list[int]:
        """A chat ends with the tokenizer's token, which a base model's own settings may not list."""
        listed = self.model.generation_config.eos_token_id
        stops = [self.tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])]
        return [stop for stop in dict.fromkeys(stops) if stop is not None]

    @cached_property
    def vocabulary(self) -> Any:
        """The tokenizer as the grammar engine needs it, which takes a second to make."""
        from llguidance.hf import from_tokenizer

        size = max(len(self.tokenizer), self.model.get_output_embeddings().weight.shape[0])
        return from_tokenizer(self.tokenizer, n_vocab=size, eos_token=self.stops[0])


class InProcess:
    def __init__(self, source: str, settings: Settings) -> None:
        self._settings = settings
        self._is_adapter = _is_adapter(source)
        self._checkpoint = Checkpoint(
            source=source,
            setting="MIRA_ABC_LLM_MODEL",
            build=_build,
            device=settings.device,
            half=True,
            marker=_ADAPTER if self._is_adapter else "config.json",
        )

    def check(self) -> None:
        self._checkpoint.check()
        if self._is_adapter:
            require_extra("train", "peft", needed_by="A LoRA adapter")

    def load(self) -> None:
        self._checkpoint.load()

    def grammar_obstacle(self) -> str | None:
        return None if find_spec("llguidance") else "a grammar in this process needs `pip install llguidance`"

    def reply(self, messages: Sequence[Message], grammar: str | None, job: Job) -> str:
        limit = self._settings.abc_llm_max_tokens
        with self._checkpoint.use() as parts:
            prompt = parts.tokenizer.apply_chat_template(
                list(messages), add_generation_prompt=True, enable_thinking=False, return_dict=True, return_tensors="pt"
            ).to(parts.model.device)
            tokens = parts.model.generate(
                **prompt,
                max_new_tokens=limit,
                logits_processor=[_Sampler(job, self._settings.abc_llm_temperature, _matcher(parts, grammar))],
            )[0, prompt["input_ids"].shape[1] :].tolist()
            if tokens[-1] not in parts.stops:
                raise GenerationFailed(
                    f"The model gave no tune: the reply was cut off at {limit} tokens. "
                    "A long tune may need a higher MIRA_ABC_LLM_MAX_TOKENS."
                )
            return str(parts.tokenizer.decode(tokens[:-1], skip_special_tokens=True))


class _Sampler:
    """Draws each token that the grammar allows from the job's own generator, and leaves the search only that one."""

    def __init__(self, job: Job, temperature: float, matcher: Any) -> None:
        self._job, self._temperature, self._matcher = job, temperature, matcher
        self._generator = private_generator(job)

    def __call__(self, tokens: "torch.LongTensor", scores: "torch.FloatTensor") -> "torch.Tensor":
        import torch

        halt_if_abandoned(self._job)
        logits = scores[0].float().cpu()
        if self._matcher:
            allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
            logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
        if self._temperature:
            drawn = int((logits / self._temperature).softmax(dim=0).multinomial(1, generator=self._generator))
        else:
            drawn = int(logits.argmax())
        if self._matcher and not self._matcher.consume_token(drawn):
            raise GenerationFailed(
                f"The grammar does not work with this model ({self._matcher.get_error()[:200]}). "
                "Set MIRA_ABC_LLM_GRAMMAR=false."
            )
        chosen = torch.zeros_like(scores)
        chosen[0, drawn] = 1
        return chosen


def _matcher(parts: _Parts, grammar: str | None) -> Any:
    if grammar is None:
        return None
    from llguidance import LLMatcher, grammar_from

    return LLMatcher(parts.vocabulary, grammar_from("gbnf", grammar), log_level=0)


def _is_adapter(source: str) -> bool:
    try:
        return (Path(source).expanduser() / _ADAPTER).is_file()
    except (OSError, RuntimeError):  # The checkpoint's own check says what is wrong with such a path.
        return False


def _build(source: str, placement: Placement) -> _Parts:
    from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

    if _is_adapter(source):
        from peft import PeftConfig, PeftModel

        base = PeftConfig.from_pretrained(source).base_model_name_or_path or ""
        model = PeftModel.from_pretrained(pretrained(AutoModelForCausalLM, base, placement), source)
        model = model.merge_and_unload().eval()
        tokenizer = AutoTokenizer.from_pretrained(source if Path(source, "tokenizer_config.json").is_file() else base)
    else:
        model, tokenizer = pretrained(AutoModelForCausalLM, source, placement), AutoTokenizer.from_pretrained(source)
    if not tokenizer.chat_template:
        raise ConfigError(f"{source} has no chat template. Set MIRA_ABC_LLM_MODEL to a chat or instruct model.")
    parts = _Parts(tokenizer, model)
    # The checkpoint's own sampling settings, such as a penalty on repeats, would work against music.
    model.generation_config = GenerationConfig(eos_token_id=parts.stops, pad_token_id=parts.stops[0], do_sample=False)
    return parts
