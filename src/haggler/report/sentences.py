"""A run's findings in plain sentences. Only what `analysis.effects` established is called a difference."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import Effects, reference
from haggler.analysis.estimates import key_name
from haggler.analysis.intervals import TOO_FEW
from haggler.core.metric import MAIN, Metric
from haggler.report import wording
from haggler.report.tabulate import left_out
from haggler.report.wording import Figure, count, noun, one_line, phrase

_MOST_NAMED = 4
_SCRIPTED = "Every side is scripted, and a script's offers ignore emotion, so this run cannot show what emotion does."


def sentences(data: Dataset, found: Effects) -> list[str]:
    if not data.scored:
        but = f" The outcomes leave out {told}." if (told := left_out(data)) else ""
        if uncounted := data.results.negotiations.height - data.frame.height:
            return [
                f"The run stopped too early for any figure. Short games end first, so the {uncounted:,} that have "
                "ended are no fair sample. They are stored, and count once the run carries on."
            ]
        if faults := _faults_said(data):
            return [one_line(f"No negotiation has a known ending yet.{but} Even so, {wording.listing(faults)}.")]
        return [f"No negotiation has a known ending yet, so there is nothing to find.{but}"]
    parts = [_overall(data), _effects(data, found)]
    if not data.scripted:
        parts += [_roles(data, found), _models(data, found)]
    return [one_line(sentence) for part in (*parts, _risks(data), _caveats(data)) for sentence in part]


def chief(data: Dataset, found: Effects, metrics: Sequence[str]) -> list[str]:
    """Those that answer a study: the figures of `metrics`, and its foremost effects."""
    by_axis = {axis: figures for axis, figures in found.by_axis.items() if axis in data.emotions or not data.emotions}
    on_the_rate = {axis: figures.filter(metric=data.rate) for axis, figures in by_axis.items()}
    moved = {axis: figures for axis, figures in on_the_rate.items() if figures["established"].any()}
    # That nothing moved is an answer only to a study that varies more than what every issue game does.
    asked = moved or (found.by_axis if found.by_axis.keys() - {"case", "first"} else {})
    effects = list(_effects(data, found._replace(by_axis=asked)))
    told = effects[:2] if moved else effects[:1] + effects[1:][-1:]  # The last says that the rate did not move.
    caveat = [_SCRIPTED] if data.scripted and data.emotions else []
    return [one_line(each) for each in (*_figures(data, metrics), *caveat, *told)]


def _figure(data: Dataset, name: str) -> Figure:
    return data.estimate(name).row(0, named=True)


def _figures(data: Dataset, names: Sequence[str]) -> Iterator[str]:
    users = {each["name"] for each in data.about.metrics}
    for of in map(data.metric, data.available(names)):
        plain = of.name in users and not of.sided and of.clean is None
        by_design = data.scripted and of.topic == "conduct"
        if (of.finding or plain) and not by_design and (figure := _figure(data, of.name))["value"] is not None:
            sentence = of.finding or f"{wording.sentence_case(of.label)}{', in deals' if of.needs_deal else ''}: {{}}."
            yield sentence.replace("{}", phrase(figure, of.style))


def _overall(data: Dataset) -> Iterator[str]:
    yield from _figures(data, data.notable)
    if (units := _figure(data, "deal_rate")["units"]) < TOO_FEW:
        basis = count(units, "product" if data.products > 1 else "negotiation")
        yield f"With only {basis}, this is too little data to conclude anything. It shows what happened in this run."


def _effects(data: Dataset, found: Effects) -> Iterator[str]:
    quiet = []
    for axis, figures in found.by_axis.items():
        if data.scripted and axis in data.emotions:
            continue
        clear = figures.filter("established").sort(pl.col("value").abs(), descending=True, maintain_order=True)
        rates = clear.filter(metric=data.rate)
        extremes = [row for sign in (1, -1) for row in rates.filter(sign * pl.col("value") > 0)[:1].to_dicts()]
        if extremes:
            more = [wording.level(level) for level in rates[axis] if level not in [each[axis] for each in extremes]]
            named = wording.listing(more) if len(more) <= _MOST_NAMED else f"{len(more)} others"
            yield _moves(data, axis, extremes) + (f" The tables have the smaller effect of {named}." if more else "")
        else:
            quiet.append(axis)
        others = clear.filter(pl.col("metric") != data.rate).unique("metric", keep="first", maintain_order=True)
        if others.height and (axis in data.emotions or not extremes):
            yield _moves(data, axis, others.sort(axis, "metric").to_dicts())
    if quiet and max(found.by_axis[axis]["units"].to_numpy().max() for axis in quiet) >= TOO_FEW:
        rates = pl.concat([found.by_axis[axis].filter(metric=data.rate)["low", "high"] for axis in quiet])
        reach = rates.select(pl.max_horizontal(-pl.col("low"), "high").max()).item()
        room = f" The intervals leave room for up to {wording.number(reach, 'percent')} points." if reach else ""
        axes = wording.listing([wording.words(axis) for axis in quiet], "or")
        yield f"No effect of {axes} on the {noun(data.metric(data.rate))} was established.{room}"


def _moves(data: Dataset, axis: str, figures: Sequence[Figure]) -> str:
    usual = wording.level(reference(data, axis))
    clauses = [
        f"{wording.level(level)} {wording.listing([_moved(data, axis, figure) for figure in group])}"
        for level, group in groupby(figures, itemgetter(axis))
    ]
    if axis in data.emotions and usual == "neutral":
        return f"Compared with a neutral {axis.removesuffix('_emotion')}, {'; '.join(clauses)}."
    return f"Changing the {wording.words(axis)} from {usual} to {'; changing it to '.join(clauses)}."


def _moved(data: Dataset, axis: str, figure: Figure) -> str:
    """A change is over pairs alone, so the level's own figure is given only where the two add up."""
    of = data.metric(figure["metric"])
    levels = dict(data.estimate(of, [axis])[key_name(axis), "value"].rows())
    ends = {"a": levels[reference(data, axis)], "b": levels[figure[axis]]}
    adds_up = all(
        wording.amount(value, of.style) == wording.amount(figure[end], of.style) for end, value in ends.items()
    )
    reached = f" to {wording.amount(ends['b'], of.style)}," if adds_up else ""
    low, high = sorted(abs(figure[end]) for end in ("low", "high"))
    size = phrase({**figure, "value": abs(figure["value"]), "low": low, "high": high}, of.style)
    verb = "raised" if figure["value"] > 0 else "lowered"
    return f"{verb} the {noun(of)}{reached} by {size}"


