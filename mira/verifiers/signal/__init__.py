"""Verdicts measured from audio, on a CPU and with no model."""

from mira.verifiers.signal.verifier import SignalVerifier, judge_clip

__all__ = ["SignalVerifier", "judge_clip"]
