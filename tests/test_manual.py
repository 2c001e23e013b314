"""The manual's examples work as written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from mira.cli import app

ROOT = Path(__file__).parents[1]
WALKS = [ROOT / "README.md", ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/guides/*.md"))]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^cat > (\S+) <<'END'\n(.*?)^END$|^([^\n]+)$", re.MULTILINE | re.DOTALL)
SETTING_UP = ("make", "python3", "pip")
"""CI runs these itself."""


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", WALKS, ids=name)
def test_the_examples_run(page, mira):
    blocks = [(kind, text) for kind, text in BLOCK.findall(page.read_text()) if kind in ("sh", "python")]
    assert blocks
    for kind, text in blocks:
        if kind == "python":
            exec(text, {})
            continue
        for file, content, line in STEP.findall(text):
            if file:
                Path(file).write_text(content)
            elif (words := shlex.split(line, comments=True))[0] not in SETTING_UP:
                outcome = mira(*words[1:])
                assert (words[0], outcome.status) == ("mira", 0), f"{line}\n{outcome.out}{outcome.err}"
                missed = re.findall(r"^Of your .*, (\d+) missed", outcome.out, re.MULTILINE)
                assert missed in ([], ["1" if "--lyrics" in words else "0"]), f"{line}\n{outcome.out}"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_command_and_flag_shown_exists(page):
    for line in re.findall(r"(?:^|^\$ |`)mira ([a-z]+(?: [^`\n]*)?)", "\n".join(quoted(page)), re.MULTILINE):
        command, words = get_command(app), re.sub(r'"[^"]*"|#.*|&&.*', "", line).split()
        while hasattr(command, "commands") and words and words[0].islower() and words[0][0] != "-":
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)} | {"--help"}
        assert set(re.findall(r"(?<!\S)--[a-z0-9-]+", " ".join(words))) <= flags, line


def quoted(page):
    text = page.read_text()
    commands = [block for kind, block in BLOCK.findall(text) if kind in ("sh", "console")]
    return [*commands, *re.findall(r"`[^`\n]+`", BLOCK.sub("", text))]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", BLOCK.sub("", page.read_text())):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", file.read_text()), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, target
