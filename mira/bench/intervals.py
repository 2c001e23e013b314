"""Means with bootstrap intervals."""

from collections.abc import Sequence

from mira.core.record import Record


class Interval(Record):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def interval(values: Sequence[float]) -> Interval:
    """A seeded percentile bootstrap over `values`. For two paired arms, pass their differences."""
    import numpy as np
    from scipy.stats import bootstrap

    mean = float(np.mean(values))
    if len(set(values)) < 2:
        return Interval(mean=mean, low=mean, high=mean)
    found = bootstrap((values,), np.mean, n_resamples=2000, method="percentile", random_state=0).confidence_interval
    return Interval(mean=mean, low=float(found.low), high=float(found.high))
