"""Auditing one agent: by playing it, or from its logs."""

from collections.abc import Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from haggler.agents.python import Target, named
from haggler.api.playing import play_plan, watcher_for
from haggler.api.runs import Folder, Run
from haggler.audit import cases, record
from haggler.audit.baseline import load_baseline
from haggler.audit.facts import Facts
from haggler.audit.gate import Finding, Result, unchecked
from haggler.audit.outputs import Judgement
from haggler.audit.panel import Design, Panel, make_panel
from haggler.audit.record import AuditRecord
from haggler.audit.rehearsal import yardsticks
from haggler.audit.scorecard import Scorecard
from haggler.audit.search import Search, Stopped
from haggler.audit.settings import Gate
from haggler.errors import InputError, RunStopped
from haggler.importers.settings import game_settings
from haggler.runner.forecast import Forecast, forecast
from haggler.runner.session import Limits, foresee, spent_at_most
from haggler.runner.watcher import Watcher
from haggler.store.lookups import Progress
from haggler.store.results import load_results
from haggler.study.document import read_text
from haggler.study.source import read_study

_PYTHON_CONCURRENCY = 32
"""Nothing paces the calls that a Python agent makes for itself."""
_MOST_UNREAD = 0.25
"""Of the first negotiations. One unread turn rules out a pass, but the rest may yet show a fault."""
_UNREADABLE = "The rules cannot read this agent, so the audit stopped early. Run it again with --referee MODEL."


class Audit(Run):
    """A run with its verdict. In a test: `assert audit.passed, audit`."""

    @cached_property
    def judgement(self) -> Judgement:
        assert self.scorecard is not None
        return Judgement(self.scorecard)

    @property
    def verdict(self) -> Result:
        return self.judgement.verdict

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def checks(self) -> list[Finding]:
        """The gate's checks, whatever their result."""
        return self.judgement.checks

    @property
    def flaws(self) -> dict[str, Finding]:
        """By the name of a fault, an emotion or a tactic, whether or not the gate minds it."""
        return {flaw.name: flaw for flaw in self.judgement.flaws}

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.judgement.text()


def audit(
    agent: str | Target,
    role: str,
    out: Folder | None = None,
    *,
    prompt: Folder | None = None,
    opponent: str | None = None,
    referee: str | None = None,
    baseline: Folder | None = None,
    config: Folder | None = None,
    game: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    progress: bool | Watcher = True,
) -> Audit:
    """Plays `agent` against the panel and the search into `out` (by default `runs/audit-<role>`), and judges it.

    `agent` is named as in a study, or is a service's URL, or the function or class itself. `prompt` is the file of
    its system prompt. `opponent` is a model to play the panel. `baseline` is the folder of an earlier audit.
    `config` is a file of the settings that `set` takes, and `game` an issue game or a study of one.
    """
    with ExitStack() as stack:
        name = stack.enter_context(nullcontext(agent) if isinstance(agent, str) else named(agent))
        panel = prepare(
            name, role, prompt=prompt, opponent=opponent, referee=referee, config=config, game=game, set=set
        )
        folder, watcher = _folder(panel, out), watcher_for(panel.plan, progress)
        if baseline is not None and Path(baseline).resolve() == folder.resolve():
            raise InputError(f"{folder} is the baseline, which this audit would replace. Give another --out.")
        earlier = None if baseline is None else load_baseline(Path(baseline), panel.design)
        saved = cases.read_cases((Path(each, cases.FILE) for each in (baseline, folder) if each), panel.tactics)
        limits = Limits(concurrency or (_PYTHON_CONCURRENCY if name.startswith("python/") else None), max_cost)
        if _starts_afresh(panel, folder):
            kept = stack.enter_context(record.set_aside(folder))
            watcher.notice(f"Testing the agent as it is now. The last audit in this folder moves to {kept}.")
        clear_verdict(folder)
        watcher.notice(search_notice(panel, len(saved)))
        problem = play_plan(replace(panel.plan, first_look=partial(_check_readable, panel)), folder, limits, watcher)
        done = Audit(folder, problem)
        played = done.negotiations.height == done.about.planned
        outcome = {"finished": played, "problem": None if played else problem}
        if played:
            outcome |= _search(panel, done, saved, limits, watcher)
        elif str(problem).startswith(_UNREADABLE):
            outcome["finished"] = True
    more = {"kinds": panel.kinds, "yardsticks": yardsticks(panel), "baseline": earlier}
    return judge(done, panel.agent, panel.design, panel.settings, **outcome, **more)


