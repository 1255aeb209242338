"""95% intervals for many groups at once, as arrays. `docs/statistics.md` explains the methods."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtr, ndtri, stdtr, stdtrit

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]
Bounds = tuple[Floats, Floats]
TAIL = 0.025
TOO_FEW = 5
"""A figure that rests on fewer independent units than this is marked as too little data."""
_Z = ndtri(1 - TAIL)
_ROUNDING = 1e-12


class Moments(NamedTuple):
    """A weighted mean for each group, and what its interval needs. NaN where there is too little data."""

    mean: Floats
    variance: Floats
    """Of the mean, from how the independent units (products, or else negotiations) differ."""
    floor: Floats
    """The same if every negotiation were independent. A few products may look more alike than that by luck."""
    scatter: Floats
    """The same again, but counting differences between conditions as noise too."""
    spread: Floats
    """The variance of the values themselves."""
    skew: Floats
    units: Floats
    """Their effective number, which is lower than their count when they weigh unequally."""
    rows: Floats
    """An effective number too."""
    showing: Floats
    """For a rate, the effective number of units that showed the event."""
    lacking: Floats
    """And of those that showed its absence."""


class Tested(NamedTuple):
    """A difference, whose interval excludes 0 exactly when `p` is below 0.05."""

    value: Floats
    low: Floats
    high: Floats
    p: Floats


def total(codes: Codes, values: Floats | Flags, size: int = 0) -> Floats:
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def t_quantile(units: Floats | float) -> Floats:
    """Weights so unequal that under two units remain still leave one degree of freedom."""
    return np.asarray(stdtrit(np.maximum(units - 1, 1), 1 - TAIL))


def t_test(value: Floats, error: Floats | float, units: Floats | float) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(np.where(value == 0, 1.0, 2 * stdtr(np.maximum(units - 1, 1), -np.abs(value / error))))


def mean_interval(of: Moments) -> Bounds:
    """Student's t, with the side of a long tail lengthened. NaN where all values were equal, as they may be by luck."""
    low, high = _leaning_t(of)
    equal = of.scatter < _ROUNDING**2
    return np.where(equal, np.nan, low), np.where(equal, np.nan, high)


def clopper_pearson(rate: Floats, size: Floats) -> Bounds:
    return _beta_bound(rate, size, TAIL), 1 - _beta_bound(1 - rate, size, TAIL)


def rate_interval(of: Moments) -> Bounds:
    """A binomial interval, each end at the number of independent negotiations that would tell as much."""
    low = _least_rate(of.mean, _effective_size(of, 1 - of.mean, of.lacking), of.units)
    return low, 1 - _least_rate(1 - of.mean, _effective_size(of, of.mean, of.showing), of.units)


@np.errstate(all="ignore")
def mean_difference(net: Moments) -> Tested:
    """Must pass two tests. The second (McNemar's, for a rate) keeps a few like changes from passing."""
    error = np.sqrt(np.maximum(net.variance, net.floor))
    lean = np.maximum(-np.sign(net.mean) * net.skew, 0)
    across_units = t_test(_unleaned(np.abs(net.mean) / error, lean), 1.0, net.units)
    across_pairs = 2 * ndtr(-np.abs(net.mean) / np.sqrt(net.scatter + net.mean**2 / net.rows))
    p = np.where(net.mean == 0, 1.0, np.maximum(across_units, across_pairs))

    reach = np.where(net.rows > _Z**2, _Z * np.sqrt(net.scatter / (1 - _Z**2 / net.rows)), np.inf)
    low, high = _leaning_t(net)
    reach = np.where(net.scatter < _ROUNDING**2, np.maximum(reach, np.abs(net.mean) * unseen_share(net.units)), reach)
    return Tested(net.mean, np.minimum(low, net.mean - reach), np.maximum(high, net.mean + reach), p)


