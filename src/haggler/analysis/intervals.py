"""95% intervals for many groups at once, as arrays. `docs/statistics.md` explains the methods."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtr, stdtr, stdtrit

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Bounds = tuple[Floats, Floats]
TAIL = 0.025
TOO_FEW = 5
"""A figure that rests on fewer independent units than this is marked as too little data."""


class Moments(NamedTuple):
    """A weighted mean for each group, and what its interval needs. NaN where there is too little data."""

    mean: Floats
    variance: Floats
    """Of the mean, from how the independent units (products, or else negotiations) differ."""
    skew: Floats
    units: Floats
    """Their effective number, which is lower than their count when they weigh unequally."""
    witnesses: Floats
    """For a rate, the effective number of units that showed the rarer result."""
    rows: Floats


def total(codes: Codes, values: Floats | NDArray[np.bool_], size: int = 0) -> Floats:
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def t_quantile(units: Floats | float) -> Floats:
    """Weights so unequal that under two units remain still leave one degree of freedom."""
    return np.asarray(stdtrit(np.maximum(units - 1, 1), 1 - TAIL))


def t_test(value: Floats, error: Floats, units: Floats | float) -> Floats:
    with np.errstate(all="ignore"):
        return np.where(value == 0, 1.0, 2 * stdtr(np.maximum(units - 1, 1), -np.abs(value / error)))


def z_test(value: Floats, error: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.where(value == 0, 1.0, 2 * ndtr(-np.abs(value / error)))


def mean_interval(of: Moments) -> Bounds:
    """Student's t, with the side of a long tail lengthened by the first Cornish-Fisher term."""
    t, error = t_quantile(of.units), np.sqrt(of.variance)
    error = np.where((error < 1e-12) & (of.units < TOO_FEW - 0.5), np.nan, error)  # A few may be equal by chance.
    lean = of.skew * (2 * np.minimum(t, 3) ** 2 + 1) / 6
    return of.mean - (t - np.minimum(lean, 0)) * error, of.mean + (t + np.maximum(lean, 0)) * error


def effective_size(of: Moments) -> Floats:
    """How many independent negotiations would tell as much about a rate (Korn and Graubard).

    A rate that rests on few witnesses may have missed a kind of product, which the last two lines allow for. With
    none, a product's negotiations are taken to be identical.
    """
    with np.errstate(all="ignore"):
        noise = of.variance / (of.mean * (1 - of.mean)) * (t_quantile(of.units) / t_quantile(of.rows)) ** 2
        most = of.units * (of.witnesses + 1)
        return np.asarray(np.fmax(np.minimum(1 / (noise + 0.5 / most), of.units * (of.witnesses / 3 + 1)), of.units))


def clopper_pearson(rate: Floats, size: Floats) -> Bounds:
    hits, misses = rate * size, (1 - rate) * size
    low = np.where(hits <= 0, 0, betaincinv(hits, misses + 1, TAIL))
    return low, np.where(misses <= 0, 1, betaincinv(hits + 1, misses, 1 - TAIL))


def rate_interval(of: Moments) -> Bounds:
    return clopper_pearson(of.mean, effective_size(of))


def rate_difference_interval(net: Moments, gains: Moments, losses: Moments, changes: Moments) -> Bounds:
    """Recovered from the intervals of how often a pair went up and down, so no change in a few pairs proves little."""
    with np.errstate(all="ignore"):
        link = (gains.variance + losses.variance - net.variance) / (2 * np.sqrt(gains.variance * losses.variance))
    link = np.clip(np.where(np.isfinite(link), link, 0), -1, 1)
    # A direction that was hardly seen says nothing of how alike a product's pairs are, but changes of either kind do.
    (gains_low, gains_high), (losses_low, losses_high) = (
        clopper_pearson(way.mean, np.maximum(effective_size(way), effective_size(changes))) for way in (gains, losses)
    )

    def reach(one: Floats, other: Floats) -> Floats:
        recovered = np.sqrt(np.maximum(one**2 + other**2 - 2 * link * one * other, 0))
        return np.asarray(np.fmax(recovered, t_quantile(net.units) * np.sqrt(net.variance)))

    low = net.mean - reach(gains.mean - gains_low, losses_high - losses.mean)
    high = net.mean + reach(gains_high - gains.mean, losses.mean - losses_low)
    return np.maximum(low, -1), np.minimum(high, 1)