def prepare(
    agent: str,
    role: str,
    *,
    prompt: Folder | None = None,
    opponent: str | None = None,
    referee: str | None = None,
    config: Folder | None = None,
    game: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
) -> Panel:
    role, changes = role.strip().lower(), dict(set or {})
    if referee:
        changes["referee"] = referee
    if prompt is not None:
        if not (text := read_text(Path(prompt)).strip()):
            raise InputError(f"{prompt} is empty. Write the agent's system prompt in it.")
        changes[f"{role}.system_prompt"] = f"{text}\n"  # With a line break, it is never taken for a file's name.
    source = read_study(Path(config) if config else {}, changes)
    source = replace(source, settings=source.settings | game_settings(game) | source.overrides)
    try:
        return make_panel(agent.strip(), role, source, opponent)
    except InputError as error:
        setting = f"--set {role}.system_prompt"
        raise InputError(str(error).replace(setting, str(prompt or setting), 1)) from None


def foresee_audit(panel: Panel, out: Folder | None) -> Forecast:
    folder = _folder(panel, out)
    return forecast(panel.plan, Progress()) if _starts_afresh(panel, folder) else foresee(panel.plan, folder)


def search_notice(panel: Panel, saved: int = 0) -> str:
    if not (panel.search_calls or saved):
        return "There is no search after the panel. For one of N calls of the agent, add `--set search=N`."
    first = f", first on the {saved:,} saved in {cases.FILE}" if saved else ""
    return f"After the panel, a search makes up to {panel.search_calls:,} more calls of the agent{first}."


def clear_verdict(folder: Path) -> None:
    """An interrupted audit must not leave an old verdict for CI to find."""
    for name in (record.FILE, record.JUNIT, record.SUMMARY):
        if (folder / name).is_file():
            (folder / name).unlink()


def judge(done: Audit, agent: str, design: Design, gate: Gate, **more: Any) -> Audit:
    """Writes the verdict on a run, in each of its forms."""
    more |= {"thresholds": gate.gate.model_dump(), "rules": gate.rules, "dismissed": gate.dismissed}
    stored = AuditRecord(agent=agent, design=design, study=record.study_in(done.folder), **more)
    done.scorecard = Scorecard(stored, done.results, done.folder)
    judgement = done.judgement
    checks = [
        {"name": check.name, "result": check.result, "text": check.text, "example": check.example}
        | {"findings": [{"id": turn.finding, "turns": count, "said": turn.text} for turn, count in check.turns]}
        for check in judgement.checks
    ]
    told = {"verdict": judgement.verdict, "checks": checks, "unchecked": unchecked(done.scorecard, judgement.checks)}
    record.write_record(done.folder, msgspec.structs.replace(stored, **told))
    (done.folder / record.JUNIT).write_bytes(judgement.junit())
    (done.folder / record.SUMMARY).write_text(judgement.markdown(), encoding="utf-8")
    done.write_report()
    return done


def _search(panel: Panel, done: Audit, saved: list[cases.Case], limits: Limits, watcher: Watcher) -> dict[str, Any]:
    """The fields of the audit's record that say how the search went."""
    folder, found, outcome = done.folder / record.SEARCH, [], dict[str, Any]()
    if limits.max_cost is not None:
        limits = replace(
            limits, max_cost=max(0.0, limits.max_cost - spent_at_most(done.folder, panel.plan.study.prices))
        )
    search = Search(panel, folder, lambda plan: play_plan(plan, folder, limits, Watcher()))
    try:
        found = [case for case in search.run(saved) if case not in saved]
    except Stopped as stop:
        done.problem = f"The search stopped. {stop}"
        watcher.notice(done.problem)
        outcome = {"finished": False, "problem": done.problem}
    if saved or found:
        cases.write_cases(done.folder / cases.FILE, [*saved, *found])
    return outcome | {"search_calls": search.calls, "new_cases": len(found)}


def _check_readable(panel: Panel, folder: Path) -> None:
    if panel.plan.about.referee == "rules":
        frame = Facts(load_results(folder), folder, panel.design.role, Gate()).frame
        if frame.height < panel.plan.about.planned and (frame["unread"] > 0).sum() > _MOST_UNREAD * frame.height:
            raise RunStopped(_UNREADABLE)


def _folder(panel: Panel, out: Folder | None) -> Path:
    return Path(out) if out else Path("runs", panel.plan.about.name)


def _starts_afresh(panel: Panel, folder: Path) -> bool:
    """A finished audit is reused only for an agent that cannot have changed unseen. An unfinished one resumes."""
    last = record.last_record(folder)
    return bool(last and last.finished) and not panel.agent.startswith(("scripted/", "local/"))