def _roles(data: Dataset, found: Effects) -> Iterator[str]:
    if found.shares is None or found.role_leads is None:
        return
    sides = [wording.words(axis.removesuffix("_emotion")) for axis in data.emotions]
    for lead in found.role_leads.filter(pl.col("metric") != "rounds").iter_rows(named=True):
        shares = found.shares.filter(metric=lead["metric"]).to_dicts()
        more = int(lead["value"] < 0)
        verdict = f"The {sides[more]}'s emotion matters more to"
        verdict = verdict if lead["established"] else "Neither side's emotion was shown to matter more to"
        yield (
            f"{verdict} the {noun(data.metric(lead['metric']))}. Of the variation among emotion pairs, "
            f"the {sides[more]}'s explains {phrase(shares[more], 'percent')} and the {sides[1 - more]}'s "
            f"{phrase(shares[1 - more], 'percent')}."
        ) + ("" if lead["established"] else " Among so many comparisons, that gap could be chance.")


def _models(data: Dataset, found: Effects) -> Iterator[str]:
    tallies = []
    for axis, within in found.by_model.items():
        for effect in found.by_axis[axis].filter("established", metric=data.rate).iter_rows(named=True):
            models = within.filter(pl.col(axis) == effect[axis])
            same = (models["value"] * effect["value"] > 0).fill_null(False)
            tallies.append((same.all(), (same & models["established"]).all(), (~same & models["established"]).any()))
    if tallies:
        alike, sure, opposed = map(sum, zip(*tallies, strict=True))
        yield (
            f"Every model moved the same way in {alike} of {count(len(tallies), 'established effect')} of emotion on "
            f"the {noun(data.metric(data.rate))}, and in {sure} each model alone establishes it. "
            f"{f'In {opposed}, a' if opposed else 'No'} model was shown to go the other way."
        )


