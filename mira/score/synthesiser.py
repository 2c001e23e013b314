"""Whether this machine can turn a score into sound. The synthesiser is not built for every platform."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGE = find_spec("midirenderer")

FOLDER = Path(_PACKAGE.origin).parents[1] if _PACKAGE and _PACKAGE.origin else None
"""Where it is installed."""
IS_INSTALLED = FOLDER is not None
OUTPUTS = frozenset({"abc", "midi", "audio"} if IS_INSTALLED else {"abc", "midi"})
"""The files of a take that is played from its score."""
MISSING = (
    "The synthesiser, midirenderer, is not installed, so mira writes scores and MIDI files but no audio from them. "
    "Play the MIDI file in another program, or try: pip install midirenderer"
)


def caveat(own: str) -> str:
    """A backend's caveat, with what this machine cannot do."""
    return own if IS_INSTALLED else f"{own} {MISSING}".strip()
