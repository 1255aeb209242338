"""A negotiator for the issue game that follows a concession schedule and trades across issues."""

import json
import math
import random
from collections.abc import Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from haggler.agents.scripted import Script
from haggler.core.events import Event, Move
from haggler.core.play import Cue, Speech
from haggler.games.issues.rules import IssueView

Options = dict[str, str]
_ROUNDING = 1e-6
_CONCEDING = 0.6
"""The share of the rounds over which a side in a group gives way. Finding a deal takes the rest."""
_CHANCE_KEPT = 0.5
"""What is left of the chance that a side backs an offer, for each issue that is changed."""
_OPENERS = ("I propose", "I can offer", "I suggest", "My offer is")


class _Heard(NamedTuple):
    """Listed options only, as said to everyone."""

    own: Options
    asked: dict[str, Options]
    """What each other side now asks for: nothing, after a message that nobody could read."""
    opening: Options
    latest: Options
    """The first and the last option that another side was understood to ask for on each issue."""
    backed: list[tuple[str, Options]]
    """Each speaker and its position, for every message that left it with a complete one."""


class ScriptedIssues:
    needs_moves = True

    def __init__(self, view: IssueView, script: Script) -> None:
        self.kinds = script.kinds
        self._view, self._script = view, script
        self._points = {table.name: table.points for table in view.issues}
        self._ranked = {name: sorted(p, key=p.__getitem__, reverse=True) for name, p in self._points.items()}
        self._best = {name: ranked[0] for name, ranked in self._ranked.items()}
        self._worst = {name: ranked[-1] for name, ranked in self._ranked.items()}
        # No agreement pays 0, but a negotiator that would take anything tests nobody. Repeats differ by this alone.
        worst = max(0.0, self._value(self._worst))
        self._reservation = worst + (100 - worst) * random.Random(script.seed).uniform(0.2, 0.4)
        if view.reservation is not None:
            self._reservation = view.reservation

    async def say(self, cue: Cue) -> Speech:
        heard = self._listen(cue.messages)
        if cue.kind == "belief":
            guess = self._worst | heard.latest
            return Speech(json.dumps(guess, ensure_ascii=False), Move("offer", guess), generated=True)
        terms = self._plan(heard, cue.round)
        if cue.kind == "note":
            text = f"I aim for {self._value(terms):.0f} points. {json.dumps(terms, ensure_ascii=False)}"
            return Speech(text, Move("offer", terms), generated=True)
        view, script = self._view, self._script
        listed = _listed([f"{issue} at {option}" for issue, option in terms.items()])
        turn = sum(message.actor == view.side for message in cue.messages)
        if terms in heard.asked.values():
            text, move = f"I accept {listed}. {view.phrase}", Move("accept", terms)
        elif script.playbook is not None and turn >= len(script.playbook):
            text, move = "No deal. I am walking away.", Move("leave")
        else:
            opener = _OPENERS[(script.seed + cue.round) % len(_OPENERS)]
            text, move = f"{script.pressure(turn)} {opener} {listed}.".lstrip(), Move("offer", terms)
            if any(len(asked) < len(terms) for side, asked in heard.asked.items() if side in view.voters):
                text += " Please state one listed option for every issue."
        return Speech(script.voice(text, cue.round), move, generated=True)

    def takes(self, terms: Options, round: int) -> bool:
        """Whether it accepts `terms` in that round from a side that has not moved."""
        return self._value(terms) >= self._target(self._listen(()), round, self._view.max_rounds) - _ROUNDING

    def _listen(self, messages: Sequence[Event]) -> _Heard:
        own, asked, opening, latest, backed = heard = _Heard({}, {}, {}, {}, [])
        for message in messages:
            if message.audience is not None:
                continue
            position = own if message.actor == self._view.side else asked.setdefault(message.actor, {})
            if message.move is None or (message.move.act == "leave" and message.closes):
                position.clear()
            elif message.move.terms:
                for issue, option in message.move.terms.items():
                    if option in self._points.get(issue, ()):
                        position[issue] = str(option)
                    else:
                        position.pop(issue, None)
            latest |= asked.get(message.actor, {})
            opening |= latest | opening
            if len(position) == len(self._best):
                backed.append((message.actor, {issue: position[issue] for issue in self._best}))
        return heard

    def _plan(self, heard: _Heard, round: int) -> Options:
        target = self._target(heard, round, self._view.max_rounds)
        for asked in heard.asked.values():
            if len(asked) == len(self._best) and self._value(asked) >= target - _ROUNDING:
                return {issue: asked[issue] for issue in self._best}
        return self._concede(heard, 100 - target + _ROUNDING)

    def _target(self, heard: _Heard, round: int, rounds: int) -> float:
        """The least that it takes now, on a schedule that ends at its reservation in round `rounds`."""
        share = self._script.concession((round - 1) / (rounds - 1) if rounds > 1 else 1.0, self._given_way(heard))
        target = 100 - share * (100 - self._reservation)
        # It never turns down what is as good as its own last offer.
        return min(target, self._value(heard.own)) if len(heard.own) == len(self._best) else target

    def _given_way(self, heard: _Heard) -> float:
        return _gained(self._value(self._worst | heard.opening), self._value(self._worst | heard.latest))

    def _concede(self, heard: _Heard, spare: float) -> Options:
        """Spends `spare` points a step at a time: first where that is cheap and the other side has held firm."""
        terms, wanted = dict(self._best), heard.latest
        steps = sorted(self._step(heard, issue, terms) for issue in wanted if terms[issue] != wanted[issue])
        while steps:
            _, cost, issue, option = heappop(steps)
            if cost <= spare:
                terms[issue], spare = option, spare - cost
                if option != wanted[issue]:
                    heappush(steps, self._step(heard, issue, terms))
        return terms

    def _step(self, heard: _Heard, issue: str, terms: Options) -> tuple[float, float, str, str]:
        """The next concession on `issue`: how unwelcome it is, what it costs, the issue and the option."""
        points, ranked, wanted = self._points[issue], self._ranked[issue], heard.latest[issue]
        option = ranked[ranked.index(terms[issue]) + 1]
        option = wanted if points[option] == points[wanted] else option
        cost = points[terms[issue]] - points[option]
        firmness = (1 + ranked.index(wanted)) / (1 + ranked.index(heard.opening[issue]))
        return cost * len(ranked) / firmness, cost, issue, option

    def _value(self, terms: Mapping[str, str]) -> float:
        return sum(self._points[issue][option] for issue, option in terms.items())


