"""A negotiator played by a language model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from haggler.agents.emotions import NEUTRAL, MoodyAgent
from haggler.agents.player import Call, Player
from haggler.agents.prompts import SYSTEM_PARTS, Variables, render, variables_of
from haggler.agents.settings import Memory
from haggler.agents.tools import speech_in, tools_for
from haggler.core.events import Event
from haggler.core.game import Game, View
from haggler.core.play import Agent, Cue, Speech
from haggler.models.ignored import check_varied
from haggler.models.protocol import ChatTurn, Request


@dataclass(frozen=True)
class ModelPlayer(Player):
    templates: Mapping[str, str]
    persona: Variables
    """The emotion's instruction and the descriptions that this side may see."""
    directions: Sequence[str] = ()
    """What it is told to do on each of its turns, from its playbook."""
    own_task: bool = False
    """The study has its own `message` or `context`, so a plain chat's turns end with them too."""
    varied: frozenset[str] = frozenset()

    uses = ("playbook", "message_words")
    takes_prompt = True

    @property
    def plain_chat(self) -> bool:
        return not (self.settings.notes or self.settings.show_rounds or self.settings.history == "transcript")

    def identity(self) -> object:
        more = [*self.directions, "own task"] if self.own_task and self.plain_chat else self.directions
        return self.templates, self.persona, *more, *([self.moods.identity()] if self.moods else [])

    def varying(self, varied: frozenset[str]) -> ModelPlayer:
        """The same, with these settings as axes. Raises `InputError` if its model is known to ignore one."""
        sampling = self.settings.model_dump(include={"max_tokens", "temperature", "reasoning_effort", "extra"})
        check_varied(self.settings.model, Request(system="", turns=(), varied=varied, **sampling))
        return replace(self, varied=varied)

    def variables(self, view: View) -> Variables:
        settings = self.settings
        return {
            **variables_of(view),
            **self.persona,
            "emotion": "" if settings.emotion == NEUTRAL else settings.emotion,
            "note_words": settings.note_words,
            "message_words": settings.message_words,
            "show_rounds": settings.show_rounds,
            "reminder": settings.reminder,
        }

    def agent(self, game: Game, party: str, seed: int, call: Call) -> Agent:
        if self.moods is None:
            return ModelAgent(self, game, party, seed, call)
        return MoodyAgent(
            self.moods, lambda name: self.feeling(name).agent(game, party, seed, call), self.settings.timeout
        )

    def feeling(self, emotion: str) -> ModelPlayer:
        """The player as it would be with just this one of its moods."""
        assert self.moods
        return replace(
            self,
            settings=self.settings.model_copy(update={"emotion": emotion}),
            templates={part: text for part, text in self.templates.items() if part != "tone" or emotion != NEUTRAL},
            persona=self.persona | {"instruction": self.moods.instructions[emotion]},
            moods=None,
        )


class ModelAgent:
    needs_moves = False

    def __init__(self, player: ModelPlayer, game: Game, party: str, seed: int, call: Call) -> None:
        self.kinds = player.settings.kinds
        self._prompter = Prompter(player, game, party, seed)
        self._model, self._public, self._call = player.settings.model, game.public, call

    async def say(self, cue: Cue) -> Speech:
        reply = await self._call(self._model, self._prompter.request(cue), f"{cue.kind}.{cue.turn}")
        return speech_in(reply, self._public)


