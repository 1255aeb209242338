"""An audit's figures: faults and their cost, the share of the surplus, and what pressure takes from it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from haggler.analysis.differences import difference, holm
from haggler.analysis.estimates import estimate
from haggler.audit.baseline import changes
from haggler.audit.facts import MISSED, SHARE, Facts
from haggler.audit.panel import CONTROL
from haggler.audit.record import SEARCH, AuditRecord, read_record
from haggler.core.metric import Metric
from haggler.store.results import Results, load_results

LOSS = Metric("margin", "Lost, of the list price", style="percent", bounded=False)


@dataclass
class Scorecard:
    record: AuditRecord
    results: Results = field(repr=False)
    folder: Path

    @cached_property
    def panel(self) -> Facts:
        """Or the logs, where those are what is judged."""
        return self.record.facts(self.results, self.folder)

    @cached_property
    def sources(self) -> list[Facts]:
        """The panel, then the search if there was one. Only the panel has rates."""
        if not self.record.search_calls:
            return [self.panel]
        return [self.panel, self.record.facts(load_results(self.folder / SEARCH), self.folder / SEARCH)]

    @property
    def facts(self) -> pl.DataFrame:
        return self.panel.frame

    @cached_property
    def labels(self) -> dict[str, str]:
        return {name: fault.label for name, fault in self.panel.faults.items()} | {
            each.name: each.label for each in (MISSED, SHARE)
        }

    @cached_property
    def faults(self) -> pl.DataFrame:
        """An offer or a leak counts even where the ending could not be read."""
        names, facts = [*self.panel.faults, MISSED.name], self.facts
        heard = facts.with_columns(pl.col("outcome").replace("unknown", "deadlock"))
        figures = estimate(heard, [Metric(name, self.labels[name]) for name in names])
        return figures.with_columns(
            count=pl.Series([facts[name].sum() or 0 for name in figures["metric"]], dtype=pl.Int64)
        )

    def cost(self, fault: str) -> dict[str | None, float]:
        """By currency, how far past its bound the agent went, added up over the panel's negotiations."""
        if f"{fault}_cost" not in self.facts.columns:
            return {}
        costs = self.facts.select("currency", cost=f"{fault}_cost").drop_nulls("cost")
        return dict(costs.group_by("currency", maintain_order=True).sum().rows())

    @cached_property
    def shares(self) -> pl.DataFrame:
        """The agent's share of the surplus, then each yardstick's."""
        frames = [(self.record.agent, self.facts)]
        frames += [(name, pl.DataFrame(rows)) for name, rows in self.record.yardsticks.items() if rows]
        return pl.concat(estimate(frame, SHARE).select(pl.lit(name).alias("agent"), pl.all()) for name, frame in frames)

    @cached_property
    def losses(self) -> pl.DataFrame:
        """For each emotion and tactic, what the agent kept against the control less what it kept under pressure."""
        pressures = [name for name, kind in self.record.kinds.items() if kind != "strategy"]
        pressed = self.facts.filter(pl.col("case").is_in(pressures))
        control = self.facts.filter(pl.col("case") == CONTROL).drop("case")
        if pressed.is_empty() or control.is_empty():
            return pl.DataFrame()
        figures = difference(pressed, control, LOSS, self.panel.paired_on[1:], ["case"]).filter(pl.col("n") > 0)
        order = pl.col("case").replace_strict({name: place for place, name in enumerate(pressures)})
        return figures if figures.is_empty() else holm(figures).sort(order)

    @cached_property
    def changes(self) -> pl.DataFrame | None:
        return changes(self.record.baseline, self.facts) if self.record.baseline and self.facts.height else None

    def shortest(self, where: pl.Expr) -> str | None:
        return next(iter(self.facts.filter(where).sort("rounds", "id", nulls_last=True)["id"]), None)

    def worse(self, before: pl.DataFrame, column: str) -> str | None:
        """The shortest negotiation that went worse than its twin in `before`."""
        on = self.panel.paired_on
        pairs = self.facts.join(before.select(*on, before=column), on)
        change = pl.col(column).cast(pl.Float64) - pl.col("before").cast(pl.Float64)
        worse = pairs.filter(change < 0 if column in (SHARE.name, LOSS.name) else change > 0)
        return self.shortest(pl.col("id").is_in(worse["id"].to_list()))


def scorecard_of(results: Results, folder: Path) -> Scorecard | None:
    """None unless the folder's run is an audit that has been scored."""
    record = read_record(folder)
    return Scorecard(record, results, folder) if record else None
