"""Partial credit, which tells a near miss from a far one."""

_BEST_MISS = 0.5
"""Below the mark at which an estimate passes, so that no miss outscores a pass."""


def credit(miss: float, *, hopeless: float) -> float:
    """Falls evenly from a half, for the narrowest miss, to nothing for one of `hopeless` or more."""
    return round(_BEST_MISS * min(1, max(0, 1 - abs(miss) / hopeless)), 3)
