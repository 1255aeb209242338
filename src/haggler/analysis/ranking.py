"""A ranking of the agents in cross-play, by payoff over all their games."""

from itertools import combinations

import numpy as np
import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.differences import surviving
from haggler.analysis.estimates import counts, figure
from haggler.analysis.intervals import Codes, Floats, Moments, mean_difference, total
from haggler.analysis.layout import Layout, Weights, cross, encode, ended, one_of_each
from haggler.analysis.observations import Observations, observe


def ranking(data: Dataset) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each agent's mean payoff had all met the same opponents in the same roles, best first, and a test of each
    agent's lead over each one below it.

    Both frames are empty if the games cannot tell agents from their roles.
    """
    if not (data.cross_play and data.payoff and data.available([data.payoff])):
        return pl.DataFrame(), pl.DataFrame()
    of = data.metric(data.payoff)
    seats = data.seats([of.source], data.treatments).drop_nulls("agent")
    seating, seen = _Seating(seats, ["role", *data.treatments]), observe(seats, of)
    known = _Fit(seating, seen.numbers)
    whole = _Fit(seating, (seen.least + seen.most) / 2) if seen.missing.any() else known
    if not (known.identified and whole.identified):
        return pl.DataFrame(), pl.DataFrame()
    alone = np.eye(len(seating.agents))
    scores = [_scenarios(known, whole, seen, each) for each in alone]
    order = sorted(range(len(scores)), key=lambda agent: -scores[agent][0].mean[0])

    standings, leads = [], []
    for agent in order:
        own = seating.agent == agent
        failed, unread = (own & ended(seats, how) for how in ("error", "unknown"))
        figures = figure(*scores[agent], of.bounded) | counts(seating.layout, own & known.weights.among, failed, unread)
        standings.append({"agent": [seating.agents[agent]], "metric": [of.name], **figures})
    for better, worse in combinations(order, 2):
        lead = surviving(*map(mean_difference, _scenarios(known, whole, seen, alone[better] - alone[worse])))
        leads.append({"agent": [seating.agents[better]], "opponent": [seating.agents[worse]], **lead})
    first, second = (pl.concat(pl.DataFrame(row, nan_to_null=True) for row in rows) for rows in (standings, leads))
    return first, second


class _Seating:
    """Who sat where. A cell is one role in one line-up of agents, under one choice of the study's other axes."""

    def __init__(self, seats: pl.DataFrame, circumstances: list[str]) -> None:
        self.agents: list[str] = seats["agent"].unique().sort().to_list()
        self.agent, negotiation = encode(seats["agent"]), encode(seats["_negotiation"])
        context = np.zeros(seats.height, np.intp)
        for name in circumstances:
            context = cross(context, encode(seats[name]))
        role = encode(seats["role"])
        line_up = np.full((negotiation.max() + 1, role.max() + 1), -1)
        line_up[negotiation, role] = self.agent
        cell = context
        for seated in line_up.T:
            cell = cross(cell, seated[negotiation] + 1)
        self.layout = Layout(seats.with_columns(condition=pl.Series(cell)), [])
        example, names = one_of_each(self.layout.cell), np.arange(len(self.agents))
        self.context: Codes = context[example]
        self.own: Floats = (self.agent[example, None] == names).astype(np.float64)
        self.opponents: Floats = (line_up[negotiation[example], :, None] == names).sum(1) - self.own