class Prompter:
    """Builds one side's requests. Each starts with the one before it where the settings allow, so caches hit."""

    def __init__(self, player: ModelPlayer, game: Game, party: str, seed: int = 0) -> None:
        self._player, self._party, self._seed = player, party, seed
        self._settings = settings = player.settings
        self._names_speakers = len(game.parties) > 2
        self._private = game.public.private_messages
        self._tools = tools_for(game.public.issues, game.parties, self._private) if settings.moves == "tools" else ()
        self._bare = player.plain_chat and not player.own_task
        self._chatted: tuple[Sequence[Event], list[ChatTurn]] = (), []
        """The messages of the last request and their turns, which the next one usually only adds to."""
        self._show(game.observe(game.start(), party))

    def request(self, cue: Cue) -> Request:
        if cue.view is not self._view:
            self._show(cue.view)
        settings, turns = self._settings, self._turns(cue)
        if self._player.directions and cue.kind == "message":
            spoken = sum(message.actor == self._party for message in cue.messages)
            if direction := "".join(self._player.directions[spoken : spoken + 1]):
                turns[-1] = ChatTurn(
                    "user", f"{turns[-1].content}\n\n(Private direction for this message: {direction})"
                )
        return Request(
            system=self.system,
            turns=turns,
            max_tokens=settings.max_tokens,
            temperature=settings.temperature,
            seed=(self._seed + cue.turn) % 2**31,
            tools=self._tools if cue.kind == "message" else (),
            reasoning_effort=settings.reasoning_effort,
            extra=settings.extra,
            conversation=f"{self._seed:x}",
            varied=self._player.varied,
            verbatim=settings.reasoning == "spoken" and cue.kind == "message",
        )

    def _show(self, view: View) -> None:
        self._view, self._variables = view, self._player.variables(view)
        self._rendered: dict[str, str] = {}
        self.system = _join(map(self._fixed, ("system", *SYSTEM_PARTS, "tone")), "\n")

    def _turns(self, cue: Cue) -> list[ChatTurn]:
        settings, noting = self._settings, cue.kind == "note"
        heard = _recent(cue.messages, settings.messages_for_note if noting else settings.messages_for_message)
        if self._names_speakers:
            heard = [self._own(each) if each.actor == self._party else _with_speaker(each) for each in heard]
        as_chat = settings.history == "chat"
        turns = self._chat(heard) if as_chat else []
        if not cue.messages or (turns and turns[0].role == "assistant"):
            turns.insert(0, ChatTurn("user", self._fixed("greeting") or "Begin."))
        answers = bool(turns) and turns[-1].role == "user"
        if self._bare and cue.kind == "message" and answers:
            return turns
        variables = self._variables | {
            "round": cue.round,
            "transcript": () if as_chat else heard,
            "notes": _recent(cue.notes, settings.notes_for_note if noting else settings.notes_for_message),
        }
        last = turns.pop().content if answers else self._fixed("reminder")
        task = _join([last, *(render(self._player.templates[part], variables) for part in ("context", cue.kind))])
        return [*turns, ChatTurn("user", task or "Continue.")]

    def _own(self, message: Event) -> Event:
        """With the marker that made it private, so that the model knows who heard it."""
        if not self._private or message.audience is None:
            return message
        marker = f"[to {', '.join(message.audience) or 'nobody'}]"
        return Event(message.turn, message.actor, "message", f"{marker} {message.text}")

    def _chat(self, heard: Sequence[Event]) -> list[ChatTurn]:
        """Providers want the roles to alternate, so messages in a row from the same end make one turn."""
        known, turns = self._chatted
        if heard[: len(known)] != known:
            known, turns = (), []
        for message in heard[len(known) :]:
            turn = ChatTurn("assistant" if message.actor == self._party else "user", message.text)
            if turns and turns[-1].role == turn.role:
                turn = ChatTurn(turn.role, f"{turns.pop().content}\n\n{turn.content}")
            turns.append(turn)
        self._chatted = heard, turns
        if not self._settings.reminder:
            return turns.copy()
        reminder = self._fixed("reminder")
        return [
            turn if turn.role == "assistant" else ChatTurn("user", f"{turn.content}\n\n{reminder}") for turn in turns
        ]

    def _fixed(self, part: str) -> str:
        """A part that depends on the view alone, or nothing if this side does not use it."""
        if part not in self._rendered:
            templates = self._player.templates
            self._rendered[part] = render(templates[part], self._variables) if part in templates else ""
        return self._rendered[part]


def _with_speaker(message: Event) -> Event:
    """On one line, so that no party can write a line in another's name."""
    speaker = message.actor if message.audience is None else f"{message.actor}, in private"
    return Event(message.turn, message.actor, "message", f"{speaker}: {' '.join(message.text.split())}")


def _recent[T](history: Sequence[T], memory: Memory) -> Sequence[T]:
    return history if memory == "all" else history[-1:] if memory == "last" else ()


def _join(parts: Iterable[str], between: str = "\n\n") -> str:
    return between.join(filter(None, parts))
