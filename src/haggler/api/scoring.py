"""Reading transcripts that were made elsewhere, or by an earlier run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from haggler.api.playing import carry_out
from haggler.api.runs import Folder, Run
from haggler.runner.session import Limits
from haggler.runner.watcher import Watcher
from haggler.store.recording import Shelf
from haggler.study.reading import ReadingSettings
from haggler.study.recorded import RecordedPlan, plan_reading

Sources = Folder | Sequence[Folder]
Game = str | Path | Mapping[str, Any]
"""A bundled game's name, a game or study file, or the same data as a dict."""


def score(
    sources: Sources,
    out: Folder,
    *,
    referee: str | None = None,
    game: Game | None = None,
    set: Mapping[str, Any] | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    progress: bool | Watcher = True,
) -> Run:
    """Has the referee (by default, the rules) read transcripts into a run in `out`. Called again, it resumes.

    A source is a file in the plain format, A2A-NT's results, a LAMEN run (which needs its `game`), a folder of any
    of these, or one of our own runs. Bad input raises `InputError` before any call.
    """
    limits = Limits(concurrency, max_cost)
    with planned(sources, out, referee, game, set) as plan:
        return carry_out(plan, Path(out), limits, progress)


@contextmanager
def planned(
    sources: Sources, out: Folder, referee: str | None, game: Game | None, set: Mapping[str, Any] | None
) -> Iterator[RecordedPlan]:
    paths = [Path(each) for each in ([sources] if isinstance(sources, str | PathLike) else sources)]
    settings = ReadingSettings(game, {**({"referee": referee} if referee else {}), **(set or {})})
    with TemporaryFile() as scratch:
        yield plan_reading(paths, Path(out), settings, Shelf(scratch))
