"""The settings of a study, other than a side's, and how a wrong one is reported."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails

from haggler.agents.tactics import OwnTactic
from haggler.core import registry
from haggler.core.settings import Folded, Listed, Settings
from haggler.errors import InputError, suggest
from haggler.models.settings import Price, ProviderSettings
from haggler.study.source import Given


def _folder_name(value: object) -> str:
    if not re.fullmatch(r'[^./\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]{0,59}', name := str(value).strip()):
        raise ValueError(
            'it names a folder, so use up to 60 characters, no leading dot and none of / \\ : * ? " < > |.'
        )
    return name


class Precision(Settings):
    width: float = Field(gt=0)
    """The half-width of a 95% interval, in the metric's own units: 0.02 is 2 points of a rate."""
    metrics: Annotated[list[str], Listed] = ["deal_rate"]
    by: Annotated[list[str], Listed] | None = None
    """The columns whose every combination must be known that well. By default, each axis on its own."""
    minimum: int | None = Field(default=None, ge=2)
    """The fewest products, or repeats of an issue game, to play before stopping."""


class StudySettings(Settings):
    """What holds for a whole study, and so is never an axis."""

    name: Annotated[str, BeforeValidator(_folder_name)] | None = None
    description: str = ""
    game: Any = registry.DEFAULT_GAME
    repeats: int = Field(default=1, ge=1, le=1_000_000)
    pairing: Annotated[Literal["self", "cross"], Folded] = "self"
    precision: Annotated[Precision, BeforeValidator(lambda v: v if isinstance(v, dict) else {"width": v})] | None = None
    emotions: dict[Annotated[str, Folded], str | dict[Annotated[str, Folded], str]] = {}
    tactics: dict[Annotated[str, Folded], OwnTactic] = {}
    metrics: dict[str, Any] = {}
    """The study's own, each as `python/file.py:name`, a name in the registry, or a question for the referee."""
    providers: dict[str, ProviderSettings] = {}
    prices: dict[str, Price] = {}


class SeedSetting(Settings):
    seed: int = 0


def validate[M: BaseModel](model: type[M], given: Mapping[str, Given], defaults: Mapping[str, Any] | None = None) -> M:
    try:
        return model.model_validate({**(defaults or {}), **{name: value.value for name, value in given.items()}})
    except ValidationError as failure:
        problem = min(failure.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        name, *below = problem["loc"]
        message = _explain(model, problem)
        if name not in given:
            raise InputError(f"{name}: {message}") from None
        raise given[str(name)].error(message, _keys_in(given[str(name)].value, below, problem)) from None


def _keys_in(value: Any, below: list[str | int], problem: ErrorDetails) -> tuple[str | int, ...]:
    """The part of pydantic's location that is really in the data, without its names for union members."""
    if below and isinstance(value, dict) and (below[0] in value or problem["type"] == "missing"):
        return (below[0], *_keys_in(value.get(below[0]), below[1:], problem))
    return ()


def _explain(model: type[BaseModel], problem: ErrorDetails) -> str:
    value, context = problem["input"], problem.get("ctx", {})
    if problem["type"] == "extra_forbidden":
        owner = next(_models_in(model.model_fields[str(problem["loc"][0])].annotation)) if problem["loc"][1:] else model
        return f"there is no such setting. {suggest(problem['loc'][-1], owner.model_fields)}"
    if problem["type"] == "missing":
        return "this setting is needed. Add it."
    if problem["type"] == "value_error":
        return str(context["error"])
    if isinstance(value, list) and not problem["loc"][1:]:
        return "this takes one value here, not a list. Keep one."
    remedy = problem["msg"].replace("Input should", "It should").replace("String should", "It should")
    return (
        f"{str(value)[:80]!r} will not do. {remedy.partition(', unable to')[0]}."
        if value is not None
        else f"it is empty. {remedy}."
    )


def _models_in(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)
