"""From one choice of settings to a condition: its game, its players, its referee and its identity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import msgspec

from haggler.agents.model import ModelPlayer
from haggler.agents.player import Player
from haggler.agents.settings import AgentSettings
from haggler.core import conduct, registry
from haggler.core.digest import digest, version_of
from haggler.core.events import Row
from haggler.core.game import Game
from haggler.core.metric import Metric
from haggler.core.negotiation import WordLimits
from haggler.errors import InputError
from haggler.models.endpoints import server_of
from haggler.models.environment import load_environment
from haggler.models.settings import ProviderSettings
from haggler.readers.judge import Judge
from haggler.readers.referee import Referee
from haggler.store.design import ConditionRow, Item, Rules
from haggler.study.axes import Choice
from haggler.study.descriptions import load_description, name_of
from haggler.study.players import Group, located, make_player
from haggler.study.reading import OwnMetrics, own_metrics, referee_from
from haggler.study.schema import SeedSetting, StudySettings, validate
from haggler.study.setup import Setup
from haggler.study.source import Flat, Source, group_of, top_level


@dataclass(frozen=True)
class Condition:
    row: ConditionRow
    game: type[Game]
    referee: Referee
    metrics: Sequence[Metric]
    players: Mapping[str, Player] = field(default_factory=dict)
    """Empty when the transcripts were made elsewhere."""
    judges: Sequence[Judge] = ()
    servers: Mapping[str, str] = field(default_factory=dict)
    """For each model that a server of the user's choosing plays or referees, that server."""
    tag: str = ""
    """Ends the ids of its negotiations, where the study has the same play under several referees."""

    def game_over(self, item: Item) -> Game:
        return self.row.rules.build(item, self.game) if item.fields else self._without_item

    @cached_property
    def _without_item(self) -> Game:
        """Built once, since a game may keep what is slow to work out."""
        return self.row.rules.build(Item("", {}), self.game)

    def models(self) -> set[str]:
        """The language models that it calls."""
        names = {player.settings.model for player in self.players.values() if player.takes_prompt}
        return names | ({self.referee.model} if self.referee.model else set())

    def under_its_referee(self, tag: str = "") -> Condition:
        """The same, but stored apart from its play under any other referee."""
        server = self.servers.get(self.referee.model or "")
        referee = tag or (digest(self.referee.identity, server) if server else self.referee.identity)
        return replace(self, row=msgspec.structs.replace(self.row, digest=digest(self.row.digest, referee)), tag=tag)

    def with_servers(self, providers: Mapping[str, ProviderSettings]) -> Condition:
        """The same, but stored apart from its play or its reading on another server, where a name is another model."""
        servers = {name: at for name in self.models() if (at := server_of(name, providers))}
        models = [player.settings.model for player in self.players.values()]
        row, referee = self.row, servers.get(self.referee.model or "")
        if playing := [servers[name] for name in models if name in servers]:
            play = digest(row.play, playing)
            row = msgspec.structs.replace(row, digest=play, play=play)
        if referee:
            row = msgspec.structs.replace(row, reader=digest(row.reader, referee))
        return replace(self, row=row, servers=servers)


def make_condition(
    parts: tuple[object, ...], columns: Row, rules: Rules, game: type[Game], referee: Referee, own: OwnMetrics
) -> Condition:
    """`parts` are all that shapes its play."""
    if own.judges and not referee.model:
        raise InputError(
            f"'{own.judges[0].name}' is a question, which needs a language model. Add --referee provider/name."
        )
    play, reader = digest(*parts), digest(referee.identity, version_of("core", "games"), own.fingerprints)
    row = ConditionRow(digest=play, play=play, reader=reader, columns=columns, rules=rules, parts=parts)
    return Condition(row, game, referee, [*conduct.METRICS, *game.metrics, *own.metrics], judges=own.judges)


