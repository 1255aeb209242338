"""A plan whose negotiations are over: its jobs carry their transcripts, and only the referee works."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

from haggler.core import registry
from haggler.core.digest import digest
from haggler.core.events import Row
from haggler.errors import InputError, suggest
from haggler.importers.columns import GIVEN, add_columns, unify_types
from haggler.importers.settings import ScoreSettings
from haggler.importers.sources import Importer
from haggler.importers.transcript import PlayedUnder, Shelf, Transcript
from haggler.store.about import About, game_class, kept
from haggler.store.design import Item
from haggler.store.lookups import read_about, snapshot
from haggler.store.schema import FILE
from haggler.study.conditions import Condition, make_condition
from haggler.study.plan import Job, Plan, all_prompts, check_metric_names, describe_referees

MISTAKES_SHOWN = 10
_SOURCES = "transcripts"
"""The setting that marks a run as made by `score`."""


@dataclass(kw_only=True)
class ScoringPlan(Plan):
    """Each negotiation is an item of its own, whose digest covers what was said, so a changed one is read again."""

    waiting: list[Job]
    shelf: Shelf
    mistakes: list[str]
    """The place and the remedy of each transcript or file that could not be read."""
    broke_off: int = 0
    """How many negotiations were passed over because they did not reach their end."""

    @property
    def units(self) -> int:
        return len(self.waiting)

    def jobs(self, conditions: Sequence[Condition], units: range) -> Iterator[Job]:
        wanted = {condition.row.digest for condition in conditions}
        for unit in units:
            if (job := self.waiting[unit]).condition.row.digest in wanted:
                yield job._replace(transcript=self.shelf.get(unit))


def plan_scoring(paths: Sequence[Path], out: Path, settings: ScoreSettings, shelf: Shelf) -> ScoringPlan:
    """Checks every transcript, and puts its text on the shelf."""
    paths = list({path.resolve(): path.parent if path.name == FILE else path for path in paths}.values())
    _check_folder(out, paths)
    run = next((path for path in paths if (path / FILE).is_file()), None)
    if run and (len(paths) > 1 or settings.has_game):
        raise InputError(f"{run} is a run, which has its own game and design. Score it alone, with no --game.")
    importer, found = Importer(settings), _Jobs(settings, shelf)
    for transcript in importer.read_run(run) if run else importer.read_files(paths):
        if not found.add(transcript):
            importer.passed_over["exact copies of another transcript, id included"] += 1
    notices = [f"Left out: {mistake}" for mistake in importer.mistakes[:MISTAKES_SHOWN]]
    notices += [f"Left out: {what} ({count:,})." for what, count in importer.passed_over.items()]
    if not (jobs := found.jobs):
        empty = " ".join([f"{paths[0]} holds no transcript to read.", *notices, "Is it the right one?"])
        raise InputError("\n".join(importer.mistakes[:MISTAKES_SHOWN]) or empty)
    notices += list(importer.remarks)[:MISTAKES_SHOWN]
    if found.renamed:
        notices.append(f"Repeated ids ({found.renamed:,}) now end in #2, #3 and so on. `id{GIVEN}` has the old ones.")

    conditions, items = list(found.conditions.values()), [job.item for job in jobs]
    if run or conditions[0].row.rules.game != registry.GAME_FILES:
        settings.refuse(["issues", "weights", "agent0"], "this is for files of the issue game. Leave it out.")
    about = _as_read(
        importer.original or _new_run(paths[0] if len(paths) == 1 else out, conditions, items[0]), settings, found
    )
    if settings.role and settings.role not in about.sides:
        raise InputError(f"--role: '{settings.role}' is not a side. {suggest(settings.role, about.sides)}")
    about.settings[_SOURCES] = [str(path) for path in paths[:20]]
    if importer.mistakes:
        about.settings["left_out"] = len(importer.mistakes)
    columns = dict.fromkeys([*conditions[0].game.column_types, "imported_from"])
    check_metric_names(settings.source, conditions[0], Item("", columns), about.sides)
    add_columns(items, found.others, about, [name for each in conditions for name in each.row.columns])
    unify_types(items, paths[0])
    size = found.texts / len(jobs), found.characters / len(jobs)
    return ScoringPlan(
        about,
        settings.study,
        conditions,
        items,
        notices,
        run,
        size,
        waiting=jobs,
        shelf=shelf,
        mistakes=importer.mistakes,
        broke_off=importer.broke_off,
    )


def _new_run(named_after: Path, conditions: Sequence[Condition], item: Item) -> About:
    name = re.sub(r"[^\w .-]", "_", named_after.resolve().stem)
    sides = tuple(dict.fromkeys(side for each in conditions for side in each.game_over(item).parties))
    return About(name=name, game=conditions[0].row.rules.game, sides=sides, planned=0, source="scored")


def _as_read(about: About, settings: ScoreSettings, found: _Jobs) -> About:
    """`about` with this referee and these metrics in place of any that it had."""
    conditions = list(found.conditions.values())
    game = conditions[0].game
    given = json.loads(json.dumps(settings.source.as_data(), default=str))
    given["referee"] = settings.referee.settings.model_dump(exclude_defaults=True)
    prompts = {name: text for name, text in about.prompts.items() if not name.startswith("referee ")}
    return replace(
        about,
        planned=len(found.jobs),
        referee=describe_referees(conditions),
        settings={name: value for name, value in about.settings.items() if name != "metrics"} | given,
        prompts=prompts | all_prompts(conditions, found.jobs[0].item),
        metrics=kept([*(() if game is game_class(about.game) else game.metrics), *settings.metrics.metrics]),
        version=version("haggler"),
    )


class _Jobs:
    """Gives each transcript an id of its own and a condition."""

    def __init__(self, settings: ScoreSettings, shelf: Shelf) -> None:
        self._settings, self._shelf = settings, shelf
        self.jobs: list[Job] = []
        self.others: list[Row] = []
        self.conditions: dict[str, Condition] = {}
        self.renamed = self.texts = self.characters = 0
        self._ids: dict[str, int] = {}
        self._seen: set[str] = set()

    def add(self, transcript: Transcript) -> bool:
        """False for an exact copy of one that was added before."""
        content, columns = transcript.content(), dict(transcript.item.columns)
        if transcript.id:
            whole = digest(transcript.id, content, columns | {"imported_from": None}, transcript.others)
            if whole in self._seen:
                return False
            self._seen.add(whole)
        # With no id, its content names it, so that adding lines above it does not have it read again.
        id = self._free(transcript.id or content)
        if transcript.id and id != transcript.id:
            self.renamed += 1
            columns[f"id{GIVEN}"] = transcript.id
        item = Item(digest(id, content), columns, transcript.item.fields)
        self.jobs.append(Job(self._condition(transcript.under), item, transcript.repeat, id))
        self.others.append(transcript.others)
        self._shelf.put(transcript.events)
        self.texts += len(transcript.events)
        self.characters += sum(len(event.text) for event in transcript.events if event.kind == "message")
        return True

    def _free(self, wanted: str) -> str:
        id = wanted
        while id in self._ids:
            self._ids[wanted] += 1
            id = f"{wanted}#{self._ids[wanted]}"
        self._ids[id] = 1
        return id

    def _condition(self, under: PlayedUnder) -> Condition:
        if under.key not in self.conditions:
            try:
                game, fingerprint = registry.find("games", under.rules.game)
            except ValueError as error:
                raise InputError(f"Scoring this run needs its game, {under.rules.game}: {error}") from None
            own = self._settings.metrics
            if fingerprint:  # A change to a user's game has the run read again.
                own = own._replace(fingerprints=(*own.fingerprints, ("", under.rules.game, fingerprint)))
            self.conditions[under.key] = make_condition(
                (under.key,), under.columns, under.rules, game, self._settings.referee, own
            ).with_servers(self._settings.study.providers)
        return self.conditions[under.key]


def _check_folder(out: Path, paths: Sequence[Path]) -> None:
    if not paths:
        raise InputError("There is nothing to score. Name a file of transcripts or a folder.")
    if out.resolve() in (path.resolve() for path in paths):
        raise InputError(f"{out} is what is to be read, and it is never changed. Give another --out.")
    about = None
    with suppress(InputError), snapshot(out) as db:  # Either there is no run yet, or the writer will say what is wrong.
        about = read_about(db)
    if about and _SOURCES not in about.settings:
        raise InputError(f"{out} holds the study '{about.name}', which this would hide. Give another --out.")
