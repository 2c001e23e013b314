"""Whether a command line would run a request as code. It is read by its shape, and not by each program's options."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

_INTERPRETER = re.compile(
    r"(?:a|ba|c|da|fi|k|mk|pw|tc|tcl|z)?sh|(?:i?python|pypy|perl|ruby|php|lua)[\d.]*|py|node(?:js)?|deno|bun|[gmn]?awk"
    r"|julia|r|rscript|osascript|powershell"
)
_TAKE_A_COMMAND_LINE = dict.fromkeys(("su", "runuser", "sg", "script", "nix-shell"), ("-c", "--command", "--run")) | {
    "env": ("-S", "--split-string")
}
_PROMPT = re.compile(r"(?<!\{)\{prompt[:}]")
_CODE_OPTION = re.compile(r"-[a-z]*[ce]|(?:--)?eval|--command")
_SCRIPT = re.compile(r".*\.[A-Za-z]\w*")
_WORD = re.compile(r"[\w./-]{1,255}")
_CODE = re.compile(r"""\{out|[;|<>`$]|&&|\w\(|["']\{prompt""")
_COMMAND_LINE = re.compile(r"(?:\w+=[^\s{]* )*[\w./~-]+ .*\{out", re.DOTALL)


def runs_prompt_as_code(arguments: Sequence[str]) -> bool:
    return any(_is_code(arguments[:place], each) for place, each in enumerate(arguments) if _PROMPT.search(each))


def _is_code(earlier: Sequence[str], prompt: str) -> bool:
    """Of one argument that holds the prompt. Any of the earlier ones may be the program that reads it."""
    is_first = True
    for place, (before, argument) in enumerate(pairwise(("", *earlier))):
        name, own = Path(argument).name.lower().removesuffix(".exe"), earlier[place + 1 :]
        if _joins_its_arguments(name, before, own):
            return True
        if _INTERPRETER.fullmatch(name):
            # A later one may be only a word, as in `--voice julia`.
            if _interprets(name, own, prompt, is_run=is_first and not _is_option(before)):
                return True
            is_first = False
    # Any program may take a command line, as `su -c` and `sbatch --wrap` do.
    return is_first and bool(_COMMAND_LINE.match(prompt))


def _joins_its_arguments(name: str, before: str, own: Sequence[str]) -> bool:
    """These hand what follows to a shell, as one line."""
    if name == "ssh":
        return not re.fullmatch(r"--\w.*", before)
    if name in _TAKE_A_COMMAND_LINE:
        return bool(own) and own[-1] in _TAKE_A_COMMAND_LINE[name]
    return name in ("cmd", "powershell", "pwsh") and any(each.lower() in ("/c", "/k", "-c", "-command") for each in own)


def _interprets(name: str, own: Sequence[str], prompt: str, *, is_run: bool) -> bool:
    """A prompt is safe once an interpreter has its program. Whatever follows an option may be only its value."""
    has_script = has_program = False
    for before, argument in pairwise(("", *own)):
        if "py" in name and argument.startswith("-m"):
            return False
        if _is_option(argument):
            continue
        if before == "--" or not _is_option(before):
            return False
        is_word = bool(_WORD.fullmatch(argument))
        is_file = bool(_SCRIPT.fullmatch(argument)) or (is_word and Path(argument).is_file())
        has_script |= is_file and not before.startswith("--")
        has_program |= is_file or (not is_word and bool(_CODE_OPTION.fullmatch(before)))
    options = takewhile(_is_option, reversed(own)) if has_program else own
    is_offered_as_code = any(map(_CODE_OPTION.fullmatch, options)) or bool(re.match(r"-[ce]|--eval=", prompt))
    if has_script:
        return is_offered_as_code and bool(_CODE.search(prompt))
    return is_offered_as_code or (is_run and not has_program)


def _is_option(argument: str) -> bool:
    return argument.startswith(("-", "+")) or argument == "eval"
