"""One sitting of a run: the checks before any money is spent, the playing, and how it ended."""

from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from haggler.errors import InputError, RunStopped
from haggler.models.pool import Pool, connect, half_price_route
from haggler.models.prices import price_of
from haggler.models.settings import Price
from haggler.runner.admission import Admission
from haggler.runner.cluster import Cluster, moving
from haggler.runner.forecast import Forecast, forecast, most_steps
from haggler.runner.loop import wait_for
from haggler.runner.match import Shared
from haggler.runner.scheduler import Scheduler
from haggler.runner.watcher import Tally, Watcher
from haggler.runner.waves import check_aim, waves
from haggler.store import lookups
from haggler.store.expenses import Batches
from haggler.store.writer import Writer, open_writer
from haggler.study.plan import Plan

CONCURRENCY = 256
_MOST_AT_ONCE = 100_000
_LARGE_BILL = 10.0
_MANY_UNPRICED_CALLS = 10_000


@dataclass(frozen=True)
class Limits:
    concurrency: int | None = None
    """Negotiations under way at once."""
    max_cost: float | None = None
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers make the model calls."""
    batch: bool = False
    """Use the providers' half-price interfaces."""

    def __post_init__(self) -> None:
        if self.concurrency is not None and not 1 <= self.concurrency <= _MOST_AT_ONCE:
            raise InputError("--concurrency must be from 1 to 100,000.")
        if self.max_cost is not None and not self.max_cost >= 0:
            raise InputError("--max-cost must be 0 dollars or more.")


def foresee(plan: Plan, folder: Path) -> Forecast:
    check_aim(plan)
    rows = [condition.row for condition in plan.conditions]
    return forecast(plan, lookups.progress(folder, rows, plan.items, plan.about.repeats))


def spent_at_most(folder: Path, prices: Mapping[str, Price]) -> float:
    """What the folder's calls count for against a cap, at today's prices where theirs were not known."""

    def cost(model: str, read: float, written: float) -> float:
        return price.cost(read, written) if (price := price_of(model, prices)) else 0.0

    with lookups.snapshot(folder) as db:
        return lookups.spent_at_most(db, cost)


def execute(plan: Plan, folder: Path, limits: Limits, watcher: Watcher, part: Forecast | None = None) -> str | None:
    """Plays what the folder lacks, or the `part` that the plan lists. Returns why that is incomplete, or None."""
    expected = part or foresee(plan, folder)
    providers, prices, names = plan.study.providers, plan.study.prices, sorted(plan.models())
    cluster = None if limits.cluster is None else Cluster(limits.cluster, names, providers, watcher.notice)

    def pool(spent: float, batch: Batches | None = None) -> Pool:
        reach = cluster.connect if cluster else connect
        return Pool(
            providers, prices, max_cost=limits.max_cost, spent=spent, notify=watcher.notice, connect=reach, batch=batch
        )

    for notice in plan.notices:
        watcher.notice(notice)
    if expected.done < expected.planned:
        watcher.notice(str(expected))
        if limits.batch:
            watcher.notice(batch_notice(plan))
        pool(0.0).check(names)
        if cluster:
            cluster.check()
        if limits.max_cost is None and _is_large(expected) and not watcher.approves("Go ahead?"):
            raise InputError("Nothing was played. Use --max-cost, `precision` or `sample` to spend less.")
    earlier = lookups.snapshot(plan.answers_from) if plan.answers_from else nullcontext()
    with open_writer(folder) as writer, earlier as answers:
        writer.declare(plan.about, [condition.row for condition in plan.conditions], plan.items)
        _tell_of_stored(plan, writer, expected.done + expected.to_read_again, watcher)
        ended = Counter({name: count for name, count in writer.outcomes().items() if name and name != "error"})
        tally = Tally(
            max(expected.planned, ended.total()), ended, lambda: (writer.calls, writer.cost), lambda: writer.possibly
        )
        if expected.done < expected.planned:
            spent = spent_at_most(folder, prices) if limits.max_cost is not None else 0.0
            batches = Batches(writer)
            left = None if limits.max_cost is None else limits.max_cost - spent + batches.reserved()
            admission = Admission(left, expected.high.dollars / max(1, expected.high.negotiations))
            if batches.load() and not limits.batch:
                raise InputError(f"{folder} has batches at the provider. Run again with --batch to collect them.")
            models = pool(spent, batches if limits.batch else None)
            batched = limits.batch and any(half_price_route(name, providers) == "batch" for name in names)
            usual = _MOST_AT_ONCE if batched else _concurrency(plan, len(cluster.found) if cluster else 1)
            concurrency = limits.concurrency or usual
            shared = Shared(writer, moving(models.model) if cluster else models.model, watcher, answers)
            try:
                watcher.started(plan, tally)
                wait_for(_play(Scheduler(plan, shared, tally, concurrency, admission), models, cluster))
            except RunStopped as stop:
                return "\n".join(filter(None, [str(stop), _errors(writer)]))
            finally:
                watcher.stopped()
            if part is None:  # What is left was sent for an earlier form of the study.
                batches.abandon()
        return _errors(writer)


