"""Whole runs in processes of their own, forked from a warm one, and seeded trials of the cost cap made of them."""

import multiprocessing
import os
import random
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from dataclasses import dataclass, field

from fakes import study
from loopback import EXPIRED, HANG, RESET, Answer, Fault, Loopback, Lost

import haggler
from haggler.models.batch import queue

CAPPED, INTERRUPTED = 3, 130
_WARM = ["haggler.api.playing", "aiohttp.web", "genai_prices.data", "pytest"]
_RATES = {"input": 1, "output": 100}
_LIMIT = 100
_FAULTS = {
    "time-out": Lost(HANG, Answer("Hello.", output_tokens=_LIMIT)),
    "lost connection": Lost(RESET, Answer("Hello.", output_tokens=_LIMIT)),
    "unreadable": Lost(Fault(200, '{"choices": [{"mess'), Answer("Hello.", output_tokens=_LIMIT)),
    "gateway error": Lost(Fault(502, "Bad gateway"), Answer("Hello.", output_tokens=_LIMIT)),
    "no usage": Answer("Let me think.", output_tokens=_LIMIT, usage=False),
}


def _sit(settings, out, env, options):
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
    haggler.Run.write_report = lambda run: None
    queue.PACE = 0.05
    try:
        problem = haggler.run(settings, out, progress=False, **options).problem
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    sys.exit(0 if problem is None else CAPPED if "cost cap" in problem else problem)


class Sitting:
    """One `haggler.run`. It exits with 0 when complete, 3 at its cap, and 130 after Ctrl-C."""

    def __init__(self, settings, out, env, **options):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_WARM)
        self._process = context.Process(target=_sit, args=(settings, str(out), env, options), daemon=True)

    def play(self):
        """Returns the exit code."""
        self._process.start()
        try:
            self._process.join(180)
            return self._process.exitcode
        finally:
            self._process.kill()

    def send(self, number):
        with suppress(ProcessLookupError):  # The server may answer after the sitting has ended.
            os.kill(self._process.pid, number)


@dataclass
class Trial:
    cap: float
    bill: float = 0.0
    """By the server's own books."""
    most: float = 0.0
    """The bill's largest share of the cap at the end of any sitting."""
    billed: float = 0.0
    """By the run's books, as is `possibly`."""
    possibly: float = 0.0
    exits: list = field(default_factory=list)
    faults: list = field(default_factory=list)


def cap_trial(seed, out, *, disturbed=True, forgetful=False):
    """Plays a study that costs more than its cap, and resumes it after each signal until it stops by itself.

    The cap is raised if it is reached while signals are still to come.
    A `forgetful` trial erases the reservations between sittings, to show that the cap depends on them.
    """
    chance = random.Random(seed)
    provider, batch = chance.choice(["openai", "anthropic"]), chance.random() < 0.2
    trial = Trial(cap=chance.uniform(0.3, 0.6) / (2 if batch else 1))
    sides = {side: {"model": f"{provider}/{side}", "max_tokens": _LIMIT} for side in ("buyer", "seller")}
    settings = study(repeats=60, max_rounds=3, prices={own["model"]: _RATES for own in sides.values()}, **sides)
    settings["providers"] = {provider: {"timeout": 0.5}} if disturbed and not batch else {}
    options = {"batch": batch, "concurrency": chance.choice([2, 4, 8, 32])}
    signals = chance.choices([signal.SIGINT, signal.SIGKILL], k=chance.randint(1, 4)) if disturbed else []
    fault_rate = chance.uniform(0, 0.3) if disturbed else 0

    def respond(request):
        if server.count == stop_at and number:
            sitting.send(number)
        if chance.random() < fault_rate:
            trial.faults.append(name := chance.choice(["expired", "unreadable", "no usage"] if batch else [*_FAULTS]))
            return _FAULTS.get(name, EXPIRED)
        return Answer("Let me think.", output_tokens=chance.randint(_LIMIT // 2, _LIMIT))

    with Loopback(respond, latency=0.01, record=False, rates=tuple(_RATES.values())) as server:
        for number in [*signals, None]:
            stop_at = server.count + chance.randint(1, 12)
            sitting = Sitting(settings, out, server.env, max_cost=trial.cap, **options)
            trial.exits.append(sitting.play())
            trial.most = max(trial.most, server.bill / trial.cap)
            if number and trial.exits[-1] == CAPPED:
                trial.cap += 0.2
            if forgetful:
                with closing(sqlite3.connect(out / "run.db")) as db, db:
                    db.execute("DELETE FROM reservations")
    with closing(sqlite3.connect(out / "run.db")) as db:
        query = "SELECT total(cost), total(ceiling) + (SELECT total(ceiling) FROM reservations) FROM calls"
        trial.billed, trial.possibly = db.execute(query).fetchone()
    trial.bill = server.bill
    return trial
