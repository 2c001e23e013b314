"""Whether a command line would run a request as code. It is read by its shape, and not by any program's options."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

_INTERPRETER = re.compile(
    r"(?:a|ba|c|da|fi|k|mk|pw|tc|tcl|z)?sh|(?:python|pypy|perl|ruby|php|lua)[\d.]*|node(?:js)?|deno|bun|[gmn]?awk"
    r"|julia|rscript|osascript|powershell"
)
_PROMPT = re.compile(r"(?<!\{)\{prompt[:}]")
_WORD = re.compile(r"[\w+-]*")
_FILE = re.compile(r"\S*(?:/\S+|\.\w+)")
_CODE = re.compile(r"""\{out|[;|<>`$]|&&|\w\(|["']\{prompt""")

_Program = Literal["awaited", "likely", "named"]
"""How sure it is that an interpreter has its program. Whatever follows an option may be only that option's value."""


def runs_prompt_as_code(arguments: Sequence[str]) -> bool:
    """A prompt is safe only once an interpreter has its program, and never inside what reads as a line of code."""
    program: _Program | None = None
    for before, argument in zip(("", *arguments), arguments, strict=False):
        name = Path(argument).name.lower()
        if _PROMPT.search(argument):
            if _is_code(argument, program):
                return True
        elif name == "ssh":  # It hands all its arguments to the other machine's shell, as one line.
            return any(map(_PROMPT.search, arguments))
        elif program == "awaited":
            program = _program_after(before, argument)
        elif program != "likely" and _INTERPRETER.fullmatch(name):
            program = "awaited"
    return False


def _program_after(before: str, argument: str) -> _Program:
    if argument.startswith(("-", "+")):
        return "awaited"
    if not before.startswith(("-", "+")):
        return "named" if _FILE.fullmatch(argument) else "likely"
    is_a_program = before == "-m" or not _WORD.fullmatch(argument) or Path(argument).is_file()
    return "likely" if is_a_program else "awaited"


def _is_code(argument: str, program: _Program | None) -> bool:
    if program is None:  # Any program may take a command line, as `su -c` and `sbatch --wrap` do.
        return " " in argument and "{out" in argument
    return program == "awaited" or (program == "likely" and bool(_CODE.search(argument)))