def batch_notice(plan: Plan) -> str:
    """What `--batch` does for this study, and how long that may take. Raises `InputError` if it would do nothing."""
    routes = {name: half_price_route(name, plan.study.providers) for name in sorted(plan.models())}
    if not any(routes.values()):
        raise InputError("--batch is for OpenAI's and Anthropic's models, and this study calls none. Leave it out.")
    steps = max(most_steps(plan, condition) for condition in plan.conditions)
    words = {"flex": "at once, on the flex tier", "batch": "in batches"}
    lines = [f"{name}: {f'half price, {words[route]}' if route else 'full price'}." for name, route in routes.items()]
    each = " for each wave of `precision`" if plan.study.precision else ""
    worst = (
        f"A batch holds one turn of every negotiation, and may take 24 hours. There are up to {steps} in a row{each}, "
        f"so {steps} days at the worst, and more if requests fail or wait under --max-cost or --concurrency."
    )
    if "batch" not in routes.values():
        worst = f"If the flex tier is not served, batches are used. {worst}"
    return "\n".join([*lines, worst, "The run can be stopped and resumed."])


async def _play(scheduler: Scheduler, pool: Pool, cluster: Cluster | None) -> None:
    async with cluster or nullcontext(), pool:
        for wave in waves(scheduler.plan, scheduler.shared.writer, scheduler.tally):
            await scheduler.play(*wave)


def _is_large(expected: Forecast) -> bool:
    return expected.high.dollars > _LARGE_BILL or bool(expected.unpriced and expected.high.calls > _MANY_UNPRICED_CALLS)


def _concurrency(plan: Plan, workers: int) -> int:
    """The embedded model keeps a prompt cache for only so many conversations, and a person can hold only one."""
    if plan.interactive:
        return 1
    if plan.models() and all(name.startswith("local/") for name in plan.models()):
        local = plan.study.providers.get("local")
        return workers * ((local and local.slots) or 4)
    return workers * CONCURRENCY


def _tell_of_stored(plan: Plan, writer: Writer, done: int, watcher: Watcher) -> None:
    if superseded := writer.superseded():
        watcher.notice(
            f"{superseded:,} stored negotiations are not part of the study as it now stands. They are kept and left "
            "out of the results; `haggler export --all` has them."
        )
    if done:
        watcher.notice(f"Using {done:,} negotiations already stored in {writer.folder}.")
        unseen = {"service": "a service", "python": "what a Python agent calls, installs or reads while it plays"}
        kinds = {(s, p.settings.model.partition("/")[0]) for c in plan.conditions for s, p in c.players.items()}
        for side, what in sorted((side, unseen[kind]) for side, kind in kinds if kind in unseen):
            watcher.notice(f"Haggler cannot see changes to {what}. If that has changed, set a new `{side}.version`.")


def _errors(writer: Writer) -> str | None:
    if not (count := writer.outcomes()["error"]):
        return None
    return f"{count:,} ended in an error. Running again retries them. The first was:\n{lookups.first_error(writer.db)}"
