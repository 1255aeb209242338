"""What a study will take, as a range, before any call is made.

The low end has negotiations that stop after a quarter of their rounds, short messages and a referee that is asked
once. The high end has every round played, long messages and a referee that is asked again.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import ceil

from haggler.agents.model import ModelPlayer, Prompter
from haggler.analysis.forecast import forecast_units
from haggler.models.prices import price_of
from haggler.models.settings import Price
from haggler.store.lookups import Progress
from haggler.study.conditions import Condition
from haggler.study.plan import Plan

_CHARACTERS_A_TOKEN = 4
_MESSAGE_TOKENS = (12, 120)
_TASK_TOKENS = (0, 60)
_READING_TOKENS = 8
"""For each message."""
_WIDE = 10
"""A forecast of more dollars than this, whose ends are also this many times apart, is little help."""

Use = tuple[str, float, float, float]
"""A model, its calls, and the input and output tokens of each."""


@dataclass(frozen=True)
class Amounts:
    negotiations: int
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    dollars: float = 0
    """For the models whose price is known."""


@dataclass(frozen=True)
class Forecast:
    planned: int
    done: int
    low: Amounts
    high: Amounts
    unpriced: tuple[str, ...]
    to_read_again: int = 0
    stored_known: bool = True
    """If not, the amounts are for the whole study."""

    def __str__(self) -> str:
        low, high = self.low, self.high

        def span(name: str, show: Callable[[float], str] = rough) -> str:
            return " to ".join(dict.fromkeys(show(getattr(end, name)) for end in (low, high)))

        stored = f", {self.done:,} already stored" if self.done else ""
        if not self.stored_known:
            stored = ". How many are stored is unknown, since its code chooses what to import as it runs"
        lines = [f"{self.planned:,} negotiation{'' if self.planned == 1 else 's'}{stored}"]
        if self.to_read_again:
            lines.append(f"  to read again  {self.to_read_again:,}, played already")
        if low.negotiations != self.planned:
            lines.append(f"  to do          {span('negotiations', '{:,}'.format)}")
        lines.append(f"  model calls    {span('calls')}")
        if high.calls:
            lines += [f"  input tokens   {span('input_tokens')}", f"  output tokens  {span('output_tokens')}"]
            known = span("dollars", "${:,.2f}".format) + " before cache discounts and any reasoning tokens"
            unknown = f"unknown for {', '.join(self.unpriced)}; give it under `prices`"
            parts = [part for part, applies in ((known, high.dollars), (unknown, self.unpriced)) if applies]
            lines.append(f"  cost           {', and '.join(parts) or 'none'}")
        if high.dollars > max(_WIDE * low.dollars, _WIDE) and low.negotiations < high.negotiations:
            lines.append("  `--pilot` plays a little of it, and gives a much closer forecast.")
        return "\n".join(lines)


def planned_range(plan: Plan) -> list[int]:
    """The fewest negotiations that the whole run can take, and the most that it is likely to."""
    if (aim := plan.study.precision) is None:
        return [plan.about.planned] * 2
    units = forecast_units(plan.about, aim.width, aim.metrics, aim.by, aim.minimum, len(plan.conditions))
    return [count * len(plan.conditions) for count in units]


def forecast(plan: Plan, progress: Progress) -> Forecast:
    about, counts = plan.about, planned_range(plan)
    prices = {name: price_of(name, plan.study.prices) for name in plan.models()}
    low, high = (_amounts(plan, count, progress, end, prices) for end, count in enumerate(counts))
    unpriced = tuple(sorted(name for name in prices if prices[name] is None))
    return Forecast(about.planned, progress.done, low, high, unpriced, progress.to_read_again)


def _amounts(plan: Plan, count: int, progress: Progress, end: int, prices: Mapping[str, Price | None]) -> Amounts:
    """For `count` negotiations in all, at the low (0) or high (1) end."""
    sampled = plan.conditions[:: ceil(len(plan.conditions) / 499)]
    negotiations = max(0, count - progress.done)
    counts = {_playing: max(0, negotiations - progress.to_read_again), _reading: negotiations}
    uses = [
        (prices[name], calls * times / len(sampled), read, written)
        for work, times in counts.items()
        for condition in sampled
        for name, calls, read, written in work(plan, condition, end)
    ]
    return Amounts(
        negotiations,
        calls=sum(calls for _, calls, _, _ in uses),
        input_tokens=sum(calls * read for _, calls, read, _ in uses),
        output_tokens=sum(calls * written for _, calls, _, written in uses),
        dollars=sum(calls * price.cost(read, written) for price, calls, read, written in uses if price),
    )


def most_steps(plan: Plan, condition: Condition) -> int:
    """The most model calls that one negotiation is likely to make, each of which may wait for the one before."""
    return ceil(sum(calls for work in (_playing, _reading) for _, calls, _, _ in work(plan, condition, 1)))


def _rounds(plan: Plan, condition: Condition, end: int) -> int:
    most = condition.game_over(plan.items[0]).public.max_rounds
    return most if end else ceil(most / 4)


def _playing(plan: Plan, condition: Condition, end: int) -> list[Use]:
    uses: list[Use] = []
    for side, player in condition.players.items():
        if isinstance(player, ModelPlayer):
            game = condition.game_over(plan.items[0])
            rounds, spoken = _rounds(plan, condition, end), _MESSAGE_TOKENS[end]
            start, kinds = game.start(), len(player.settings.kinds)
            turns = rounds + 1 if start.round == 0 and game.to_move(start) == side else rounds
            system = len(Prompter(player, game, side).system) / _CHARACTERS_A_TOKEN
            read = system + (rounds + min(kinds - 1, 1)) * spoken + _TASK_TOKENS[end]
            uses.append((player.settings.model, turns * kinds, read, min(spoken, player.settings.max_tokens)))
    return uses


def _reading(plan: Plan, condition: Condition, end: int) -> list[Use]:
    referee, players = condition.referee, condition.players.values()
    if not referee.model:
        return []
    if plan.transcript_size:
        texts, tokens = plan.transcript_size[0], plan.transcript_size[1] / _CHARACTERS_A_TOKEN
    else:
        texts = len(players) * _rounds(plan, condition, end)
        tokens = texts * _MESSAGE_TOKENS[end]
    prompts = referee.prompts(condition.game_over(plan.items[0]).public).values()
    system = max(map(len, prompts), default=0) / _CHARACTERS_A_TOKEN
    # The paper's referee is shown an exchange at a time, and any other the whole transcript.
    share = min(1, 2 / max(texts, 1)) if referee.settings.mode == "paper" else 1
    calls = 0 if players and all(player.scripted for player in players) else referee.calls(texts)[end]
    questions = sum(len(plan.about.sides) if judge.sided else 1 for judge in condition.judges)
    return [
        (referee.model, calls, system + share * tokens, share * texts * _READING_TOKENS),
        (referee.model, questions, system + tokens, _MESSAGE_TOKENS[end]),
    ]


def rough(count: float) -> str:
    """Two significant figures, which is all that a forecast has."""
    rounded = float(f"{count:.2g}")
    for size, name in ((1e9, "billion"), (1e6, "million")):
        if rounded >= size:
            return f"{rounded / size:g} {name}"
    return f"{rounded:,.0f}"
