"""The judges of a take."""

from mira.core.registry import Registry
from mira.core.verifier import Verifier

VERIFIERS: Registry[Verifier] = Registry(
    "verifier",
    {
        "notation": "mira.verifiers.notation:NotationVerifier",
        "signal": "mira.verifiers.signal:SignalVerifier",
        "serial": "mira.serial.verifier:SerialVerifier",
    },
)

MEASURING = ("notation", "signal")
"""The verifiers that need no set-up, most exact first."""

LISTENERS: Registry[Verifier] = Registry(
    "listener",
    {
        "flamingo": "mira.verifiers.listeners.flamingo:Flamingo",
        "server": "mira.verifiers.listeners.server:ServerListener",
        "clap": "mira.verifiers.listeners.clap:Clap",
        "lyrics": "mira.verifiers.listeners.lyrics:LyricsListener",
    },
)
