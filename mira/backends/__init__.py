"""The generators that mira can drive."""

from mira.core.backend import Backend
from mira.core.registry import Registry

BACKENDS: Registry[Backend] = Registry(
    "backend",
    {
        "composer": "mira.backends.composer:Composer",
    },
)
