"""95% intervals for means of bounded results."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Interval = tuple[float, float]
TAIL = 0.025
RESAMPLES = 2_000


def widened(mean: float, interval: Interval, count: int, bounds: Interval) -> Interval:
    """Stretch an interval to allow for a kind of result that `count` trials could have missed.

    This matters only when the results are few or nearly all equal, where their spread says little.
    """
    missed, (least, most) = 1 - TAIL ** (1 / count), bounds
    low = min(interval[0], mean - missed * (mean - least))
    high = max(interval[1], mean + missed * (most - mean))
    return float(max(low, least)), float(min(high, most))


def mean_interval(results: NDArray[np.float64], bounds: Interval) -> Interval:
    """Student's interval, widened."""
    count, mean = len(results), float(results.mean())
    if count == 1:
        return bounds
    half = stdtrit(count - 1, 1 - TAIL) * results.std(ddof=1) / math.sqrt(count)
    return widened(mean, (mean - half, mean + half), count, bounds)


def bootstrap_means(results: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """[resamples, rows]: each row's mean, over the same resampled columns."""
    rng, count = np.random.default_rng(seed), results.shape[1]
    draws = (rng.integers(count, size=count) for _ in range(RESAMPLES))
    return np.array([results @ np.bincount(draw, minlength=count) / count for draw in draws])
