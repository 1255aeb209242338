"""The stretches in which a study is played: all at once, or in waves until it is precise enough."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from haggler.analysis.metrics import metric_names
from haggler.errors import InputError, suggest
from haggler.runner.watcher import Tally
from haggler.store.writer import Writer
from haggler.study.conditions import Condition
from haggler.study.plan import Plan
lazy from haggler.analysis.precision import next_wave
lazy from haggler.store.results import load_results


def check_aim(plan: Plan) -> None:
    if (aim := plan.study.precision) is None:
        return
    columns = dict.fromkeys([*plan.conditions[0].row.columns, *plan.about.axes, *plan.items[0].columns])
    metrics = metric_names(plan.about)
    for key, names, valid in (("metrics", aim.metrics, metrics), ("by", aim.by or (), columns)):
        for name in names:
            if name not in valid:
                raise InputError(f"{plan.about.name}: precision.{key}: there is no '{name}'. {suggest(name, valid)}")


def waves(plan: Plan, writer: Writer, tally: Tally) -> Iterator[tuple[Sequence[Condition], range]]:
    """Each decision rests only on the units before it, so a resumed run stops where an undisturbed one would."""
    if (aim := plan.study.precision) is None:
        if plan.first_look:
            yield plan.conditions, range(1)
            plan.first_look(writer.folder)
        yield plan.conditions, range(1 if plan.first_look else 0, plan.units)
        return
    conditions = {writer.places[each.row.digest].number: each for each in plan.conditions}
    played = dict.fromkeys(conditions, 0)
    while wanted := next_wave(load_results(writer.folder), played, plan.units, **dict(aim)):
        writer.describe(replace(plan.about, waves=[played, wanted]))
        tally.target = sum(wanted.values())
        spans = {number: (played[number], wanted[number]) for number in conditions if wanted[number] > played[number]}
        for span in sorted(set(spans.values())):
            yield [conditions[number] for number in spans if spans[number] == span], range(*span)
        played = wanted
    if min(played.values()) < plan.units:
        writer.end_with(played)
        writer.describe(replace(plan.about, stopped_early=True))
