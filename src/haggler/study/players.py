"""From a side's settings to a player that has been checked before any call."""

import re
from collections.abc import Mapping
from dataclasses import replace

from haggler.agents import prompts
from haggler.agents.emotions import NEUTRAL, Instructions, instruction_for
from haggler.agents.human import HUMAN, HumanPlayer
from haggler.agents.player import AnyView, ModelPlayer, Player, ScriptedPlayer, templates_for
from haggler.agents.python import python_player
from haggler.agents.scripted.strategies import STRATEGIES
from haggler.agents.scripted.tactics import NO_TACTIC, tactic_for
from haggler.agents.scripted.voice import lines_for
from haggler.agents.settings import AgentSettings
from haggler.errors import suggest
from haggler.games.issues.game import Description
from haggler.study.document import read_text
from haggler.study.games import load_description
from haggler.study.source import Given

_TEMPLATE_FILE = re.compile(r"[^\n{}]+\.(jinja2?|j2|txt|md)", re.IGNORECASE)


def make_player(
    settings: AgentSettings,
    given: Mapping[str, Given],
    view: AnyView,
    game: str,
    emotions: Instructions,
    other: Description,
) -> Player:
    """`view` is one that the side will meet, to try its templates on. `other` describes the other side."""
    with given.get("emotion", given["model"]).blamed():
        instruction = instruction_for(settings.emotion, view.side, emotions)
    kind, _, name = settings.model.partition("/")
    if kind == "python" or settings.model == HUMAN:
        return _unprompted(settings, given)
    with given.get("tactic", given["model"]).blamed():
        tactic = tactic_for(settings.tactic, view.side if game == "price" else "")
    if kind == "scripted":
        if name not in STRATEGIES:
            raise given["model"].error(f"'{name}' is not a scripted strategy. {suggest(name, STRATEGIES)}")
        with given.get("emotion", given["model"]).blamed():
            return ScriptedPlayer(settings, name, lines_for(settings.emotion), tactic)
    if not name:
        example = f"{'python' if '.py:' in kind else 'openai'}/{kind}"
        raise given["model"].error(f"'{settings.model}' has no provider. Write provider/name, such as {example}.")
    persona = {
        "instruction": "" if settings.label_only else instruction,
        "description": " ".join(
            filter(None, [describe(settings, given).private, tactic.instruction if tactic else ""])
        ),
        "other_description": other.public if settings.sees == "description" else "",
    }
    own = _own_templates(settings, given)
    player = ModelPlayer(
        settings, templates_for(game, settings, {part: text for part, (text, _) in own.items()}), persona
    )
    variables = player.variables(view)
    for part, (text, place) in own.items():
        with place.blamed():
            each_turn = part in ("context", "note", "message", "belief")
            prompts.check(text, variables | ({"round": 1, "transcript": (), "notes": ()} if each_turn else {}))
    return player


def describe(settings: AgentSettings, given: Mapping[str, Given]) -> Description:
    place = given.get("description", given["model"])
    with place.blamed():
        return load_description(settings.description, place.base)


def located(model: Given) -> Given:
    """A model file's path is relative to the study, so it is spelled out for whoever opens it."""
    name = str(model.value).strip()
    if (
        name.startswith("local/")
        and name.endswith(".gguf")
        and (path := model.base / name.removeprefix("local/")).is_file()
    ):
        name = f"local/{path.resolve()}"
    return replace(model, value=name) if isinstance(model.value, str) else model


def _unprompted(settings: AgentSettings, given: Mapping[str, Given]) -> Player:
    """A person or a user's code. What only a prompt could convey would label the results and change nothing."""
    for name, unset in (("emotion", NEUTRAL), ("tactic", NO_TACTIC), ("system_prompt", None), ("prompts", {})):
        if getattr(settings, name) != unset:
            raise given[name].error(f"{settings.model} takes no prompt, so this would have no effect. Remove it.")
    if settings.model == HUMAN:
        return HumanPlayer(settings)
    with given["model"].blamed():
        return python_player(settings, given["model"].base)


def _own_templates(settings: AgentSettings, given: Mapping[str, Given]) -> dict[str, tuple[str, Given]]:
    places = {part: given["prompts"].at(part) for part in settings.prompts}
    for part, place in places.items():
        if part not in prompts.PARTS:
            raise place.error(f"there is no such part of a prompt. {suggest(part, prompts.PARTS)}")
    if settings.system_prompt is not None:
        places["system"] = given["system_prompt"]
    return {
        part: (read_text(place.base / place.value) if _TEMPLATE_FILE.fullmatch(place.value) else place.value, place)
        for part, place in places.items()
    }
