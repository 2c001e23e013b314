"""The judges of a take."""

from mira.core.registry import Registry
from mira.core.verifier import Verifier

VERIFIERS: Registry[Verifier] = Registry(
    "verifier",
    {"notation": "mira.verifiers.notation:NotationVerifier", "signal": "mira.verifiers.signal:SignalVerifier"},
)

MEASURING = ("notation", "signal")
"""The verifiers that need no set-up, most exact first."""
