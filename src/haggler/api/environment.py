"""A study as an environment for training, with Gymnasium's calling convention."""

import math
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, lru_cache
from random import Random
from typing import Any, Self

from haggler.agents.python import parts_of
from haggler.api.playing import Agents, Study, source_of
from haggler.core.events import Event, Row
from haggler.core.game import Game, View
from haggler.core.metric import Shown
from haggler.core.negotiation import Negotiation, chat_of
from haggler.core.play import Cue, Speech
from haggler.errors import InputError, suggest
from haggler.models.pool import Pool
from haggler.runner.episode import Episode, Purse
from haggler.runner.session import Limits
from haggler.study.axes import read_cases
from haggler.study.conditions import Builder
from haggler.study.plan import Plan, make_plan
from haggler.study.schema import StudySettings, validate
from haggler.study.source import Source, top_level

_ACTION = ("act", "of", "price", "terms", "text", "to")


class Observation:
    """What a Python agent is given on its turn."""

    def __init__(self, view: View, messages: Sequence[Event]) -> None:
        self.view = view
        self.messages = messages
        """Each has its `actor`, `text` and `move`."""

    def __repr__(self) -> str:
        return f"Observation(view={self.view!r}, chat={self.chat!r})"

    @cached_property
    def chat(self) -> list[dict[str, str]]:
        return chat_of(self.messages)


class Environment:
    """Each episode is one negotiation, drawn from the study's conditions and products."""

    def __init__(self, plan: Plan, role: str, max_cost: float | None) -> None:
        self._payoff = next((of for of in plan.conditions[0].metrics if of.payoff and of.sided), None)
        pool = Pool(plan.study.providers, plan.study.prices, max_cost=max_cost, spent=0, notify=warnings.warn)
        pool.check(sorted(plan.models()))
        self._plan, self._role, self._purse = plan, role, Purse(pool)
        self._game_of = lru_cache(4096)(lambda condition, item: plan.conditions[condition].game_over(plan.items[item]))
        self._random = Random()
        self._episode: Episode | None = None

    @property
    def cost(self) -> float | None:
        """The dollars that its models have cost so far, or None if a price is unknown."""
        return self._purse.cost

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Observation, Row]:
        """Starts an episode, and plays up to the role's first turn. `info` describes it, secrets included."""
        if seed is not None:
            self._random.seed(seed)
        self._end_episode()
        plan = self._plan
        condition, item = (self._random.randrange(len(each)) for each in (plan.conditions, plan.items))
        self._game: Game = self._game_of(condition, item)
        self._info = plan.conditions[condition].row.columns | plan.items[item].columns
        self._info.pop(f"{self._role}_model", None)  # The caller has that seat.
        self._episode = Episode(
            plan.conditions[condition], self._game, self._role, self._random.getrandbits(48), self._purse
        )
        self._at = self._episode.advance()
        return self._observation(), dict(self._info)

    def step(self, action: str | Mapping[str, Any]) -> tuple[Observation, float, bool, bool, Row]:
        """Takes what a Python agent would return. Gives the observation, reward, terminated, truncated and info.

        An episode whose ending nobody could read is truncated, and its reward is NaN.
        """
        if (episode := self._episode) is None:
            raise InputError("No episode is under way. Call `reset` first.")
        if isinstance(self._at, Cue):  # Otherwise the others ended it before the role's first turn.
            speech, self._episode = self._speech(action), None  # After an error, play cannot go on.
            self._at, self._episode = episode.advance(speech), episode
        if isinstance(played := self._at, Cue):
            return self._observation(), 0.0, False, False, {}
        self._end_episode()
        unknown = played.outcome == "unknown"
        info = self._info | {"outcome": played.outcome, "terms": played.terms, "rounds": played.rounds}
        return self._observation(), math.nan if unknown else self._reward(played), not unknown, unknown, info

    def close(self) -> None:
        self._end_episode()
        self._purse.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _speech(self, action: object) -> Speech:
        if not isinstance(action, str | Mapping):
            raise InputError('An action is text, or a mapping such as {"act": "offer", "price": 80}.')
        if isinstance(action, Mapping) and (unknown := [key for key in action if key not in _ACTION]):
            raise InputError(f"An action has no key {unknown[0]!r}. {suggest(str(unknown[0]), _ACTION)}")
        try:
            text, move, to = parts_of(action, self._game.public)
        except ValueError as error:
            raise InputError(f"That is not an action: {error}") from None
        if not (text or move):
            raise InputError("An action needs `text`, or an `act`.")
        # A declared move needs no reading.
        return (
            Speech(text or self._game.public.words_for(move), move, generated=True, to=to)
            if move
            else Speech(text, to=to)
        )

    def _observation(self) -> Observation:
        if isinstance(at := self._at, Cue):
            return Observation(at.view, at.messages)
        heard = [message for message in at.messages if message.reaches(self._role)]
        return Observation(self._game.observe(at.state, self._role), heard)

    def _reward(self, played: Negotiation[Game]) -> float:
        """Where the game's payoff does not apply, as with no surplus to share, a deal is worth its plain utility."""
        value = self._payoff.compute(played, self._role) if self._payoff and self._payoff.compute else None
        if value is None:
            return played.game.utility(self._role, played.terms) if played.terms else 0.0
        return float(value.value if isinstance(value, Shown) else value)

    def _end_episode(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            episode.close()


def env(
    study: Study,
    role: str,
    *,
    model: Agents | None = None,
    referee: str | None = None,
    set: Mapping[str, Any] | None = None,
    max_cost: float | None = None,
) -> Environment:
    """An environment in which the caller plays `role`, against the study's other sides. Nothing is stored.

    The reward comes on the last step, and is the role's payoff: its share of the surplus, or its utility.
    """
    role = role.strip().lower()
    with ExitStack() as names:
        plan = make_plan(_with_seat_free(source_of(study, model, referee, set, names), role))
    return Environment(plan, role, Limits(max_cost=max_cost).max_cost)


def _with_seat_free(source: Source, role: str) -> Source:
    study = validate(StudySettings, top_level(source.settings, StudySettings.model_fields))
    if role not in (parties := Builder(source, study).setup.parties):
        raise InputError(f"'{role}' is not a side of this game. {suggest(role, parties)}")
    settings = {key: given for key, given in source.settings.items() if key[0] not in (role, "pairing", "precision")}
    cases = read_cases(settings.get(("cases",)))
    free = [place for place, case in enumerate(cases.values()) if not {(role,), (role, "model")} & case.keys()]
    if len(free) < len(cases):  # The others have someone else in that seat.
        given = settings["cases",]
        if not free:
            raise given.error(f"every case says who plays the {role}, which is your seat. Take that out.")
        listed = list(given.value.items() if isinstance(given.value, dict) else given.value)
        settings["cases",] = replace(given, value=type(given.value)(listed[place] for place in free))
    if all(any(key in settings for key in [(side,), (side, "model")]) for side in parties if side != role):
        settings = {key: given for key, given in settings.items() if key != ("model",) or key in source.overrides}
    return replace(source, settings=settings | {(role, "model"): replace(source.root, value="human")})