def rate_difference(net: Moments, gains: Moments, losses: Moments) -> Tested:
    """`mean_difference`, lengthened for kinds of product that were not drawn, but never across 0."""
    value, low, high, p = mean_difference(net)
    changed = np.maximum(gains.showing, losses.showing)
    # A direction that was hardly seen says nothing of how alike a product's pairs are, but the other one does.
    up, down = (rate_interval(way._replace(showing=changed))[1] - way.mean for way in (gains, losses))
    diluted = value * unseen_share(net.units)
    low = np.where(low > 0, np.minimum(low, value - diluted), np.fmin(low, value - down))
    high = np.where(high < 0, np.maximum(high, value - diluted), np.fmax(high, value + up))
    low, high = (np.where(np.isnan(p), np.nan, end.clip(-1, 1)) for end in (low, high))
    return Tested(value, low, high, p)


def unseen_share(units: Floats) -> Floats:
    """How common a kind of unit can be, and still be absent from one sample in twenty."""
    return np.asarray(1 - (2 * TAIL) ** (1 / units))


def _leaning_t(of: Moments) -> Bounds:
    """The lean is the first Cornish-Fisher term."""
    t, error = t_quantile(of.units), np.sqrt(np.maximum(of.variance, of.floor))
    lean = of.skew * (2 * np.minimum(t, 3) ** 2 + 1) / 6
    return of.mean - (t - np.minimum(lean, 0)) * error, of.mean + (t + np.maximum(lean, 0)) * error


def _unleaned(errors: Floats, skew: Floats) -> Floats:
    """The t at which `_leaning_t` reaches this many standard errors on the side of the tail."""
    rest = np.maximum(errors - skew / 6, 0)
    t = 2 * rest / (1 + np.sqrt(1 + 4 * skew * rest / 3))
    return np.where(t <= 3, t, errors - skew * 19 / 6)


@np.errstate(all="ignore")
def _effective_size(of: Moments, share: Floats, witnesses: Floats) -> Floats:
    """Korn and Graubard's, for the end at which a result with this `share` is commoner than it looked.

    The fewer units witnessed the result, the likelier that those where it is common were missed. With none, a unit's
    negotiations are taken to be identical. The weights were chosen by simulation.
    """
    variances = of.variance, of.floor, of.spread
    noise, floor, spread = (np.nan_to_num(each / (share * (1 - share)), posinf=0) for each in variances)
    floor *= 1 - 1 / of.rows
    odds_against, rare = (1 - share) / share, np.clip((0.6 - share) / 0.1, 0, 1)
    clustered = of.rows > of.units * 1.001
    noise *= np.where(clustered, (t_quantile(of.units) / t_quantile(of.rows)) ** rare, (t_quantile(of.rows) / _Z) ** 2)
    missed_units = np.maximum(1 / of.units - floor, 0) / (witnesses + 1) * np.minimum(odds_against, 1) ** 4
    # Uniform conditions may vary little until one negotiation goes the other way, and fractions until one unit does.
    uniform, fractional = 1 - floor * of.rows, 1 - spread
    strays = np.maximum(uniform / of.rows**2, fractional / of.units**2).clip(0) * odds_against
    noise = np.maximum(noise + missed_units * np.maximum(1 - 2 * share, 0), floor + missed_units) + strays
    return np.asarray(np.fmax(1 / np.maximum(noise, _ROUNDING), of.units))


@np.errstate(all="ignore")
def _least_rate(rate: Floats, size: Floats, units: Floats) -> Floats:
    """Between the exact bound and the mid-p one.

    Below `unseen_share`, even a sample with no event is not too low, so the bound spends both tails, as Blaker's does.
    """
    credit = 0.09 + (1 - units / size) / 4  # A mean of units' shares is less coarse than a count.
    both_tails = np.minimum(_beta_bound(rate, size, 2 * TAIL, credit), unseen_share(units).clip(max=0.49))
    return np.asarray(np.maximum(_beta_bound(rate, size, TAIL, 0.17), both_tails).clip(max=rate))


def _beta_bound(rate: Floats, size: Floats, tail: float, credit: Floats | float = 0) -> Floats:
    """Clopper and Pearson's lower bound with no `credit`, and Jeffreys's with a half."""
    return np.asarray(np.where(rate <= 0, 0, betaincinv(rate * size + credit, (1 - rate) * size + 1 - credit, tail)))