class _Fit:
    """Least squares on the cells' means: a payoff is a sum of effects of the circumstances, agent and opponents."""

    def __init__(self, seating: _Seating, payoffs: Floats) -> None:
        self._layout, self._context, rows = seating.layout, seating.context, np.isfinite(payoffs)
        self._sizes = total(self._layout.cell, rows)
        self._present = self._sizes > 0
        self.weights = Weights(self._layout.balance(rows), rows)
        even, agents = self._present / max(int(self._present.sum()), 1), len(seating.agents)
        # Two agents that only meet each other cannot be told from their opponents, who are then left out.
        for design in (np.hstack([seating.own, seating.opponents]), seating.own):
            against_average = np.zeros((agents, design.shape[1]))
            against_average[:, :agents] = np.eye(agents) - even @ seating.own
            self._design = np.column_stack([self._within_context(column) for column in design.T])
            self._solver = np.linalg.pinv(self._design, rcond=1e-9)
            self.identified = np.allclose(against_average @ self._solver @ self._design, against_average)
            if self.identified:
                means = total(self._layout.cell, np.nan_to_num(payoffs) * self.weights.each)
                self._scores = self._within_reason(even + against_average @ self._solver, seating, means)
                break

    def coefficients(self, agents: Floats) -> Floats:
        """What each row's cell counts for in this sum of the agents' scores."""
        return np.asarray((agents @ self._scores)[self._layout.cell])

    def moments(self, numbers: Floats, agents: Floats) -> Moments:
        """Of this sum of the agents' scores, as those of a plain mean of each row's pull on it."""
        cell, coefficients = self._layout.cell, self.coefficients(agents)
        weighted = np.nan_to_num(numbers) * self.weights.each
        means = total(cell, weighted)
        misfit = self._within_context(means) - self._design @ (self._solver @ means)
        cells, effects = int(self._present.sum()), np.linalg.matrix_rank(self._design, 1e-9)
        spare = cells - effects - len(np.unique(self._context[self._present]))
        # A cell with one game shows its noise only as misfit, some of which the fit has absorbed.
        fitted = cells
        if (self._sizes == 1).any():
            misfit = misfit * np.sqrt(cells / spare) if spare else means - means[self._present].mean()
            fitted = cells - spare if spare else 1
        pulls = (numbers - means[cell] + misfit[cell]) * coefficients * cells
        moments = self._layout.moments(pulls, self.weights)
        # Only the games that an agent's score rests on give it degrees of freedom.
        reliance = Weights(np.abs(coefficients) * self.weights.each, self.weights.among)
        games = self._layout.moments(numbers, reliance)
        free = 1 if self._layout.by_product else 1 - fitted / self._sizes.sum()
        return moments._replace(
            mean=np.array([coefficients @ weighted]).round(12),
            units=np.minimum(games.units * free + 1, games.units),
            rows=np.minimum(games.rows * free + 1, games.rows),
            spread=games.spread,
            showing=games.showing,
            lacking=games.lacking,
        )

    def _within_reason(self, scores: Floats, seating: _Seating, means: Floats) -> Floats:
        """Holds each score back towards the agent's plain mean, where the fit supposes a payoff worse or better than
        any seen against the opponents that it never met, such as a hardliner's below 0 against itself."""
        own = seating.own.T * self._present
        plain = own / own.sum(1, keepdims=True)
        unmet = np.maximum((own @ seating.opponents == 0).mean(1), 1 / len(own))
        shift = (scores - plain) @ means
        room = unmet * (np.where(shift < 0, means[self._present].min(), means[self._present].max()) - plain @ means)
        kept = np.divide(room, shift, out=np.ones_like(shift), where=np.abs(shift) > np.abs(room) + 1e-12)
        return np.asarray(plain + kept[:, None] * (scores - plain))

    def _within_context(self, column: Floats) -> Floats:
        means = total(self._context, column * self._present) / np.maximum(total(self._context, self._present), 1)
        return np.asarray((column - means[self._context]) * self._present)


def _scenarios(known: _Fit, whole: _Fit, seen: Observations, agents: Floats) -> tuple[Moments, Moments, Moments]:
    """From the known games, then with the missing ones at their worst and their best for this sum of scores."""
    moments = known.moments(seen.numbers, agents)
    if whole is known:
        return moments, moments, moments
    helps = whole.coefficients(agents) > 0
    worst, best = np.where(helps, seen.least, seen.most), np.where(helps, seen.most, seen.least)
    return moments, whole.moments(worst, agents), whole.moments(best, agents)
