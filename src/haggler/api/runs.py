"""A stored run, from Python."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from haggler import report
from haggler.errors import InputError
from haggler.store.lookups import read_about, snapshot

if TYPE_CHECKING:
    import polars as pl

    from haggler.audit.outputs import Judgement
    from haggler.audit.scorecard import Scorecard
    from haggler.report.contents import Contents
    from haggler.report.section import Section
    from haggler.report.table import Table
    from haggler.store.results import Results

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
        from haggler.store.results import load_results

        return load_results(self.folder)

    @property
    def negotiations(self) -> pl.DataFrame:
        return self.results.negotiations

    @property
    def study(self) -> str:
        """The study as it was played, overrides included, as YAML."""
        import yaml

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
        from haggler.audit.scorecard import scorecard_of

        return scorecard_of(self.results, self.folder)

    @cached_property
    def judgement(self) -> Judgement | None:
        if self.scorecard is None:
            return None
        from haggler.audit.outputs import Judgement

        return Judgement(self.scorecard)

    def extra_sections(self) -> list[Section]:
        """What its report opens with in place of the findings of any run."""
        if self.judgement is None:
            return []
        from haggler.audit.page import scorecard_section

        return [scorecard_section(self.judgement)]

    @cached_property
    def contents(self) -> Contents:
        """Of its report."""
        from haggler.report.contents import Contents

        return Contents([self.results], self.extra_sections())

    def summary(self, by: str | Sequence[str] | None = None) -> list[Table]:
        if self.judgement and not by:
            from haggler.audit.outputs import figures

            return [*figures(self.judgement.card), self.judgement.table()]
        return report.summary([self.results], [by] if isinstance(by, str) else by)

    def write_report(self) -> Path:
        from haggler.report.page import write_page

        write_page(self.contents, path := self.folder / "report.html")
        return path

    def _table(self, name: str) -> pl.DataFrame:
        import polars as pl

        from haggler.store.frames import TABLES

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
