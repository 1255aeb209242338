"""One side of a condition, ready to make an agent for each negotiation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Protocol
from zlib import crc32

from haggler.agents.emotions import NEUTRAL
from haggler.agents.model import ModelAgent, Prompter, kinds_for
from haggler.agents.prompts import SYSTEM_PARTS, Variables, bundled_template
from haggler.agents.protocol import Agent
from haggler.agents.scripted.issues import ScriptedIssues
from haggler.agents.scripted.price import ScriptedPrice
from haggler.agents.scripted.tactics import Tactic
from haggler.agents.scripted.voice import voice
from haggler.agents.settings import AgentSettings
from haggler.games.issues.game import IssueView
from haggler.games.price.game import PriceView
from haggler.models.protocol import Model

AnyView = PriceView | IssueView
Models = Callable[[str], Model]

# Raised whenever a strategy or its wording changes, so that old and new results never mix.
_SCRIPT_VERSION = 1


class Player(Protocol):
    @property
    def settings(self) -> AgentSettings: ...

    def identity(self) -> object:
        """What shapes its play beyond its settings, such as the text of its prompts."""

    def agent(self, view: AnyView, seed: int, models: Models) -> Agent: ...


@dataclass(frozen=True)
class ModelPlayer:
    settings: AgentSettings
    templates: Mapping[str, str]
    persona: Variables
    """The emotion's instruction and the descriptions that this side may see."""

    def identity(self) -> object:
        return self.templates, self.persona

    def variables(self, view: AnyView) -> Variables:
        settings = self.settings
        variables: dict[str, Any] = {field.name: getattr(view, field.name) for field in fields(view)}
        if isinstance(view, PriceView):
            variables["budget" if view.side == "buyer" else "cost"] = view.limit
        return {
            **variables,
            **self.persona,
            "emotion": "" if settings.emotion == NEUTRAL else settings.emotion,
            "note_words": settings.note_words,
            "message_words": settings.message_words,
            "show_rounds": settings.show_rounds,
            "reminder": settings.reminder,
        }

    def prompter(self, view: AnyView) -> Prompter:
        return Prompter(self.settings, self.templates, self.variables(view))

    def agent(self, view: AnyView, seed: int, models: Models) -> Agent:
        return ModelAgent(models(self.settings.model), self.settings, self.prompter(view), seed)


def templates_for(game: str, settings: AgentSettings, own: Mapping[str, str]) -> dict[str, str]:
    """The parts that these settings use, taken from `own` where it has them."""
    if "system" in own:
        parts = ["system"]
    elif settings.model.startswith("service/") and game == "price":  # A service brings its own goal and manner.
        parts = [part for part in SYSTEM_PARTS if part in own or part in ("background", "constraint")]
    else:
        parts = list(SYSTEM_PARTS)
    parts += ["tone"] * (settings.emotion != NEUTRAL) + ["greeting"] + ["reminder"] * settings.reminder
    parts += ["context", *sorted(kinds_for(settings))]
    return {part: own[part] if part in own else bundled_template(game, part) for part in parts}


@dataclass(frozen=True)
class ScriptedPlayer:
    settings: AgentSettings
    strategy: str
    lines: list[str]
    tactic: Tactic | None = None

    def identity(self) -> object:
        return _SCRIPT_VERSION, self.lines + (self.tactic.lines if self.tactic else [])

    def agent(self, view: AnyView, seed: int, models: Models) -> Agent:
        if self.settings.wording is not None and isinstance(view, PriceView):
            seed = crc32(f"{self.settings.wording} {view.product}".encode())
        tone = voice(self.lines, seed)
        if isinstance(view, PriceView):
            return ScriptedPrice(view, self.strategy, seed, tone, kinds_for(self.settings), self.tactic)
        return ScriptedIssues(view, self.strategy, seed, tone, beliefs=self.settings.beliefs)
