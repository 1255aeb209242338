"""All that a report holds, in order."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from haggler.analysis.dataset import Dataset, datasets
from haggler.analysis.effects import Effects, effects
from haggler.errors import InputError, suggest
from haggler.report import opening, wording
from haggler.report.chart import Chart
from haggler.report.game import report_of
from haggler.report.glossary import Glossary
from haggler.report.section import Section, section
from haggler.report.sections import common, provenance
from haggler.report.sentences import sentences
from haggler.report.summaries import of_run, side_by_side
from haggler.report.table import Table
from haggler.report.tabulate import slug
from haggler.store.results import Results


class Contents:
    """With several runs, each has its own sections, and its name goes before its findings, tables and charts.

    `verdicts` are sections that open the report in place of the findings, as an audit's scorecard does.
    """

    def __init__(self, runs: Sequence[Results], verdicts: Sequence[Section] = ()) -> None:
        self.parts = datasets(runs)
        self.verdicts = verdicts
        self.glossary = Glossary(*self.parts.values())
        self._several = len(self.parts) > 1

    @cached_property
    def answer(self) -> list[str]:
        return [self._of(name, each) for name, data, found in self._runs for each in opening.answer(data, found)]

    @cached_property
    def findings(self) -> list[str]:
        """The answer, and then the rest."""
        rest = (self._of(name, each) for name, data, found in self._runs for each in sentences(data, found))
        return list(dict.fromkeys([*self.answer, *rest]))

    @cached_property
    def next_steps(self) -> list[opening.Step]:
        steps = ((name, step) for name, data in self.parts.items() for step in opening.next_steps(data))
        return [step._replace(advice=self._of(name, step.advice)) for name, step in steps]

    @cached_property
    def sections(self) -> list[Section]:
        sections = section("The runs", side_by_side(self.parts)) if self._several else []
        parts = [(name, each) for name, data, found in self._runs for each in _results(data, found)]
        parts += [(name, each) for name, data in self.parts.items() for each in provenance.sections(data)]
        sections += [_of_run(name, each) if self._several else each for name, each in parts]
        explained = self.glossary.explained
        return [
            Section(each.title, [item if isinstance(item, str) else explained(item) for item in each.items])
            for each in sections
        ]

    def named[Named: Table | Chart](self, kind: type[Named]) -> dict[str, Named]:
        items = [item for each in (*self.verdicts, *self.sections) for item in each.items]
        return {item.name: item for item in items if isinstance(item, kind)}

    @cached_property
    def _runs(self) -> list[tuple[str, Dataset, Effects]]:
        return [(name, data, effects(data, len(self.parts))) for name, data in self.parts.items()]

    def _of(self, name: str, text: str) -> str:
        return f"{name}: {text}" if self._several else text


def findings(runs: Sequence[Results]) -> list[str]:
    return Contents(runs).findings


def all_tables(runs: Sequence[Results], extra_sections: Sequence[Section] = ()) -> dict[str, Table]:
    return Contents(runs, extra_sections).named(Table)


def all_charts(runs: Sequence[Results]) -> dict[str, Chart]:
    return Contents(runs).named(Chart)


def pick[Named: Table | Chart](items: Mapping[str, Named], name: str) -> Named:
    """The table or chart that a user named."""
    if name not in items:
        remedy = suggest(name, items) if items else "This run has too little data for any."
        raise InputError(f"The report has nothing of that kind called '{name}'. {remedy}")
    return items[name]


def _results(data: Dataset, found: Effects) -> Iterator[Section]:
    yield from section("What happened", opening.each_negotiation(data))
    if data.scored:
        sections = report_of(data.about).sections(data, found)
        yield from sections
        yield from section("More metrics", *_unshown(data, sections))


def _unshown(data: Dataset, sections: list[Section]) -> Iterator[Table | None]:
    """Tables for the metrics that have a topic and are in none."""
    frames = [item.frame for each in sections for item in each.items if isinstance(item, Table)]
    shown = {name for frame in frames if "metric" in frame for name in frame["metric"].unique()}
    for topic in data.topics:
        names = data.each_side(name for name in data.topic(topic) if name not in shown)
        names = [name for name in names if name not in shown and not data.metric(name).outcome]
        yield from common.overall_or_each(data, slug("more", topic), wording.heading(topic), names, data.factors)


def _of_run(name: str, part: Section) -> Section:
    items = [item if isinstance(item, str) else of_run(name, item) for item in part.items]
    return Section(f"{name}: {part.title}", items)
