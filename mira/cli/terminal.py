"""Printing. Results go to standard output, and everything else to standard error."""

import json
import re
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document instead.")]

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: object, style: str = "") -> Text:
    """Text from a user, file or server, which must not be taken for markup or terminal codes."""
    return Text(_CONTROL.sub("", str(text)), style)


def complain(message: str) -> None:
    err.print(Text("Error: ", "bold red").append_text(plain(message, "not bold default")), soft_wrap=True)


def warn(message: str) -> None:
    err.print(Text.assemble(("Note: ", "yellow"), plain(message)), soft_wrap=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))
