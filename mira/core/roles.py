"""A take's files are named by role: "audio", "abc", "midi", a stem such as "stem-drums", or a backend's own word."""

import re
from collections.abc import Mapping
from pathlib import Path

from mira.core.files import AUDIO_SUFFIXES

STEM = "stem-"
INTRO = "intro"
"""What leads into a loop."""
LOOP = "loop"
"""A delivered loop without its intro."""
PDF = "pdf"
PART = "part"
"""With a number and a name, one player's pages."""
LAYER = "layer-"
"""With a number, the sum of so many stems."""


def is_stem(role: str) -> bool:
    return role.startswith(STEM)


def is_part(role: str) -> bool:
    """Whether it is some of the mix's players, and so a delivery of its own."""
    return role.startswith((STEM, LAYER))


def is_sound(role: str) -> bool:
    """Whether it is audio that mira edits and converts along with the mix."""
    return role in ("audio", INTRO) or is_stem(role)


def file_names(name: str, files: Mapping[str, Path]) -> dict[str, Path]:
    """By role, `name` with the file's suffix. Further audio, or a second file with some suffix, has its role added."""
    names: dict[str, Path] = {}
    for number, role in enumerate(sorted(files, key=lambda role: role != "audio")):
        suffix = files[role].suffix.lower()
        word = re.sub(r"[\W_]+", "-", role.lower())[:40].strip("-")
        choices = f"{name}{suffix}", f"{name}-{word}{suffix}", f"{name}-{word}_{number}{suffix}"
        is_further_sound = role != "audio" and "audio" in files and suffix in AUDIO_SUFFIXES
        names[role] = next(
            path for path in map(Path, choices[is_part(role) or is_further_sound :]) if path not in names.values()
        )
    return {role: names[role] for role in files}
