"""The judges of a take."""

from mira.core.registry import Registry
from mira.core.verifier import Verifier

VERIFIERS: Registry[Verifier] = Registry(
    "verifier",
    {
        "notation": "mira.verifiers.notation:NotationVerifier",
        "signal": "mira.verifiers.signal:SignalVerifier",
        "tags": "mira.verifiers.tags:TagsVerifier",
    },
)

MEASURING = ("notation", "signal")
"""The verifiers that need no set-up, most exact first."""
TAGGER = "tags"
"""It hears what is left after them and after any listener."""
USUAL = (*MEASURING, TAGGER)
"""The verifiers that a user gets without asking. What identifies stored work must not depend on them."""

LISTENERS: Registry[Verifier] = Registry(
    "listener",
    {
        "flamingo": "mira.verifiers.listeners.flamingo:Flamingo",
        "server": "mira.verifiers.listeners.server:ServerListener",
        "moss-music": "mira.verifiers.listeners.moss_music:MossMusic",
        "anyaudio-judge": "mira.verifiers.listeners.anyaudio_judge:AnyAudioJudge",
        "clap": "mira.verifiers.listeners.clap:Clap",
        "lyrics": "mira.verifiers.listeners.lyrics:LyricsListener",
    },
)
