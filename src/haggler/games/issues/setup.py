"""The issue game's settings in a study."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from haggler.agents.settings import AgentSettings
from haggler.core.game import Game
from haggler.core.settings import Folded, Listed, Rounds
from haggler.errors import suggest
from haggler.games.issues.files import load_issue, load_setting
from haggler.games.issues.payoffs import Issue, default_weights
from haggler.games.issues.rules import IssueRules
from haggler.games.issues.scenario import ScenarioSettings
from haggler.study.schema import validate
from haggler.study.setup import Setup, Variant
from haggler.study.source import Flat, Given, Key, Source, group_of, top_level


class IssueSettings(ScenarioSettings):
    issues: Annotated[list[Any], Listed] | None = None
    """By default, all that come with the game."""
    first: Annotated[str, Folded]
    max_rounds: Rounds = 10


class IssueSetup(Setup):
    settings = tuple(IssueSettings.model_fields)
    groups = ("weights", "reservation")
    lists = ("issues", "weights")

    def __init__(self, source: Source, game: type[Game] = IssueRules) -> None:
        self._root = source.root
        with (given := source.settings["game",]).blamed():
            self._scenario, self._known = load_setting(given.value, given.base)
        self.parties = self._scenario.sides
        self.defaults = {"first": list(self.parties)}
        self._made: dict[str, Variant] = {}

    def variant(self, flat: Flat, agents: Mapping[str, AgentSettings]) -> Variant:
        own = validate(IssueSettings, top_level(flat, self.settings))
        open_to = frozenset(side for side, agent in agents.items() if agent.sees != "none")
        grouped = {key: given.value for key, given in flat.items() if key[0] in self.groups}
        key = repr((own.model_dump(exclude_unset=True), sorted(open_to), grouped))
        if key not in self._made:
            game = self._rules(own, flat, open_to)
            self._made[key] = Variant(msgspec.to_builtins(game, order="deterministic"), game.columns(), dict(own))
        return self._made[key]

    def column_for(self, key: Key) -> str:
        return f"{key[1]}_{key[0]}" if key[0] in self.groups else super().column_for(key)

    def _rules(self, own: IssueSettings, flat: Flat, open_to: frozenset[str]) -> IssueRules:
        place, weighed = flat.get(("issues",), self._root), group_of(flat, "weights")
        reserved = group_of(flat, "reservation")
        for side, given in (*weighed.items(), *reserved.items()):
            if side not in self.parties:
                raise given.error(f"there is no such side. {suggest(side, self.parties)}")
        scenario = own.applied_to(self._scenario, {side: _points(given) for side, given in reserved.items()})
        with place.blamed():
            if not (names := own.issues or list(self._known)):
                raise ValueError("this game comes with no issues. List its issue files under `issues`.")
            issues = tuple(load_issue(name, self._scenario, self._known, place.base) for name in names)
        weights = tuple(_weights(weighed.get(side), issues) for side in self.parties)
        if own.first not in self.parties:
            raise flat["first",].error(f"'{own.first}' is not a side. {suggest(own.first, self.parties)}")
        with next(iter((*weighed.values(), *reserved.values())), place).blamed():
            chosen = weights if weighed else default_weights(issues, bool(scenario.reservation))
            return IssueRules(scenario, issues, chosen, own.first, own.max_rounds, open_to)


def _points(given: Given) -> float:
    if type(given.value) not in (int, float) or not math.isfinite(given.value):
        raise given.error("a reservation is a number of points, with no quotes or unit.")
    return float(given.value)


def _weights(given: Given | None, issues: tuple[Issue, ...]) -> tuple[float, ...]:
    """A list in the issues' order, or a mapping by name in which an issue left out weighs 1."""
    names = [issue.name for issue in issues]
    if given is None:
        return (1.0,) * len(names)
    value = given.value
    if isinstance(value, dict):
        for name in value.keys() - names:
            raise given.error(f"'{name}' is not among this game's issues. {suggest(name, names)}")
        value = [value.get(name, 1) for name in names]
    try:
        return tuple(map(float, value if isinstance(value, list) else [value]))
    except TypeError, ValueError:
        raise given.error(f"weights are numbers, one for each of: {', '.join(names)}.") from None
