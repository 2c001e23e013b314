"""Help pages that say what to type, where Typer would show a Python type such as `<bool>`."""

from functools import partial
from typing import Any

import typer
from typer.core import TyperGroup

_PLACEHOLDERS = {"bool": "", "str": "TEXT", "int": "N", "float": "NUMBER", "path": "PATH"}


class PlainHelp(TyperGroup):
    """The root command, which rewords the help of all beneath it."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        _reword(self)
        return super().main(*args, **kwargs)


def _reword(command: Any) -> None:
    for parameter in command.get_params(typer.Context(command)):
        if hasattr(parameter, "display_type_rich"):  # An older Typer shows no Python types.
            parameter.display_type_rich = partial(_placeholder, parameter)
    for each in getattr(command, "commands", {}).values():
        _reword(each)


def _placeholder(parameter: Any, ctx: typer.Context) -> str:
    if parameter.param_type_name == "argument":
        return ""
    kind = parameter.display_type(ctx).strip("<>").removesuffix(" range")
    return str(parameter.metavar or _PLACEHOLDERS.get(kind, kind))