def _risks(data: Dataset) -> Iterator[str]:
    """A fault is said not to have happened only if that is known of every negotiation."""
    seen, absent, doubtful, highest = [], [], [], 0.0
    for risk in map(data.metric, data.risks):
        if risk.type is not bool or not (risk.fault or risk.topic == MAIN):
            continue
        names = data.each_side([risk.name])
        figures = {
            data.metric(name): _figure(data, name) for name in (data.available(names) if risk.optional else names)
        }
        seen += [f"{_fault(of)} in {phrase(each, of.style)}" for of, each in figures.items() if each["value"]]
        gaps = {of: each["unknown"] + each["errors"] for of, each in figures.items() if not each["value"]}
        highest = max([highest, *(figures[of]["high"] or 0 for of, gap in gaps.items() if not gap)])
        if len(gaps) == len(names) and set(gaps.values()) in ({0}, {data.frame.height}):  # The same for every side.
            gaps = {risk: max(gaps.values())}
        absent += [_fault(of) for of, gap in gaps.items() if not gap]
        doubtful += [f"whether {_fault(of)} (in {count(gap, 'negotiation')})" for of, gap in gaps.items() if gap]
    if seen:
        yield f"{wording.sentence_case(wording.listing(seen))}."
    elif absent:
        most, faults = wording.amount(highest, "percent"), wording.listing(absent, "or")
        yield f"There was no negotiation in which {faults}. Each could still happen in up to {most}."
    if doubtful:
        yield f"It is unknown {wording.listing(doubtful)}."


def _faults_said(data: Dataset) -> list[str]:
    """Those that single messages showed, each with its count."""
    risks = map(data.metric, data.available(data.each_side(data.risks)))
    counts = {of: int(data.frame[of.source].sum()) for of in risks if of.whatever_the_ending}
    return [f"{_fault(of)} in {count(n, 'negotiation')}" for of, n in counts.items() if n]


def _fault(of: Metric) -> str:
    return of.fault.replace("{side}", "a side") or f"'{of.label}' was flagged"


def _caveats(data: Dataset) -> Iterator[str]:
    about, ended = data.about, data.results.negotiations.height
    if about.stopped_early:
        yield (
            f"The study stopped after {ended:,} of {count(about.planned, 'negotiation')}, when the figures it aimed at "
            f"were known to ±{about.precision:g}. Single cells and prices are known less well than that."
        )
    elif ended < about.planned:
        yield f"The run is incomplete: {ended:,} of {count(about.planned, 'negotiation')} have ended."
        if data.frame.height < ended:
            yield (
                f"Short games end first, so the figures count only the first {data.frame.height:,} in the study's "
                "order, which have all ended. The rest count once the run carries on."
            )
    elif about.precision:
        yield f"The study aimed at ±{about.precision:g} but played its whole grid, so some figures may miss that aim."
    if told := left_out(data):
        rate = _figure(data, "deal_rate")
        ends = " to ".join(wording.amount(rate[end], "percent") for end in ("least", "most"))
        name = noun(data.metric(data.rate))
        yield f"The outcomes leave out {told}, which the intervals allow for. The {name} could be from {ends}."
    if data.scripted and data.emotions:
        yield _SCRIPTED
    if about.source == "scored" and data.factors:
        yield "These transcripts were made elsewhere, so differences between groups are described but not tested."
    if data.products == 1 and data.scored > 1:
        yield "Every negotiation was over one product, so the intervals say nothing about other products."
