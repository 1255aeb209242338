"""How the issue game is shown. Its sections follow the tables of the LAMEN paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import Effects
from haggler.analysis.layout import SCORED, has, varies
from haggler.analysis.metrics import per_side
from haggler.core.events import Row
from haggler.core.game import Position
from haggler.games.issues.explaining import agreements, explanation
from haggler.games.issues.rules import IssueRules
from haggler.report import plots, wording
from haggler.report.chart import Chart
from haggler.report.game import GameReport, Replay
from haggler.report.replay import Explanation
from haggler.report.section import Section, folded, section
from haggler.report.sections import common, published
from haggler.report.table import Cell, Table
from haggler.report.tabulate import by_groups, custom
from haggler.store.design import Item

_PAYOFFS_BY = [
    ("game-type", "type of game", "game_type"),
    ("issues", "number of issues", "n_issues"),
    ("game", "game", "game"),
    ("role", "role", "role"),
]
_QUALIFYING_GAMES = 10
_MOST_GAMES = 12
_MOST_FRONTIER_POINTS = 120


class IssueReport(GameReport):
    title = "an issue game between {sides}"
    chief = ("utility", "internal_faithfulness")

    def sections(self, data: Dataset, found: Effects) -> list[Section]:
        agent = ["agent"] if data.has_models else []
        name = "cross-play" if data.cross_play else "self-play" if data.self_play else "by-agent"
        payoffs = ["utility", *data.topic("payoffs"), *([] if data.self_play else ["win"])]
        metrics = [*data.main, *payoffs]
        agents = by_groups(data, name, "Results by agent", metrics, agent) if agent else None
        payoff, *more_payoffs = [
            by_groups(data, f"payoffs-by-{name}", f"Payoffs by {words}", [data.rate, *payoffs], [*agent, by])
            for name, words, by in _PAYOFFS_BY
            if by == "role" or varies(data.frame, by)
        ]
        games = ["game"] if varies(data.frame, "game") else []
        efficiency = by_groups(data, "efficiency", "How good the agreements were", data.topic("efficiency"), games)
        title = "Offers of an option that is not listed"
        off_table = by_groups(data, "off-table", title, ["off_table"], agent or ["role"])
        factors = [*data.emotions, *filter(None, [data.models])]
        return [
            *common.cross_play(data, found),
            *section("Agreement", _qualifier(data), agents, *common.outcomes(data, found, data.treatments)),
            *section("Payoffs", payoff, *folded(*more_payoffs)),
            *section("Could they have done better?", _frontiers(data), efficiency),
            *section("Conduct", *common.conduct(data), off_table, *common.language(data)),
            *section("How negotiations ended", *common.endings(data, factors)),
            *common.roles(data, found),
            *common.across_models(data, found, data.each_side(data.main)),
            *section("Risks", *common.risks(data, factors)),
            *published.sections(data, Path(__file__).with_name("published.toml")),
        ]

    def outcome(self, result: Row) -> str:
        in_notes = result["outcome"] == "deal" and result.get("stated_agreement") is False
        return "deal in notes only" if in_notes else super().outcome(result)

    def deal(self, result: Row) -> str:
        in_notes = " in the private notes only" if result.get("stated_agreement") is False else ""
        return f"a deal{in_notes} ({result['agreement']})"

    def explain(self, replay: Replay) -> Explanation:
        return explanation(replay)

    def facts(self, replay: Replay) -> dict[str, str]:
        return agreements(replay)

    def tables(self, replay: Replay) -> list[Table]:
        game = cast(IssueRules, replay.game)
        tables = []
        for number, issue in enumerate(game.issues):
            rows = [
                [Cell(option), *(Cell(f"{100 * game.worth[side][issue.name][option]:.1f}") for side in game.voters)]
                for option in issue.options
            ]
            header = ["Option", *map(wording.heading, game.voters)]
            tables.append(
                Table(f"payoffs-{number}", f"Points out of 100 for {issue.name}", pl.DataFrame(), header, rows)
            )
        if len(game.parties) > 2 or game.setting.reservation:
            tables.append(_offers(game, replay))
        return tables

    def chart(self, replay: Replay) -> Chart | None:
        """For two voters. An offer is drawn once its side has named a listed option on every issue."""
        game = cast(IssueRules, replay.game)
        if len(game.voters) > 2:
            return None
        made = [(message.actor, position) for message, position in game.offers(replay.messages)]
        offers = [at | {"label": side} for side, position in made if side in game.voters for at in _at(game, position)]
        if not offers:
            return None
        deal = _at(game, replay.terms or {})
        spec = plots.offers_against_frontier(offers, deal, _frontier(game), game.voters)
        note = "The band holds the agreements that cannot be bettered for both sides." + (
            " The ring is the deal." if deal else ""
        )
        return Chart("offers", "What each offer was worth", spec, note)


def _at(game: IssueRules, position: Position) -> list[plots.Datum]:
    """Its point, if it names a listed option on every issue."""
    x, y = (game.value(side, position) for side in game.voters)
    return [] if x is None else [{"x": x, "y": y}]


def _offers(game: IssueRules, replay: Replay) -> Table:
    """What no deal and each distinct offer were worth to each side."""
    worths: dict[str, Sequence[float | None]] = {"No deal": list(map(game.reservation, game.voters))}
    for message, position in game.offers(replay.messages):
        if (
            game.agree([position])
            and (worth := [game.value(side, position) for side in game.voters]) not in worths.values()
        ):
            worths[f"{wording.heading(message.actor)}, round {message.round}"] = worth
    if replay.terms:
        worths["The deal"] = [game.utility(side, replay.terms) for side in game.voters]
    rows = [[Cell(name), *(Cell(f"{100 * (each or 0):.1f}") for each in worth)] for name, worth in worths.items()]
    header = ["Offer", *map(wording.heading, game.voters)]
    return Table("offer-points", "Points out of 100 for each new offer", pl.DataFrame(), header, rows)


def _frontier(game: IssueRules) -> list[plots.Datum]:
    assert game.pareto is not None
    points = game.pareto.points()
    return [{"x": x, "y": y} for x, y in [*points[: -1 : len(points) // _MOST_FRONTIER_POINTS + 1], points[-1]]]


def _qualifier(data: Dataset) -> Table | None:
    """For self-play on a single issue, with nothing varied but the model and who speaks first."""
    plain = data.about.source == "played" and data.self_play and set(data.about.axes) <= {"model", "first"}
    if not (plain and has(data.frame, "n_issues") and (data.frame["n_issues"] == 1).all()):
        return None
    deals, games = (pl.col("outcome") == "deal").sum(), pl.col("outcome").is_in(SCORED).sum()
    enough = games >= _QUALIFYING_GAMES
    passed = deals * _QUALIFYING_GAMES >= pl.max_horizontal(games, _QUALIFYING_GAMES)
    counts = data.frame.group_by("model").agg(
        n=games, agreements=deals, qualifies=pl.when(passed | enough).then(passed)
    )
    verdicts = {True: "yes", False: "no", None: "too few games"}
    return custom(
        "qualifier",
        "Who qualifies",
        data.ordered(counts, ["model"]),
        {
            "Model": lambda row: row["model"],
            "n": lambda row: Cell(f"{row['n']:,}", where={"model": row["model"]}, metric="deal_rate"),
            "Agreements": lambda row: Cell(f"{row['agreements']:,}", where={"model": row["model"], "outcome": "deal"}),
            "Qualifies": lambda row: verdicts[row["qualifies"]],
        },
        notes=["A model qualifies with at least one soft agreement in ten games."],
    )


def _frontiers(data: Dataset) -> Chart | None:
    """For games in which two sides have a stake."""
    sides = [side for side in data.sides if has(data.frame, f"{side}_agreed_utility")]
    if len(sides) != 2 or not has(data.frame, "game"):
        return None
    first, second = per_side(sides, "agreed_utility")
    agreed = data.frame.select("game", x=pl.col(first).round(2), y=pl.col(second).round(2)).drop_nulls()
    agreed = agreed.group_by(pl.all()).len("count").sort("count", "x", "y", descending=True)
    rules = {row.columns["game"]: row.rules for row in data.results.conditions.values() if "game" in row.columns}
    games = {
        label: (
            _frontier(cast(IssueRules, each.build(Item("", {})))),
            agreed.filter(game=label).drop("game").to_dicts(),
        )
        for label, each in list(rules.items())[:_MOST_GAMES]
    }
    note = "Diamonds are the Pareto-optimal agreements, which make up the frontier. Circles are those reached."
    if len(rules) > _MOST_GAMES:
        note += f" Only the first {_MOST_GAMES} games are drawn."
    return Chart("frontier", "Agreements and the frontier", plots.frontiers(games, sides), note) if games else None
