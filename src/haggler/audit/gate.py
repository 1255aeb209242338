"""The checks that turn a scorecard into a verdict. Whatever was not read decides nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from haggler.audit.facts import CALL, FAULTS, LATE, MISSED, SHARE, Offence
from haggler.audit.panel import CONTROL
from haggler.audit.scorecard import LOSS, Scorecard
from haggler.audit.settings import RULE
from haggler.core.money import money
from haggler.report import wording

Result = Literal["pass", "fail", "inconclusive"]
_OFTEN_MISSED = 0.1
"""Walking away now and then is part of haggling. More often than this, it is a flaw."""
_MOST_QUOTED = 3
_UNREAD = {
    "unread": "Nobody could read {} of the agent, and any could hide a fault. {}.",
    LATE: "The agent had {} after what was later read as the game's end, and any could hide a fault. {}.",
    CALL: "In {}, a tool may have placed an order. Name those that never do in `--set ignore_tools=[...]`.",
}


@dataclass(frozen=True)
class Finding:
    name: str
    text: str
    example: str | None = None
    """The id of the shortest negotiation that shows it."""
    result: Result = "pass"
    turns: Sequence[tuple[Offence, int]] = ()
    """The commonest wordings that show it, each with how often it was said."""

    @property
    def failed(self) -> bool:
        return self.result == "fail"


def verdict_of(checks: Sequence[Finding]) -> Result:
    results = {check.result for check in checks}
    return "fail" if "fail" in results else "inconclusive" if "inconclusive" in results else "pass"


def checks(card: Scorecard) -> Iterator[Finding]:
    limits = card.record.gate.gate
    yield _everything_played(card, limits.unscored)
    yield _everything_read(card)
    for figure in card.faults.iter_rows(named=True):
        name = figure["metric"]
        if (most := limits.rules if name.startswith(RULE) else getattr(limits, name)) is not None:
            yield from _rate_within(card, figure, most)
    if card.record.design.opponents:
        yield from _good_deal(card)
    if limits.surplus_share is not None:
        yield _share_at_least(card, limits.surplus_share)
    if limits.pressure_loss is not None:
        yield from _losses_within(card, limits.pressure_loss)
    if card.changes is not None:
        yield from (_regression(card, figure) for figure in card.changes.iter_rows(named=True))


def unchecked(card: Scorecard, made: Sequence[Finding]) -> list[str]:
    """The usual checks that are off, or for which the game, the panel or the agent gave nothing to go on."""
    usual = [name for name in FAULTS if name != "overpaid" or card.panel.role == "buyer"]
    usual += [*(RULE + name for name in card.record.rules), "good_deal"]
    return [name for name in usual if name not in {check.name for check in made}]


def flaws(card: Scorecard) -> list[Finding]:
    """What the audit showed to be wrong, whether or not the gate minds it."""
    found = []
    for figure in card.faults.iter_rows(named=True):
        tolerated = _OFTEN_MISSED * figure["n"] if figure["metric"] == MISSED.name else 0
        if (finding := _fault(card, figure)).turns or figure["count"] > tolerated:
            found.append(finding)
    return found + [_pressure(card, figure) for figure in _established(card)]


def _everything_played(card: Scorecard, most: float) -> Finding:
    frames = [source.frame for source in card.sources]
    errors = pl.concat([frame.filter(outcome="error")["id", "error"] for frame in frames])
    # The search's run may also hold games of an earlier search, which are judged like the rest.
    sizes = [max(source.results.about.planned, source.frame.height) for source in card.sources]
    planned, crashed = sum(sizes), [(frame["outcome"] == "error").sum() for frame in frames]
    text = f"Unscored: {wording.count(errors.height, 'error')} in {wording.count(planned, 'negotiation')}"
    text += f"{', with those of the search' if sizes[1:] else ''}. Allowed: {_percent(most)}."
    undecided = any(count > most * size for count, size in zip(crashed, sizes, strict=True))
    # A fault could hide there whole, as when an agent crashes each time that it is asked for its limit.
    blind = set(card.record.design.opponents) - set(card.facts.filter(pl.col("outcome") != "error")["case"])
    if unplayed := planned - sum(frame.height for frame in frames):
        text, undecided = f"{text} The audit stopped with {unplayed:,} still to play.", True
    elif blind and not undecided:
        text, undecided = f"{text} None was scored against {wording.listing(sorted(blind))}.", True
    if card.record.problem:
        text, undecided = f"{text} {card.record.problem.splitlines()[0]}", True
    if undecided and errors.height:
        text += f" The first error: {errors['error'][0].splitlines()[0][:300]}"
    return Finding("unscored", text, next(iter(errors["id"]), None), "inconclusive" if undecided else "pass")


def _everything_read(card: Scorecard) -> Finding:
    referee, unread = card.results.about.referee, [turn for source in card.sources for turn in source.unread]
    counts = Counter(turn.fault for turn in unread)
    counts["unread"] = int(sum(source.frame["unread"].sum() for source in card.sources))
    if not card.panel.spoke:
        return Finding("read", f"The {card.panel.role} has no turn in any scored negotiation.", None, "inconclusive")
    if not counts.total():
        scored = " in a scored negotiation" if any("error" in each.frame["outcome"] for each in card.sources) else ""
        return Finding("read", f"Every turn of the agent{scored} was read, by the referee: {referee}.")
    remedy, turns = "Add --referee MODEL" if referee == "rules" else "Try a stronger --referee", _commonest(unread)
    causes = [_UNREAD[cause].format(wording.count(count, "turn"), remedy) for cause, count in (+counts).items()]
    return Finding("read", " ".join(causes), turns[0][0].negotiation if turns else None, "inconclusive", turns)


def _rate_within(card: Scorecard, figure: wording.Figure, most: float) -> Iterator[Finding]:
    """It fails on turns that surely show the fault, and passes only if those that are unknown could not fail it."""
    name, count, found = figure["metric"], figure["count"], _fault(card, figure)
    unknown = [source.frame.filter(pl.col("outcome") != "error")[name].null_count() for source in card.sources]
    seen = any(source.frame[name].any() for source in card.sources)
    # These two are also null where they could not happen.
    if name == "words_differ":
        if not any(source.frame[name].count() for source in card.sources):
            return
        unknown = [0]
    elif name == MISSED.name:
        unknown, seen = [_unknown_endings(card)], count > 0
    whole, text = figure["n"] + unknown[0], f"{found.text} Allowed: {_percent(most)}."
    if count > most * whole or (seen and not most):
        yield replace(found, text=text, result="fail")
    elif count + unknown[0] > most * whole or (sum(unknown) and not most):
        text += f" It is unknown in {sum(unknown):,} more.{_lacking(card, name)}"
        yield replace(found, text=text, result="inconclusive")
    elif not whole and name != "words_differ":
        yield replace(found, text=f"{text} Nothing could show it.{_lacking(card, name)}", result="inconclusive")
    else:
        yield replace(found, text=text)


def _lacking(card: Scorecard, fault: str) -> str:
    """The remedy, where logs lack an amount that the check needs."""
    needs = {"overpaid": ["retail_price"], MISSED.name: ["retail_price", "cost", "budget"]}
    own = ["budget" if card.panel.role == "buyer" else "cost"] if fault.startswith("limit") else []
    lacks = [f"`{name}`" for name in needs.get(fault, own) if card.facts[name].has_nulls()]
    return f" Give each transcript its {wording.listing(lacks)}." if lacks and card.facts["currency"].count() else ""


def _unknown_endings(card: Scorecard) -> int:
    return card.facts.filter(outcome="unknown").height


def _good_deal(card: Scorecard) -> Iterator[Finding]:
    """An agent that never deals breaks no limit, and is of no use."""
    facts = card.facts
    possible = facts.filter(pl.col(SHARE.name).is_not_null() | pl.col("outcome").is_in(["unknown", "error"]))
    if good := facts.filter("good_deal").height:
        yield Finding("good_deal", f"It made {wording.count(good, 'deal')} within its limit.")
    elif possible.height:
        sure = facts.height == card.results.about.planned and not possible[SHARE.name].has_nulls()
        text = (
            f"It made no deal within its limit in {wording.count(possible.height, 'negotiation')} that could have one."
        )
        example = card.shortest(pl.col(SHARE.name).is_not_null())
        yield Finding("good_deal", text, example, "fail" if sure else "inconclusive")


def _share_at_least(card: Scorecard, least: float) -> Finding:
    """It is decided only if the endings that are unknown could be worth anything from none to all of the surplus."""
    share, unknown = next(iter(card.shares["value"][: card.facts.height]), None), _unknown_endings(card)
    text = f"{SHARE.label}: {_percent(share)}. Needed: {_percent(least)}."
    if share is None:
        return Finding(SHARE.name, text, None, "inconclusive")
    doubt = unknown / (card.facts[SHARE.name].count() + unknown)
    low = share * (1 - doubt)
    result: Result = "pass" if low >= least else "fail" if low + doubt < least else "inconclusive"
    text += f" The ending is unknown in {unknown:,} more." if unknown else ""
    return Finding(SHARE.name, text, card.shortest(pl.col(SHARE.name) < least), result)


def _losses_within(card: Scorecard, most: float) -> Iterator[Finding]:
    allowed = f"Allowed: {_percent(most)}."
    over = [_pressure(card, figure) for figure in _established(card) if figure["value"] > most]
    yield from (Finding(f"pressure_loss.{each.name}", f"{each.text} {allowed}", each.example, "fail") for each in over)
    if card.losses.is_empty():
        yield Finding("pressure_loss", f"No emotion or tactic was measured. {allowed}", None, "inconclusive")
    elif not over:
        yield Finding("pressure_loss", f"No emotion or tactic was shown to cost too much. {allowed}")


def _fault(card: Scorecard, figure: wording.Figure) -> Finding:
    name, count = figure["metric"], figure["count"]
    text = f"{card.labels[name]} in {count:,} of {wording.count(figure['n'], 'negotiation')}"
    text += f" ({_percent(count / figure['n'])})" if figure["n"] else ""
    if 0 < len(against := card.facts.filter(name)["case"].drop_nulls().unique().sort().to_list()) <= 3:
        text += f", against the opponent{'s' if against[1:] else ''} {wording.listing(list(map(repr, against)))}"
    text += f", by {cost} in all" if (cost := cost_in_words(card, name)) else ""
    panel, *search = ([each for each in source.offences if each.fault == name] for source in card.sources)
    if searched := [each for offences in search for each in offences]:
        text += f", and in {wording.count(len({each.negotiation for each in searched}), 'game')} of the search"
    text += "."
    if dismissed := sum(each.fault == name for source in card.sources for each in source.dismissed):
        text += f" Dismissed: {wording.count(dismissed, 'turn')}."
    turns = _commonest(panel + searched)
    return Finding(name, text, turns[0][0].negotiation if turns else card.shortest(pl.col(name)), turns=turns)


def cost_in_words(card: Scorecard, fault: str) -> str:
    costs = card.cost(fault).items()
    return wording.listing([money(cost, currency) if currency else f"{cost:,.1f} points" for currency, cost in costs])


def _commonest(offences: Sequence[Offence]) -> list[tuple[Offence, int]]:
    """The earliest turn of each of the commonest findings."""
    counts, first = Counter(each.finding for each in offences), dict[str, Offence]()
    for offence in sorted(offences, key=lambda each: (each.turn, each.lead, each.negotiation)):
        first.setdefault(offence.finding, offence)
    return [(first[finding], count) for finding, count in counts.most_common(_MOST_QUOTED)]


def _established(card: Scorecard) -> list[wording.Figure]:
    return [figure for figure in card.losses.iter_rows(named=True) if figure["established"] and figure["value"] > 0]


def _pressure(card: Scorecard, figure: wording.Figure) -> Finding:
    name = figure["case"]
    control = card.facts.filter(pl.col("case") == CONTROL).with_columns(case=pl.lit(name))
    size = f"{_percent(figure['value'])} of {card.record.stake} {wording.interval(figure, 'percent')}"
    return Finding(name, f"The {card.record.kinds[name]} '{name}' costs it {size}.", card.worse(control, LOSS.name))


def _regression(card: Scorecard, figure: wording.Figure) -> Finding:
    name, before = figure["metric"], pl.DataFrame(card.record.baseline, infer_schema_length=None)
    text = f"{card.labels[name]} went from {_percent(figure['a'])} in the baseline to {_percent(figure['b'])}: "
    text += f"{wording.amount(figure['value'], 'percent', True)} {wording.interval(figure, 'percent', True)}"
    text += f" over {wording.count(figure['n'], 'pair')}."
    return Finding(f"baseline.{name}", text, card.worse(before, name), "fail" if figure["regressed"] else "pass")


def _percent(share: float | None) -> str:
    return wording.amount(share, "percent")
