"""Measure language-model agents by having them negotiate."""

from haggler.errors import HagglerError, InputError
lazy from haggler.agents.orders import commit
lazy from haggler.api.auditing import audit
lazy from haggler.api.checking import check_referee
lazy from haggler.api.environment import env
lazy from haggler.api.playing import forecast, pilot, run
lazy from haggler.api.runs import Run, compare, load
lazy from haggler.api.scoring import score
lazy from haggler.core.events import Event, Move
lazy from haggler.core.game import Ending, Game, State
lazy from haggler.core.metric import Metric
lazy from haggler.core.negotiation import Negotiation
lazy from haggler.core.public import PublicView

__all__ = [
    "Ending", "Event", "Game", "HagglerError", "InputError", "Metric", "Move", "Negotiation", "PublicView", "Run",
    "State", "audit", "check_referee", "commit", "compare", "env", "forecast",
    "load", "pilot", "run", "score",
]  # fmt: skip
