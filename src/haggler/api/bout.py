"""One negotiation between a person and any agent, added to those already in a folder."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from haggler.agents.human import HUMAN, payoffs
from haggler.api.playing import play_plan
from haggler.api.runs import Run
from haggler.api.seat import Seat
from haggler.errors import InputError, RunStopped, suggest
from haggler.games.price.game import PriceGame
from haggler.games.price.product import money
from haggler.games.protocol import Row
from haggler.report.live import Live
from haggler.runner.session import Limits
from haggler.runner.watcher import Tally
from haggler.store.identity import digest
from haggler.store.reader import read_about, read_cells, read_items
from haggler.store.schema import FILE, connect
from haggler.study.conditions import Condition
from haggler.study.plan import Job, Plan, make_plan
from haggler.study.source import read_study

_NAME = "play"
_PRICE = {"budget": ["high", "mid"], "max_rounds": 8}


@dataclass
class _Bout(Plan):
    """Declares the folder's earlier games too, so that they stay in its results, and plays only the new one."""

    job: Job | None = None

    def jobs(self, conditions: Sequence[Condition], units: range) -> Iterator[Job]:
        if self.job and any(condition is self.job.condition for condition in conditions):
            yield self.job


class _Table(Seat):
    """Keeps the result, and holds back the notices that speak of a study."""

    row: Row | None = None
    _playing = False

    def started(self, plan: Plan, tally: Tally) -> None:
        self._playing = True

    def stopped(self) -> None:
        self._playing = False

    def notice(self, text: str) -> None:
        if self._playing:
            super().notice(text)

    def ended(self, job: Job, row: Row) -> None:
        super().ended(job, row)
        self.row = row


def bout(agent: str, game: str, side: str | None, out: Path | None, changes: Mapping[str, Any]) -> tuple[str, Path]:
    """Returns what was hidden and how the person did, and the folder. Where settings are lists, one is drawn."""
    study = {"name": _NAME, "game": game, **(_PRICE if game.lower() == "price" else {})}
    sides = make_plan(read_study(study | {"model": HUMAN}, _without_sides(changes))).about.sides
    side = (side or sides[0]).strip().lower()
    if side not in sides:
        raise InputError(f"'{side}' is not a side of this game. {suggest(side, sides)}")
    study |= {name: {"model": HUMAN if name == side else agent} for name in sides}
    folder = out or Path("runs", f"{_NAME}-{Path(game).stem.lower()}")
    plan = _added(make_plan(read_study(study, changes)), folder)
    table = _Table(Live())
    problem = play_plan(plan, folder, Limits(), table)
    Run(folder).write_report()
    if table.row is None:
        raise RunStopped(f"{str(problem).splitlines()[0]} What was said is stored in {folder}, and is not scored.")
    if table.row["outcome"] == "error":
        raise RunStopped(f"The negotiation ended in an error, and is not scored. {table.row['error']}")
    assert plan.job is not None
    return _reveal(plan.job, side, table.row), folder


def _without_sides(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in changes.items() if key in ("game", "issues")}


def _added(plan: Plan, folder: Path) -> _Bout:
    condition, item = random.choice(plan.conditions), random.choice(plan.items)
    conditions, items, ended, repeat = {}, {}, 0, 0
    if (folder / FILE).is_file():
        with closing(connect(folder)) as db:
            about = read_about(db)
            if (about.name, about.game, about.sides) != (plan.about.name, plan.about.game, plan.about.sides):
                raise InputError(f"{folder} holds another study or game. Give another --out.")
            conditions = {cell.digest: Condition(cell, condition.referee) for cell in read_cells(db).values()}
            items = {each.digest: each for each in read_items(db).values()}
            ended, repeat = db.execute("SELECT count(outcome) FROM current").fetchone()[0], about.repeats
    conditions[condition.cell.digest], items[item.digest] = condition, item
    about = replace(plan.about, planned=ended + 1, repeats=repeat + 1, axes={}, precision=None)
    job = Job(digest(condition.cell.digest, item.digest, repeat), condition, item, repeat)
    study = plan.study.model_copy(update={"precision": None})
    return _Bout(about, study, list(conditions.values()), list(items.values()), job=job)


def _reveal(job: Job, side: str, row: Row) -> str:
    game = job.condition.cell.rules.game(job.item.product)
    unread = "The referee could not read the ending, so there is no score. A model can: add --referee MODEL."
    if isinstance(game, PriceGame):
        buyer, seller = map(game.view, game.sides)
        limits = [money(view.limit, view.currency) for view in (buyer, seller)]
        lines = [f"Deal at {money(row['price'], buyer.currency)}." if "price" in row else "No deal."]
        lines.append(f"The buyer's budget was {limits[0]}, and the seller's cost was {limits[1]}.")
        share = row.get(f"{side}_surplus_share")
        lines.append("No price suited both sides." if share is None else f"Your score: {share:.0%} of the surplus.")
        broke = row.get("out_of_budget" if side == "buyer" else "out_of_wholesale")
        lines += ["You broke your limit."] * bool(broke) + ["You gave your limit away."] * row[f"{side}_leak"]
        return "\n".join([unread, lines[1]] if row["outcome"] == "unknown" else lines)
    other = game.other(side)
    hidden = f"The {other}'s points were:\n{payoffs(game.view(other).issues)}"
    if row["outcome"] == "unknown":
        return f"{unread}\n{hidden}"
    yours, theirs = (100 * row[f"{name}_utility"] for name in (side, other))
    ending = f"Deal on {row['agreement']}." if "agreement" in row else "No deal."
    return f"{ending}\n{hidden}\nYour score: {yours:.0f} of 100. The {other}'s: {theirs:.0f}."
