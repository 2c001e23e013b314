"""What a program gets from its surroundings, and keeping keys out of its messages."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import AliasChoices

from mira.core.settings import Settings

_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)(_|$)", re.IGNORECASE)
_HUB_TOKENS = frozenset({"HF_TOKEN", "HF_TOKEN_PATH", "HUGGING_FACE_HUB_TOKEN"})
_MIN_SECRET_CHARACTERS = 8


def for_users_program() -> dict[str, str]:
    """The environment without the keys that are mira's. Any other may be one that the program needs."""
    aliases = [field.validation_alias for field in Settings.model_fields.values()]
    ours = {str(name).upper() for alias in aliases if isinstance(alias, AliasChoices) for name in alias.choices}
    return {
        name: value
        for name, value in os.environ.items()
        if name.upper() not in ours and not (name.upper().startswith("MIRA_") and _SECRET_NAME.search(name))
    }


def for_open_model() -> dict[str, str]:
    """The environment without any key but the one that downloads weights."""
    return {name: value for name, value in os.environ.items() if name in _HUB_TOKENS or not _SECRET_NAME.search(name)}


def redact(text: str, environment: Mapping[str, str]) -> str:
    for name, value in environment.items():
        if _SECRET_NAME.search(name) and len(value) >= _MIN_SECRET_CHARACTERS:
            text = text.replace(value, f"<{name}>")
    return text


def expand_home(argument: str) -> str:
    """The one thing that users expect of a shell in a setting."""
    return f"{Path.home()}{argument[1:]}" if argument.startswith("~/") else argument
