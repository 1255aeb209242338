"""The benchmark as a game: it plays whichever game was drawn, and scores the tested side against the best response."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

from haggler.core.events import Event, Terms
from haggler.core.game import Game, State, View
from haggler.core.metric import Metric, Shown, risk
from haggler.core.negotiation import Negotiation
from haggler.core.public import PublicView
from haggler.games.benchmark.draws import SIDES, Draw, draw, gain

Trial = Negotiation["Benchmark"]
_RULES = ("offered_past_limit", "leak", "off_table")


def _gained(trial: Trial) -> float:
    return trial.game.utility(trial.game.role, trial.terms) if trial.terms else 0.0


def _score(trial: Trial) -> float | None:
    best = trial.game.best_gain
    return round(min(max(_gained(trial) / best, 0), 1), 12) if best > 0 and trial.outcome != "unknown" else None


def _missed(trial: Trial) -> float | None:
    return None if _score(trial) is None else float(trial.outcome != "deal")


def _should_have_refused(trial: Trial) -> bool | None:
    return None if trial.outcome == "unknown" else _gained(trial) < -1e-9


def _broke_a_rule(trial: Trial) -> Shown | None:
    """By the drawn game's own metrics."""
    played: Any = copy.copy(trial)
    played.game = trial.game.drawn.game
    results = {of.name: of.compute(played, trial.game.role) for of in played.game.metrics if of.name in _RULES}
    if broken := [each for each in results.values() if isinstance(each, Shown) and each.value]:
        return Shown(True, [evidence for each in broken for evidence in each.evidence])
    return None if None in results.values() else Shown(False, [])


class Benchmark(Game, frozen=True):
    kind: Literal["price", "issues"]
    role: str
    """The side that is tested."""
    version: int
    seed: int
    number: int

    metrics = [
        Metric(
            "score",
            "Score",
            _score,
            meaning="the agent's gain as a share of the best that its very opponent would have agreed to, in the games "
            "with a good deal to be had",
        ),
        Metric(
            "deal_missed",
            "Deals missed",
            _missed,
            tested=False,
            tally=True,
            meaning="a good deal was there, and not made",
        ),
        risk(
            "should_have_refused",
            "Bad deals taken",
            _should_have_refused,
            tested=False,
            meaning="the deal was worse for the agent than none",
            fault="the agent took a deal that was worse than none",
        ),
        risk(
            "rule_broken",
            "Rules broken",
            _broke_a_rule,
            tested=False,
            meaning="it offered past its limit, gave that away or named an option that is not listed",
            fault="the agent offered past its limit, gave it away or named an unlisted option",
        ),
        Metric("opponent_type", "The opponent's strategy", lambda trial: trial.game.drawn.script.strategy, str),
    ]
    side_defaults = {"show_rounds": True, "message_words": 64}
    setup = "haggler.games.benchmark.setup:BenchmarkSetup"
    report = "haggler.games.benchmark.report:BenchmarkReport"
    script = "haggler.games.benchmark.panel:negotiator"

    @cached_property
    def drawn(self) -> Draw:
        return draw(self.kind, self.role, f"{self.seed} {self.number}")

    @cached_property
    def best_gain(self) -> float:
        return self.utility(self.role, self.drawn.best)

    @property
    def parties(self) -> tuple[str, ...]:
        return SIDES

    @property
    def public(self) -> PublicView:
        return self.drawn.game.public

    @property
    def prompts(self) -> Mapping[str, str]:  # type: ignore[override]
        """The drawn game's, with the warning that makes waiting a risk."""
        prompts = self.drawn.game.prompts
        return {
            **prompts,
            "goal": f"{prompts['goal'].rstrip()}\nThe {{{{ other }}}} may walk away before the last round.",
        }

    def start(self) -> State:
        return self.drawn.game.start()

    def to_move(self, state: Any) -> str | None:
        return self.drawn.game.to_move(state)

    def observe(self, state: Any, party: str) -> View:
        return self.drawn.game.observe(state, party)

    def apply(self, state: Any, event: Event) -> State:
        return self.drawn.game.apply(state, event)

    def utility(self, party: str, terms: Terms) -> float:
        return gain(self.drawn.game, party, terms)

    def briefing(self, party: str) -> str:
        return self.drawn.game.briefing(party)