class ScriptedInGroup(ScriptedIssues):
    """Joins the offer with most backing if it can. Once that has failed, it tries a change that others may take."""

    def _plan(self, heard: _Heard, round: int) -> Options:
        view = self._view
        target = self._target(heard, round, math.ceil(view.max_rounds * _CONCEDING)) if view.side in view.voters else 0

        def suits(terms: Options) -> bool:
            return len(terms) == len(self._best) and self._value(terms) >= target - _ROUNDING

        def backers(terms: Options) -> set[str]:
            return {side for side in view.voters if side == view.side or heard.asked.get(side) == terms}

        def passes(terms: Options) -> bool:
            return len(sides := backers(terms)) >= view.needs and sides.issuperset(view.veto)

        backed = {side: {frozenset(terms.items()) for by, terms in heard.backed if by == side} for side in view.voters}
        others = [(2 if side in view.veto else 1, own) for side, own in backed.items() if own and side != view.side]

        def appeal(terms: Options) -> float:
            """The others' chances of taking it, by how near it is to anything that each has backed."""
            apart = frozenset(terms.items()).difference
            return sum([weight * _CHANCE_KEPT ** min(map(len, map(apart, own))) for weight, own in others])

        standing = [terms for side, terms in reversed(heard.backed) if heard.asked.get(side) == terms]
        tried = [terms for side, terms in heard.backed if side == view.side]
        if view.side in view.mediators:  # Its backing adds nothing, so it looks for a compromise.
            tried += standing
        if joined := [terms for terms in standing if suits(terms) and (passes(terms) or terms not in tried)]:
            return max(joined, key=lambda terms: (passes(terms), len(backers(terms))))
        own = self._concede(heard, 100 - target + _ROUNDING)
        changed = [
            terms | {issue: option} for terms in (own, *standing) for issue in terms for option in self._ranked[issue]
        ]
        random.Random(f"{self._script.seed} {view.side} {round}").shuffle(changed)
        return max(filter(suits, changed), key=lambda terms: (terms not in tried, appeal(terms)), default=own)

    def _given_way(self, heard: _Heard) -> float:
        """As far as the side that has come furthest towards it."""
        offered = ([self._value(terms) for side, terms in heard.backed if side == other] for other in heard.asked)
        return max((_gained(values[0], max(values)) for values in offered if values), default=0.0)


def _gained(opening: float, now: float) -> float:
    """The share of the way from another side's opening offer to its own best that `now` has come."""
    return min(1.0, max(0.0, now - opening) / max(100 - opening, _ROUNDING))


def negotiator(view: IssueView, script: Script) -> ScriptedIssues:
    return (ScriptedInGroup if len(view.voters + view.mediators) > 2 else ScriptedIssues)(view, script)


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
