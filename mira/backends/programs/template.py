"""The user's command line, and its placeholders."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from mira.backends.programs.environment import expand_home
from mira.backends.programs.injection import runs_prompt_as_code
from mira.core.errors import ConfigError
from mira.core.files import AUDIO_SUFFIXES

NAMES = ("prompt", "prompt_file", "lyrics_file", "seed", "out", "out_dir", "duration", "bpm", "key", "meter")
KINDS = dict.fromkeys(AUDIO_SUFFIXES, "audio") | {".abc": "abc"}

_PLACEHOLDER = re.compile(
    r"\{(?P<literal>\{\w+\})\}|\{out\}(?P<suffix>\.\w+)|\{(?P<name>[A-Za-z_]+)(?::(?P<default>[^{}]*))?\}"
)
_OPTION = re.compile(r"--?[A-Za-z][\w-]*")
_SHELL_OPERATORS = frozenset({"|", "||", "&&", ";", "&", ">", ">>", "<", "2>", "2>&1"})


@dataclass(frozen=True)
class Template:
    arguments: tuple[str, ...]

    @classmethod
    def parse(cls, command: str | Sequence[str]) -> Self:
        """Raises `ConfigError` for a command that could not work, or that would run a prompt as code."""
        try:
            template = cls(tuple(map(expand_home, shlex.split(command) if isinstance(command, str) else command)))
        except ValueError as error:
            raise ConfigError(f"MIRA_COMMAND cannot be split into arguments: {error}.") from error
        template._validate()
        return template

    @property
    def names(self) -> set[str]:
        return {match["name"] or "out" for match in self._matches if not match["literal"]}

    @property
    def suffixes(self) -> list[str]:
        """Those of the files that `{out}` stands for."""
        outs = [match for match in self._matches if match["suffix"] or match["name"] == "out"]
        return list(dict.fromkeys(match["suffix"] or ".wav" for match in outs))

    def fill(self, values: Mapping[str, str | None]) -> list[str]:
        """Replace each placeholder, in one pass so that no value is read as one. `out` is a path with no suffix.

        An option whose whole value is a placeholder with no value and no default is left out.
        """
        filled: list[str] = []
        for before, argument in zip(("", *self.arguments), self.arguments, strict=False):
            option, _, value = argument.partition("=")
            if _OPTION.fullmatch(before) and _is_unset(argument, values):
                filled.pop()
            elif not (_OPTION.fullmatch(option) and _is_unset(value, values)):
                text = _PLACEHOLDER.sub(lambda match: _value(match, values) or "", argument)
                # After a space, a prompt is no option and no @file of further options.
                risky = "{prompt" in argument and argument.startswith("{") and text.startswith(("-", "@"))
                filled.append(f" {text}" if risky else text)
        return filled

    @property
    def _matches(self) -> list[re.Match[str]]:
        return [match for argument in self.arguments for match in _PLACEHOLDER.finditer(argument)]

    def _validate(self) -> None:
        if unknown := sorted(self.names - set(NAMES)):
            raise ConfigError(
                f"MIRA_COMMAND has the unknown placeholder {{{unknown[0]}}}. Choose from: {', '.join(NAMES)}. "
                "Double the braces to pass it as it is."
            )
        if not self.names & {"out", "out_dir"}:
            raise ConfigError("MIRA_COMMAND must say where the take goes, with {out} or {out_dir}.")
        if unread := [suffix for suffix in self.suffixes if suffix not in KINDS]:
            raise ConfigError(f"MIRA_COMMAND writes a {unread[0]} file. mira reads: {', '.join(KINDS)}.")
        if operators := sorted(_SHELL_OPERATORS.intersection(self.arguments)):
            raise ConfigError(f"MIRA_COMMAND runs without a shell, so {operators[0]} does nothing. Put it in a script.")
        if runs_prompt_as_code(self.arguments):
            raise ConfigError("MIRA_COMMAND would run {prompt} as code. Pass it as an argument, or use {prompt_file}.")


def _value(match: re.Match[str], values: Mapping[str, str | None]) -> str | None:
    if match["suffix"] or match["name"] == "out":
        return f"{values['out']}{match['suffix'] or '.wav'}"
    return match["literal"] or values[match["name"]] or match["default"]


def _is_unset(text: str, values: Mapping[str, str | None]) -> bool:
    match = _PLACEHOLDER.fullmatch(text)
    return match is not None and _value(match, values) is None
