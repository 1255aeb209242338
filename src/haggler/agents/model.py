"""A negotiator played by a language model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from haggler.agents.prompts import SYSTEM_PARTS, Variables, render
from haggler.agents.protocol import Cue
from haggler.agents.settings import AgentSettings, Memory
from haggler.games.protocol import Kind, Message
from haggler.models.protocol import ChatTurn, Model, Payer, Reply, Request

T = TypeVar("T")


class Prompter:
    """Builds one side's requests. Each starts with the one before it where the settings allow, so caches hit."""

    def __init__(self, settings: AgentSettings, templates: Mapping[str, str], variables: Variables) -> None:
        self._settings = settings
        self._templates = templates
        self._variables = variables
        self._side: str = variables["side"]
        self._rendered: dict[str, str] = {}
        self.system = _join(map(self._fixed, ("system", *SYSTEM_PARTS, "tone")), "\n")
        self._bare = not (settings.notes or settings.show_rounds or settings.history == "transcript")

    def turns(self, cue: Cue) -> list[ChatTurn]:
        settings, noting = self._settings, cue.kind == "note"
        heard = _recent(cue.messages, settings.messages_for_note if noting else settings.messages_for_message)
        as_chat = settings.history == "chat"
        turns = [self._turn(message) for message in heard] if as_chat else []
        if not cue.messages or (turns and turns[0].role == "assistant"):
            turns.insert(0, ChatTurn("user", self._fixed("greeting") or "Begin."))
        if self._bare and cue.kind == "message" and turns:
            return turns
        notes = _recent(list(cue.notes.items()), settings.notes_for_note if noting else settings.notes_for_message)
        rounds = [*(message.round for message in cue.messages), cue.round]
        variables = self._variables | {
            "round": cue.round,
            "transcript": () if as_chat else heard,
            "notes": [Message(self._side, rounds[turn], text) for turn, text in notes],
        }
        last = turns.pop().content if turns else self._fixed("reminder")
        task = _join([last, *(render(self._templates[part], variables) for part in ("context", cue.kind))])
        return [*turns, ChatTurn("user", task or "Continue.")]

    def _turn(self, message: Message) -> ChatTurn:
        if message.side == self._side:
            return ChatTurn("assistant", message.text)
        if self._settings.reminder:
            return ChatTurn("user", f"{message.text}\n\n{self._fixed('reminder')}")
        return ChatTurn("user", message.text)

    def _fixed(self, part: str) -> str:
        """A part that is the same on every turn, or nothing if this side does not use it."""
        if part not in self._rendered:
            self._rendered[part] = render(self._templates[part], self._variables) if part in self._templates else ""
        return self._rendered[part]


class ModelAgent:
    def __init__(self, model: Model, settings: AgentSettings, prompter: Prompter, seed: int) -> None:
        self._model = model
        self._settings = settings
        self._prompter = prompter
        self._seed = seed
        self._conversation = f"{seed:x}"
        self.kinds = kinds_for(settings)

    async def say(self, cue: Cue, pay: Payer) -> Reply:
        settings = self._settings
        request = Request(
            system=self._prompter.system,
            turns=self._prompter.turns(cue),
            max_tokens=settings.max_tokens,
            temperature=settings.temperature,
            seed=(self._seed + len(cue.messages)) % 2**31,
            reasoning_effort=settings.reasoning_effort,
            extra=settings.extra,
            conversation=self._conversation,
        )
        return await self._model.complete(request, pay)


def kinds_for(settings: AgentSettings) -> frozenset[Kind]:
    wanted: dict[Kind, bool] = {"message": True, "note": settings.notes, "belief": settings.beliefs}
    return frozenset(kind for kind, on in wanted.items() if on)


def _recent(history: Sequence[T], memory: Memory) -> Sequence[T]:
    return history if memory == "all" else history[-1:] if memory == "last" else ()


def _join(parts: Iterable[str], between: str = "\n\n") -> str:
    return between.join(filter(None, parts))
