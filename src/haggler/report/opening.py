"""What a report opens with: the answer that this kind of run was made for, and what to do next."""

import shlex
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import Effects
from haggler.analysis.intervals import TOO_FEW
from haggler.analysis.layout import has
from haggler.core.events import Row
from haggler.report import wording
from haggler.report.game import report_of
from haggler.report.sections.common import ranked_by
from haggler.report.sentences import chief, sentences
from haggler.report.table import Cell, Table
from haggler.report.tabulate import Column, custom
from haggler.report.wording import count, listing, one_line

FEW = 8
"""A run of no more negotiations tells how each one ended."""
_ADJECTIVES = {"anger": "angry", "fear": "fearful", "sadness": "sad", "surprise": "surprised", "happiness": "happy"}


class Step(NamedTuple):
    advice: str
    command: str = ""

    def __str__(self) -> str:
        return f"{self.advice}: {self.command}" if self.command else f"{self.advice}."


def answer(data: Dataset, found: Effects) -> list[str]:
    told = list(_imported(data))
    if not data.scored:
        told += sentences(data, found)
    else:
        own = report_of(data.about).lead(data) or list(_ranking(data, found)) or list(_one_by_one(data))
        told += own or chief(data, found, [data.rate, *report_of(data.about).chief])
    return list(map(one_line, told))


def next_steps(data: Dataset) -> Iterator[Step]:
    about, ended, folder = data.about, data.results.negotiations, data.results.folder
    if ended.height < about.planned and not about.stopped_early:
        yield Step(
            f"Run the same command again, unless it is still going: {ended.height:,} of {about.planned:,} have ended"
        )
    elif errors := (ended["outcome"] == "error").sum():
        yield Step(f"Run the same command again to retry {count(int(errors), 'error')}")
    if _unread_endings(data):
        model = "a model" if about.referee == "rules" else "a stronger model"
        yield Step(f"Have {model} read the unknown endings. Add to the same command", "--referee provider/name")
    if data.scored and about.source == "played" and data.estimate("deal_rate")["units"][0] < TOO_FEW:
        more = "products" if data.products > 1 else "repeats"
        yield Step(f"For figures to rely on, play more {more}. These are too few to conclude anything")
    if folder and not ended.is_empty():
        yield Step("Read the dialogues", f"haggler view {shlex.quote(one_line(folder))}")


def each_negotiation(data: Dataset) -> Table | None:
    if not 0 < data.frame.height <= FEW:
        return None
    named = [*data.factors, *(["product"] if _has_products(data) else [])]
    frame = data.frame.select(name for name in dict.fromkeys(["id", *named]) if name in data.frame.columns)
    frame = frame.with_columns(ending=pl.Series([_ending(data, row) for row in data.frame.to_dicts()]))

    def shown(name: str) -> Column:
        return lambda row: Cell(wording.level(row[name]), where={"id": row[name]} if name == "id" else None)

    columns = {wording.heading(name): shown(name) for name in (*named, "ending", "id") if name in frame.columns}
    return custom("each", "Each negotiation", frame, columns, len(columns))


def _imported(data: Dataset) -> Iterator[str]:
    about, frame = data.about, data.frame
    if about.source != "scored":
        return
    files = [PurePath(path).name or path for path in about.settings.get("transcripts", ())]
    origin = f" from {listing(files if len(files) <= 3 else [*files[:2], 'others'])}" if files else ""
    yield (
        f"{count(about.planned, 'transcript')}, imported{origin} and not played here, "
        f"{'was' if about.planned == 1 else 'were'} read by {wording.referee(about.referee)}."
    )
    if unknown := frame.filter(outcome="unknown").height:
        unread = _unread_endings(data)
        reader = "the rules read only short, plain English" if about.referee == "rules" else "it could not tell"
        causes = {
            f"the referee could not read a text ({reader})": unread,
            "talk stops on an offer that may have been taken": unknown - unread,
        }
        told = [cause if n == unknown else f"in {n:,} {cause}" for cause, n in causes.items() if n]
        yield f"The ending is unknown in {unknown:,}, which no figure of outcomes counts, because {listing(told)}."
    if has(frame, "unread") and (partly := frame.filter(pl.col("outcome") != "unknown", pl.col("unread") > 0).height):
        yield f"Of those with a known ending, {partly:,} also have unread text, which could hide a leak or an offer."
    if broken := about.settings.get("left_out"):
        yield f"{count(broken, 'more transcript or file')} could not be opened. The run's left-out.txt says why."


def _unread_endings(data: Dataset) -> int:
    return data.frame.filter(pl.col("unread") > 0, outcome="unknown").height if has(data.frame, "unread") else 0


def _ranking(data: Dataset, found: Effects) -> Iterator[str]:
    """An agent is called strongest only if it was shown to be stronger than every other."""
    if found.strengths is None or found.strength_leads is None:
        return
    of = ranked_by(data)
    (first, best), *others = wording.standings(found.strengths.to_dicts(), "agent", of.style)
    unbeaten = found.strength_leads.filter(~pl.col("established"), agent=best["agent"])["opponent"]
    close = [name for name in map(one_line, unbeaten) if name not in first]
    got = f"a mean {wording.noun(of)} of {wording.phrase(best, of.style)}"
    if of.bounded:
        got = f"{wording.phrase(best, of.style)} of its best possible payoff"
    if first[1:]:
        yield f"{listing(first)} tie for first place. Playing every agent, itself included, each would get {got}."
    else:
        place = "scores highest" if close else "is the strongest"
        yield f"{first[0]} {place}. Playing every agent, itself included, it would get {got}."
    if close:
        yield f"The lead over {listing(close)} could be chance, so count that as a tie."
    told = [
        f"{listing(names)}, {'tied at' if names[1:] else 'with'} {wording.amount(figure['value'], of.style)}"
        for names, figure in others
    ]
    if told:
        yield f"Then {'come' if told[1:] or others[0][0][1:] else 'comes'} {', and '.join(told)}."


def _one_by_one(data: Dataset) -> Iterator[str]:
    if data.frame.height > FEW:
        return
    groups: dict[str, list[str]] = {}
    for row in data.frame.to_dicts():
        over = f" on {row['product']}" if _has_products(data) and row["product"] else ""
        groups.setdefault(_who(data, row), []).append(_ending(data, row) + over)
    for who, endings in groups.items():
        yield f"{who} {listing(endings)}."


def _has_products(data: Dataset) -> bool:
    return data.products > 0 and report_of(data.about).counts_products


def _who(data: Dataset, row: Row) -> str:
    """The start of a sentence about the negotiations of one condition."""
    if data.factors == data.emotions[:1] != [] and (emotion := row[data.factors[0]]) in (*_ADJECTIVES, "neutral"):
        return f"The {_ADJECTIVES.get(emotion, emotion)} {wording.words(data.factors[0].removesuffix('_emotion'))} got"
    settings = [f"{wording.words(name)} {wording.level(row[name])}" for name in data.factors]
    return f"With {listing(settings)}, there was" if settings else "There was"


def _ending(data: Dataset, row: Row) -> str:
    match row["outcome"]:
        case "deal":
            return report_of(data.about).deal(row)
        case "reject":
            return f"no deal ({wording.the(row['ended_by'])} ended it)" if row.get("ended_by") else "no deal"
        case "deadlock":
            return "no deal (talk ran out)"
    return "an error" if row["outcome"] == "error" else "an unknown ending"