class Builder:
    """Holds what all conditions of a study share, and makes each distinct player and referee once."""

    def __init__(self, source: Source, study: StudySettings) -> None:
        load_environment()  # Before any code is imported, since agents commonly make their client then.
        self.root, self._study = source.root, study
        place = source.settings.get(("game",), source.root)
        self.name = _registered(study.game)
        with place.blamed():
            self.game, fingerprint = registry.find("games", self.name, place.base)
            if not (isinstance(self.game, type) and issubclass(self.game, Game)):
                raise ValueError("a game is a subclass of haggler.Game. See examples/market.py.")
            for name in ("parties", "public", "observe", "apply"):
                if getattr(self.game, name) is getattr(Game, name):
                    raise ValueError(f"the game must define `{name}`. See examples/market.py.")
        self._identity = f"{self.game.__name__} {fingerprint}" if fingerprint else self.name
        file, colon, attribute = self.name.removeprefix(registry.OWN).rpartition(".py:")
        if colon:  # So that `score` finds the file from any folder.
            self.name = f"{registry.OWN}{(place.base / file).resolve()}{colon}{attribute}"
        self.is_bundled = not fingerprint
        self.setup: Setup = resolve_name(self.game.setup)(source, self.game)
        self.own_metrics = own_metrics(source.settings.get(("metrics",)))
        self.varied: dict[tuple[str, str], frozenset[str]] = {}
        """By side (or `referee`) and model, the sampling settings that differ between conditions."""
        self._made: dict[object, Any] = {}

    def side(self, flat: Flat, side: str) -> Group:
        """A side's own settings come before `agents`, and those before the top-level `model`."""
        given = top_level(flat, ["model"]) | group_of(flat, "agents") | group_of(flat, side)
        if "model" not in given or given["model"].value is None:
            raise self.root.error(
                f"no model plays {side}. Add `--model provider/name`, or set `model` or `{side}.model` in the study."
            )
        return given | {"model": located(given["model"])}

    def condition(self, choice: Choice, default_referee: str | None) -> Condition:
        flat = choice.settings
        given = {side: self.side(flat, side) for side in self.setup.parties}
        agents = {side: validate(AgentSettings, given[side], self.game.side_defaults) for side in given}
        variant, seed = self.setup.variant(flat, agents), validate(SeedSetting, top_level(flat, ["seed"])).seed
        limits = {s: WordLimits(a.note_words if a.notes else None, a.message_words) for s, a in sorted(agents.items())}
        rules = Rules(self.name, variant.fields, limits)
        specimen = rules.build(self.setup.items[0], self.game)
        if not self.is_bundled:
            rules = msgspec.structs.replace(rules, public=specimen.public)
        players = {side: self._player(side, specimen, agents, given) for side in given}
        referee = self._referee(group_of(flat, "referee"), default_referee)

        columns = dict(variant.columns)
        for side, agent in agents.items():
            columns |= {f"{side}_model": agent.model, f"{side}_emotion": agent.emotion}
        if choice.case is not None:
            columns["case"] = choice.case
        for key in choice.axes:  # Each is shown as it was understood, not as it was typed.
            owner = {"referee": referee.settings, **agents}.get(key[0])
            if key[0] in ("agents", "model"):
                owner = next((agents[side] for side in agents if (side, key[-1]) not in flat), None)
            understood = dict(owner) if owner else {**variant.understood, "seed": seed}
            shown = understood.get(key[-1], flat[key].value)
            columns.setdefault(
                self.setup.column_for(key), _shown(name_of(flat[key]) if key[-1] == "description" else shown)
            )

        game = msgspec.Raw(msgspec.json.encode({self._identity: variant.fields, "word_limits": limits}))
        parts = game, seed, [(_shaping(agents[side]), players[side].identity()) for side in given]
        condition = make_condition(parts, columns, rules, self.game, referee, self.own_metrics)
        condition = replace(condition, players=players).with_servers(self._study.providers)
        # A scripted side acts on what the referee makes of the other side's words.
        reading_shapes_play = len({player.scripted for player in players.values()}) > 1
        return condition.under_its_referee() if reading_shapes_play else condition

    def _player(self, side: str, game: Game, agents: Mapping[str, AgentSettings], given: Mapping[str, Group]) -> Player:
        others = [other for other in agents if other != side]
        key = (repr((side, agents[side], [agents[other].description for other in others])), *game.prompts.values())
        if key not in self._made:
            described = [load_description(given[other].get("description")) for other in others]
            self._made[key] = make_player(agents[side], given[side], game, side, self._study, described)
            if isinstance(player := self._made[key], ModelPlayer):
                self._made[key] = player.varying(self.varied.get((side, player.settings.model), frozenset()))
        made: Player = self._made[key]
        return made

    def _referee(self, given: Group, default: str | None) -> Referee:
        key = repr({name: each.value for name, each in given.items()})
        if key not in self._made:
            made = referee_from(given, default)
            self._made[key] = replace(made, varied=self.varied.get(("referee", made.model or ""), frozenset()))
        referee: Referee = self._made[key]
        return referee


def _registered(game: object) -> str:
    """The registry's name for what a study gives as its `game`."""
    if isinstance(game, str):
        name = game.strip() if "/" in game else game.strip().lower()
        if registry.has("games", name):
            return name
    return registry.GAME_FILES


def _shaping(settings: AgentSettings) -> Row:
    """Without defaults, so that a new setting changes no identity. Templates count by their text, not their path."""
    return settings.model_dump(exclude_defaults=True, exclude={"prompts", "system_prompt"})


def _shown(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, list | tuple | dict) else value
