"""Whether a take is sung, and the sections of its lyrics."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from mira.core.backend import Job
from mira.core.errors import BackendUnavailable
from mira.lexicon.instruments import covers

_PART = r"(?:intro|verse|(?:pre|post)[- ]?chorus|chorus|refrain|bridge|hook|interlude|outro)(?: ?\d+)?"
_HEADING = re.compile(rf"\[([^\[\]]+)\]:?(.*)|\(({_PART})\):?()|({_PART}):()", re.IGNORECASE)


@dataclass
class Section:
    name: str | None
    lines: list[str] = field(default_factory=list)


def is_sung(job: Job) -> bool:
    """A take is instrumental unless it has lyrics or asks for a singer. A choir may well be wordless."""
    if job.controls.vocals is not None:
        return job.controls.vocals
    wanted = [check.name for check in job.controls.instruments if check.present and check.name != "choir"]
    return bool((job.lyrics or "").strip()) or any(covers("vocals", name) for name in wanted)


def words(job: Job) -> str:
    """The lyrics to send, which are empty for an instrumental."""
    return "\n".join((job.lyrics or "").strip().splitlines()) if is_sung(job) else ""


def words_to_sing(job: Job, backend: str) -> str | None:
    """The job's lyrics, or None for an instrumental: vocals are ruled out, or nothing speaks for them.

    Raises:
        BackendUnavailable: vocals are wanted and there are no words.
    """
    lyrics = words(job)
    if is_sung(job) and not lyrics:
        raise BackendUnavailable(f"The {backend} backend sings only words that it is given. Pass --lyrics FILE.")
    return lyrics or None


def sections(lyrics: str) -> list[Section]:
    """Split at blank lines, and at headings written as "[Chorus]", "(Chorus)" or "Chorus:"."""
    found = [Section(None)]
    for line in map(str.strip, lyrics.splitlines()):
        if heading := _HEADING.fullmatch(line):
            name, rest = (part.strip() for part in heading.groups() if part is not None)
            found.append(Section(name, [rest] if rest else []))
        elif line:
            found[-1].lines.append(line)
        elif found[-1].lines:
            found.append(Section(None))
    return [section for section in found if section.name or section.lines]


def tagged(lyrics: str, spell: Callable[[str], str] = str) -> str:
    """The lyrics with every heading as a "[Tag]" on a line of its own."""
    return "\n\n".join(
        "\n".join([f"[{spell(section.name)}]", *section.lines] if section.name else section.lines)
        for section in sections(lyrics)
    )
