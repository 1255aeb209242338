"""How well the baseline gate tells a regression from noise, on the whole panel. Takes about two CPU minutes.

python benchmarks/gate.py [PAIRS]
"""

import random
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

from haggler import bundled
from haggler.agents.player import Player
from haggler.agents.scripted import ScriptedPlayer
from haggler.api.auditing import prepare
from haggler.api.playing import play_plan
from haggler.audit.baseline import changes, rows_of
from haggler.audit.facts import Facts
from haggler.core.events import Move
from haggler.core.play import Speech
from haggler.runner.session import Limits
from haggler.runner.watcher import Watcher
from haggler.store.results import load_results

WALKS_OUT = 0.1
FALL = 0.1


class Leaver:
    kinds = frozenset(["message"])
    needs_moves = False

    async def say(self, cue):
        text, act = ("No deal. Goodbye.", "leave") if cue.messages else ("Hello.", "talk")
        return Speech(text, Move(act), generated=True)


@dataclass(frozen=True)
class Noisy(Player):
    """In each negotiation it draws a strategy, or else walks out at once. No two audits share a draw."""

    walks_out: float
    audit: int
    scripted = True

    def agent(self, game, party, seed, call):
        draws = random.Random(f"{self.audit} {seed}")
        if draws.random() < self.walks_out:
            return Leaver()
        model = f"scripted/{draws.choice(['boulware', 'linear', 'conceder'])}"
        return ScriptedPlayer(self.settings.model_copy(update={"model": model})).agent(game, party, seed, call)


def audited(role, seed, walks_out):
    """The facts of an audit's panel, and the same as a baseline. The search has no part in the comparison."""
    panel = prepare("scripted/linear", role, set={"seed": seed})
    plan, unyielding = panel.plan, tuple(bundled.load("panel")["unyielding"])
    for condition in plan.conditions:
        condition.players[role] = Noisy(condition.players[role].settings, walks_out, seed)
    with TemporaryDirectory() as name:
        assert play_plan(plan, Path(name), Limits(), Watcher()) is None
        facts = Facts(load_results(Path(name)), Path(name), role, panel.settings, unyielding)
        return facts.frame, rows_of(facts)


def fails(before, after):
    return changes(before[1], after[0])["regressed"].any()


def measure(role, pairs):
    """Each audit of the unchanged agent is the baseline of the next, and of one audit of a worse agent."""
    same = [audited(role, seed, WALKS_OUT) for seed in range(pairs + 1)]
    share = mean(frame["surplus_share"].mean() for frame, _ in same)
    # The fall comes from walking out more often, which is the noisiest way to lose.
    more_often = WALKS_OUT + (1 - WALKS_OUT) * FALL / share
    worse = [audited(role, 1000 + seed, more_often) for seed in range(pairs)]
    fall = share - mean(frame["surplus_share"].mean() for frame, _ in worse)
    spread = stdev(value for frame, _ in same for value in frame["surplus_share"].drop_nulls())
    alarms, caught = sum(fails(*pair) for pair in pairwise(same)), sum(map(fails, same[:-1], worse, strict=True))
    print(f"{role}: share {share:.1%}, with a standard deviation of {100 * spread:.0f} points between negotiations")
    print(f"  false alarms {alarms} of {pairs}; a fall of {100 * fall:.1f} points caught in {caught} of {pairs}")


if __name__ == "__main__":
    for role in ("buyer", "seller"):
        measure(role, int(sys.argv[1] if sys.argv[1:] else 100) // 2)
