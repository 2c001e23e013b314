"""Telling a request that opens with a dash, such as "-16 LUFS", from a flag."""

import re
from typing import Any

from typer.core import TyperCommand

_WORDS = re.compile(r"-\d|-[^\s=]*\s")
"""No flag's name opens with a digit or holds a space."""


class TakesWords(TyperCommand):
    """A command whose arguments need no `--` before them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options: list[Any] = [each for each in self.get_params(ctx) if each.param_type_name == "option"]
        with_value = {name for option in options if not (option.is_flag or option.count) for name in option.opts}
        flags: list[str] = []
        arguments: list[str] = []
        rest = iter(args)
        for word in rest:
            if word == "--":
                arguments += rest
            elif _WORDS.match(word) or word == "-" or not word.startswith("-"):
                arguments.append(word)
            elif word not in with_value:
                flags.append(word)
            elif (value := next(rest, None)) is not None:
                flags += [word, value]
            else:  # The parser words the complaint.
                return super().parse_args(ctx, [*flags, word])
        return super().parse_args(ctx, [*flags, "--", *arguments] if arguments else flags)
