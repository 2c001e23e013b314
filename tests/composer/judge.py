"""The notation verifier as the composer's independent judge."""

from mira.verifiers.notation import judge_checks


def failures(score, controls):
    """The evidence for each control that the score does not pass. Only a loop or a loudness may go unchecked."""
    checks = [check for check in controls.checks if check.kind not in ("loop", "loudness")]
    verdicts = judge_checks(score, checks)
    return [
        f"{check}: {verdict.evidence}" for check, verdict in zip(checks, verdicts, strict=True) if not verdict.passed
    ]
