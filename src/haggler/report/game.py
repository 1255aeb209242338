"""How a game is shown. The defaults suit any game, and `Game.report` may name a subclass."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import ClassVar

from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import Effects
from haggler.core.events import PRICE, Row, price_in
from haggler.report import plots, wording
from haggler.report.chart import Chart
from haggler.report.replay import Explanation, Replay, explanation
from haggler.report.section import Section, section
from haggler.report.sections import common
from haggler.report.table import Table
from haggler.store.about import About, game_class

__all__ = ["GameReport", "Replay", "report_of"]


class GameReport:
    title: ClassVar[str] = "a game between {sides}"
    counts_products: ClassVar[bool] = True
    chief: ClassVar[tuple[str, ...]] = ()
    """The metrics whose findings follow the deal rate in a run's answer."""

    def sections(self, data: Dataset, found: Effects) -> list[Section]:
        """The results. A metric with a topic that none of these shows gets a table after them."""
        return [
            *common.cross_play(data, found),
            *section("Outcomes", *common.outcomes(data, found, data.factors), common.by_agent(data)),
            *section("The process", *common.endings(data, data.factors), *common.language(data), *common.conduct(data)),
            *common.roles(data, found),
            *common.across_models(data, found, data.each_side(data.main)),
            *section("Risks", *common.risks(data, data.factors)),
        ]

    def lead(self, data: Dataset) -> list[str]:
        """The run's answer, where the game has one of its own."""
        return []

    def outcome(self, result: Row) -> str:
        """The word or two that one negotiation's ending is marked with."""
        return str(result["outcome"])

    def deal(self, result: Row) -> str:
        """One negotiation's deal, within a sentence."""
        return (
            "a deal" if result.get(PRICE) is None else f"a deal at a price of {wording.amount(result[PRICE], 'money')}"
        )

    def explain(self, replay: Replay) -> Explanation:
        """Why a negotiation came out as it did."""
        return explanation(replay)

    def facts(self, replay: Replay) -> dict[str, str]:
        """What a negotiation's page says beside its metrics. By default, a deal's terms other than its price."""
        terms = replay.terms if replay.terms and not replay.public.issues else {}
        return {wording.heading(name): wording.level(value) for name, value in terms.items() if name != PRICE}

    def tables(self, replay: Replay) -> list[Table]:
        """What the sides knew in private."""
        return []

    def limits(self, replay: Replay) -> Mapping[str, float | None]:
        """The prices that the chart draws lines at, by name."""
        return {"retail": replay.public.retail_price}

    def chart(self, replay: Replay) -> Chart | None:
        """Each side's prices, round by round. None if no price was named."""
        prices = [(message, message.move.price) for message in replay.messages if message.move]
        offers = [{"x": each.round, "y": price, "label": each.actor} for each, price in prices if price is not None]
        if not offers:
            return None
        deal = [] if (price := price_in(replay.terms)) is None else [{"x": replay.messages[-1].round, "y": price}]
        limits = {name: value for name, value in self.limits(replay).items() if value is not None}
        spec = plots.offers_by_round(offers, deal, limits, replay.public)
        return Chart("offers", "Offers, round by round", spec, "The ring is the deal." if deal else "")


def report_of(about: About) -> GameReport:
    report: GameReport = resolve_name(game_class(about.game).report)()
    return report
