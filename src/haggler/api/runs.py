"""A stored run, from Python."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path

lazy import polars as pl
lazy import yaml

from haggler import report
from haggler.errors import InputError
from haggler.store.lookups import read_about, snapshot
lazy from haggler.audit.outputs import Judgement, figures
lazy from haggler.audit.page import scorecard_section
lazy from haggler.audit.scorecard import Scorecard, scorecard_of
lazy from haggler.report.contents import Contents
lazy from haggler.report.page import write_page
lazy from haggler.report.section import Section
lazy from haggler.report.table import Table
lazy from haggler.store.frames import TABLES
lazy from haggler.store.results import Results, load_results

Folder = str | PathLike[str]


class Run:
    """The study that was last run in a folder. Each table is read when it is first used."""

    def __init__(self, folder: Folder, problem: str | None = None) -> None:
        self.folder = Path(folder)
        self.problem = problem
        """Why the call that returned this run left it incomplete, if it did."""
        with snapshot(self.folder) as db:
            self.about = read_about(db)

    @cached_property
    def results(self) -> Results:
        return load_results(self.folder)

    @property
    def negotiations(self) -> pl.DataFrame:
        return self.results.negotiations

    @property
    def study(self) -> str:
        """The study as it was played, overrides included, as YAML."""
        if self.about.source == "scored" or (self.folder / "audit.json").is_file():
            raise InputError(f"{self.folder} holds scored transcripts or an audit, and not a study's run.")
        settings = {"name": self.about.name} | self.about.settings
        text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
        return f"# As played by Haggler {self.about.version}.\n{text}"

    @cached_property
    def messages(self) -> pl.DataFrame:
        return self._table("messages")

    @cached_property
    def calls(self) -> pl.DataFrame:
        return self._table("calls")

    @cached_property
    def scorecard(self) -> Scorecard | None:
        """None unless the run is an audit."""
        if not (self.folder / "audit.json").is_file():
            return None
        return scorecard_of(self.results, self.folder)

    @cached_property
    def judgement(self) -> Judgement | None:
        if self.scorecard is None:
            return None
        return Judgement(self.scorecard)

    def extra_sections(self) -> list[Section]:
        """What its report opens with in place of the findings of any run."""
        if self.judgement is None:
            return []
        return [scorecard_section(self.judgement)]

    @cached_property
    def contents(self) -> Contents:
        """Of its report."""
        return Contents([self.results], self.extra_sections())

    def summary(self, by: str | Sequence[str] | None = None) -> list[Table]:
        if self.judgement and not by:
            return [*figures(self.judgement.card), self.judgement.table()]
        return report.summary([self.results], [by] if isinstance(by, str) else by)

    def write_report(self) -> Path:
        write_page(self.contents, path := self.folder / "report.html")
        return path

    def _table(self, name: str) -> pl.DataFrame:
        with snapshot(self.folder) as db:
            return pl.concat(TABLES[name](db))

    def __repr__(self) -> str:
        return f"<Run {self.about.name!r} in {self.folder}>"

    def _repr_html_(self) -> str:
        told = [self.judgement.headline()] if self.judgement else self.contents.findings
        findings = "".join(f"<li>{escape(finding)}</li>" for finding in told)
        tables = report.render(self.summary(), "html")
        return f"<h3>{escape(self.about.name)}</h3><ul>{findings}</ul>{tables}"


def load(folder: Folder) -> Run:
    """Opens a run, finished or not."""
    return Run(folder)


def compare(first: Run | Folder, second: Run | Folder) -> list[Table]:
    """Paired differences: the second run less the first."""
    a, b = (run if isinstance(run, Run) else load(run) for run in (first, second))
    return report.comparison(a.results, b.results)
