"""What the grid of emotion pairs says about the two roles, with intervals from leaving out one product at a time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.intervals import TOO_FEW, Bounds, Codes, Floats, t_quantile, t_test, total
from haggler.analysis.layout import Layout, Weights, encode, one_of_each
from haggler.analysis.observations import observe


class _Grids(NamedTuple):
    means: Floats
    """The grid from all the data, and then without each unit."""
    least: Floats
    most: Floats
    """The ends of what each mean could be, if the missing negotiations were known."""


def role_shares(data: Dataset, names: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """How the variation among the pairs' means splits between two sides, and a test of which side has more."""
    shares, leads = [], []
    for name, grids in _grids(data, names).items():
        units, parts = len(grids.means) - 1, _parts(grids.means)
        # Noise adds to every sum of squares, and to the interaction's most. The jackknife takes it out.
        clean = units * parts[0] - (units - 1) * parts[1:].mean(0)
        if (whole := np.maximum(clean, 0).sum()) < 1e-12:
            continue
        share, t = np.maximum(clean, 0) / whole, t_quantile(units)
        reach = t * _jackknife_error(parts - parts.sum(1, keepdims=True) * share) / whole
        down, up = _slack(_shares, grids)
        lows, highs = np.maximum(share - reach - down, 0), np.minimum(share + reach + up, 1)
        for source, value, low, high in zip([*data.emotions, "interaction"], share, lows, highs, strict=True):
            figure = {"value": value, "low": low, "high": high, "n": data.scored, "units": units}
            shares.append({"source": source, "metric": name, **figure})

        lead, error = clean[0] - clean[1], _jackknife_error(parts[:, 0] - parts[:, 1])
        lead = lead if abs(lead) > 1e-9 * whole else 0 * lead
        least, most = (lead + way * slack[0] for way, slack in zip((-1, 1), _slack(_lead, grids), strict=True))
        p = float(t_test(np.clip(0, least, most), error, units))
        leads.append({"metric": name, "value": lead, "low": least - t * error, "high": most + t * error, "p": p})
    return pl.DataFrame(shares), pl.DataFrame(leads)


def concession_against_deals(data: Dataset) -> dict[str, float] | None:
    """The correlation of NCS with the deal rate over every emotion in every role."""
    found = _grids(data, ["ncs", "deal_rate"])
    if len(found) < 2:
        return None
    both = _Grids(*(np.stack(each, axis=-3) for each in zip(*found.values(), strict=True)))
    z = _fisher_z(both.means)[:, 0]
    if not np.isfinite(z).all():
        return None
    reach = t_quantile(len(z) - 1) * _jackknife_error(z)
    (down,), (up,) = _slack(_fisher_z, both)
    value, low, high = np.tanh([z[0], z[0] - reach - down, z[0] + reach + up])
    return {"value": value, "low": low, "high": high, "n": sum(both.least.shape[1:])}


def _parts(grids: Floats) -> Floats:
    """For each grid, the mean squares of its rows' effects, its columns' and what is left."""
    centred = grids - grids.mean((1, 2), keepdims=True)
    first, second = centred.mean(2, keepdims=True), centred.mean(1, keepdims=True)
    return np.stack([(part**2).mean((1, 2)) for part in (first, second, centred - first - second)], axis=1)


def _shares(grids: Floats) -> Floats:
    parts = _parts(grids)
    return np.asarray(parts / np.maximum(parts.sum(1, keepdims=True), 1e-24))


def _lead(grids: Floats) -> Floats:
    parts = _parts(grids)
    return parts[:, :1] - parts[:, 1:2]


def _fisher_z(pairs: Floats) -> Floats:
    """For each pair of grids, of the correlation between their margins. NaN where one does not vary."""
    margins = np.concatenate([pairs.mean(2), pairs.mean(3)], axis=2) - pairs.mean((2, 3))[:, :, None]
    spread = np.sqrt((margins**2).sum(2).prod(1))
    r = margins.prod(1).sum(1) / np.where(spread < 1e-12, np.nan, spread)
    return np.asarray(np.arctanh(np.clip(r, -0.999999, 0.999999))[:, None])


def _slack(statistics: Callable[[Floats], Floats], grids: _Grids) -> Bounds:
    """How far down and up the missing negotiations could move each statistic, with every mean at its worse end."""
    centre, shape = grids.means[0], grids.least.shape
    one = np.eye(centre.size, dtype=np.bool_).reshape(-1, *shape)
    rises = statistics(np.where(one, grids.most, centre)) > statistics(np.where(one, grids.least, centre))
    rises, usual = rises.T.reshape(-1, *shape), statistics(centre[None])[0]
    lowest = statistics(np.where(rises, grids.least, grids.most)).diagonal()
    highest = statistics(np.where(rises, grids.most, grids.least)).diagonal()
    return np.fmax(usual - lowest, 0).round(10), np.fmax(highest - usual, 0).round(10)


def _grids(data: Dataset, names: Sequence[str]) -> dict[str, _Grids]:
    """Only for complete grids of two sides' emotions."""
    if len(data.emotions) != 2:
        return {}
    layout = Layout(data.frame, data.emotions)
    shape = [data.frame[name].n_unique() for name in data.emotions]
    unit = encode(data.frame["product" if layout.by_product else "repeat"])
    if unit.max() + 1 < TOO_FEW or layout.size != shape[0] * shape[1]:
        return {}
    grids = {}
    for of in map(data.metric, names):
        seen = observe(data.frame, of)
        means = _leaving_out(layout, unit, seen.numbers, layout.weights(seen.numbers, of))
        if np.isfinite(means).all():
            everything = layout.weights(seen.least, of, seen.missing)
            least, most = (layout.mean(end, everything).reshape(shape) for end in (seen.least, seen.most))
            grids[of.name] = _Grids(means.reshape(-1, *shape), least, most)
    return grids


@np.errstate(all="ignore")
def _leaving_out(layout: Layout, unit: Codes, numbers: Floats, weights: Weights) -> Floats:
    """Each group's mean from all units, then without each. A condition keeps its weight when it loses a unit."""
    cells, units = int(layout.cell.max()) + 1, int(unit.max()) + 1
    place = (unit + 1) * cells + layout.cell
    lost = (
        total(place, each, (units + 1) * cells).reshape(-1, cells)
        for each in (np.nan_to_num(numbers) * weights.each, weights.each, weights.among)
    )
    sums, sizes, rows = (each.sum(0) - each for each in lost)
    in_group = layout.group[one_of_each(layout.cell), None] == np.arange(layout.size)
    scale = np.where(rows > 0, rows[0] / rows, 0)
    return np.asarray((sums * scale) @ in_group / ((sizes * scale) @ in_group))


def _jackknife_error(results: Floats) -> Floats:
    """`results[0]` is from all the data, and each of the rest lacks one unit."""
    return np.asarray(np.sqrt((len(results) - 2) * results[1:].var(0)))
