"""Scenarios and issues: bundled, inline, or in files of our own or LAMEN's format.

A mistake in a file is an `InputError` with its line. One in an inline value is a `ValueError`, for the study to place.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from msgspec import UNSET
from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, ValidationError, ValidationInfo

from haggler.core.public import slug
from haggler.core.settings import Listed, Settings
from haggler.errors import suggest
from haggler.games.issues.payoffs import Issue, PointsIssue, unweighable
from haggler.games.issues.scenario import Scenario, ScenarioSettings
from haggler.study.document import Where, read_yaml

MAX_OPTIONS = 200
MAX_PARTIES = 10
_BUNDLED = {path.stem: path for path in sorted(Path(__file__).with_name("bundled").glob("*.yaml"))}


def bundled_games() -> dict[str, str]:
    loaded = {name: load_setting(name, Path()) for name in _BUNDLED}
    return {name: f"{scenario.description} Issues: {', '.join(own)}." for name, (scenario, own) in loaded.items()}


def load_setting(value: object, base: Path) -> tuple[Scenario, dict[str, Issue]]:
    """The scenario, and the issues that come with it by name."""
    return _load(_BUNDLED.get(str(value), value), base, "game", ["price", *_BUNDLED], _game)


def load_issue(value: object, scenario: Scenario, known: Mapping[str, Issue], base: Path) -> Issue:
    if isinstance(value, str) and value in known:
        return known[value]
    if isinstance(value, dict) and "name" not in value:
        raise ValueError("An issue written in place needs 'name'. Add it.")
    return _load(value, base, "issue", known, partial(_issue, scenario.sides))


def _load[T](value: object, base: Path, what: str, names: Iterable[str], build: Callable[[Any, str], T]) -> T:
    """`build` takes the data and the name to use if the data has none."""
    if not isinstance(value, str | Path):
        return build(value, what)
    path = base / Path(value).expanduser()
    if not path.is_file():
        remedy = suggest(value, names) if names and not path.suffix else f"There is no file {path}."
        raise ValueError(f"Unknown {what} '{value}'. {remedy}")
    document = read_yaml(path)
    try:
        return build(document.data, path.stem)
    except _Mistake as mistake:
        raise document.error(mistake.where, mistake.message) from None


def _game(data: Any, name: str) -> tuple[Scenario, dict[str, Issue]]:
    file = _parse(_GameFile, data)
    sides = tuple(map(slug, file.parties))
    agreement = _parse(_Agreement, file.agreement, sides, ("agreement",))
    reserved = {_side(key, sides, ("reservation", key)): points for key, points in file.reservation.items()}
    veto = {_side(key, sides, ("agreement", "veto")) for key in agreement.veto}
    scenario = Scenario(
        file.name or name,
        file.description,
        sides,
        tuple(file.parties),
        tuple((file.sides or file.parties).values()),
        needs=agreement.needs or UNSET,
        veto=tuple(sorted(veto)) or UNSET,
    )
    issues = [_issue(sides, value, key, ("issues", key)) for key, value in file.issues.items()]
    return file.applied_to(scenario, reserved), {issue.name: issue for issue in issues}


def _issue(sides: tuple[str, ...], data: Any, name: str, at: Where = ()) -> Issue:
    file = _parse(_IssueFile, data, sides, at)
    if bool(file.options) == bool(file.payoff_labels):
        raise _Mistake(at, "An issue needs 'options', or in LAMEN's format 'payoff_labels'. Give one of them.")
    if bool(file.payoffs) == bool(file.prefers_last):
        raise _Mistake(at, "Give either 'payoffs', a list for each side, or 'prefers_last', a side or 'both'.")
    if (who := file.prefers_last) and who not in (*sides, "both"):
        raise _Mistake((*at, "prefers_last"), f"'{who}' is not a side. {suggest(who, [*sides, 'both'])}")
    labels = list(file.payoff_labels.values()) or [file.options] * len(sides)
    if file.payoff_labels and len(sides) > 2:
        raise _Mistake((*at, "payoff_labels"), "LAMEN's format is for two parties. Give 'options'.")
    alone = [f"'{o}' is listed for {sides[n]} only" for n in (0, 1) for o in labels[n] if o not in labels[1 - n]]
    if alone:
        raise _Mistake((*at, "payoff_labels", 1), f"{' and '.join(alone[:4])}. Give both sides the same options.")
    options, rising = labels[0], tuple(map(float, range(len(labels[0]))))
    payoffs = file.payoffs or {side: rising if who in (side, "both") else rising[::-1] for side in sides}
    table = []
    for side, order, (key, own) in zip(sides, labels, payoffs.items(), strict=True):
        own = own or (0.0,) * len(options)
        if len(own) != len(options):
            counts = f"{len(own)} payoffs for {len(options)} options"
            raise _Mistake((*at, "payoffs"), f"{side} has {counts}. Give one payoff for each option.")
        if file.payoff_labels and (why := unweighable(own)):
            raise _Mistake((*at, "payoffs", key), why)
        table.append(tuple(own[order.index(option)] for option in options))
    descriptions = tuple(told or "" for told in file.description.values()) or ("",) * len(sides)
    kind = PointsIssue if file.options and file.payoffs else Issue
    return kind(file.name or name, options, tuple(table), descriptions)


class _Mistake(ValueError):
    def __init__(self, where: Where, message: str) -> None:
        keys = ".".join(key for key in where if isinstance(key, str))
        super().__init__(f"{keys}: {message}" if keys else message)
        self.where, self.message = where, message


def _parse[M: Settings](model: type[M], data: Any, sides: tuple[str, ...] = (), where: Where = ()) -> M:
    """Raises `_Mistake` at the very item of a list that is wrong."""
    try:
        return model.model_validate(data, context=sides)
    except ValidationError as failure:
        problem = min(failure.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    where, error = (*where, *problem["loc"]), problem.get("ctx", {}).get("error")
    if isinstance(error, _Mistake):
        raise _Mistake((*where, *error.where), error.message)
    messages = {
        "extra_forbidden": f"There is no such key. {suggest(where[-1] if where else '', model.model_fields)}",
        "missing": "This key is needed. Add it.",
        "model_type": f"This is written as keys and values: {', '.join(model.model_fields)}.",
        "dict_type": "Give each under its name, as in 'rent: {options: ...}' for an issue or 'tenant: 30' for a side.",
    }
    raise _Mistake(where, messages.get(problem["type"], str(error or problem["msg"])))


def _side(name: object, sides: tuple[str, ...], where: Where) -> str:
    if slug(name) not in sides:
        raise _Mistake(where, f"'{name}' is not a side. {suggest(name, sides)}")
    return slug(name)


def _text(value: object) -> str:
    if value is None or not str(value).strip():
        raise ValueError("A text is empty. Fill it in or remove it; words such as null need quotes.")
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        kind = "switch" if isinstance(value, bool) else type(value).__name__
        raise ValueError(f"YAML reads this as a {kind} and not as text. Put it in quotes.")
    return str(value).replace("\xa0", " ").strip()


def _payoff(value: Any) -> Any:
    if type(value) not in (int, float) or not abs(value) <= 1e15:
        raise ValueError(f"{value!r} cannot be a payoff. A payoff is a number up to 1e15, with no quotes or unit.")
    return value


def _one_per_option(value: object) -> object:
    if not isinstance(value, list):
        raise ValueError("This must be a list, written in square brackets.")
    if any(isinstance(item, list) for item in value):
        raise ValueError("This is a list nested inside another list. Remove the extra '-' or brackets.")
    if not 2 <= len(value) <= MAX_OPTIONS:
        raise ValueError(f"An issue takes 2 to {MAX_OPTIONS} options, and this list has {len(value)}.")
    return value


def _distinct(options: tuple[str, ...]) -> tuple[str, ...]:
    commas = 'Put an option that has a comma in quotes, as in "$1,000".'
    for index, (before, option) in enumerate(zip(("", *options), options, strict=False)):
        if re.search(r"^\D+\d{1,3}$", before) and re.match(r"(?:\d{3}|0+)\b", option):
            raise _Mistake((index,), f"'{before}' and '{option}' look like one option cut at a comma. {commas}")
        if option.casefold() in map(str.casefold, options[:index]):
            raise _Mistake((index,), f"The option '{option}' is listed twice. Remove one. {commas}")
    return options


def _by_side(value: Any, info: ValidationInfo) -> dict[Any, Any]:
    """In the order of the sides, and under the file's own keys so that a mistake can be placed."""
    sides = info.context or tuple(map(slug, info.data.get("parties", {})))
    if isinstance(value, list) and len(value) == len(sides):
        return dict(enumerate(value))
    if isinstance(value, dict) and sorted(map(slug, value)) == sorted(sides):
        return dict(sorted(value.items(), key=lambda item: sides.index(slug(item[0]))))
    raise ValueError(f"This needs exactly {len(sides)} entries, one for {' and one for '.join(sides)}.")


def _for_some(value: Any, info: ValidationInfo) -> dict[Any, Any]:
    """Of three or more sides, a mapping may leave out those that an issue does not concern. Theirs is None."""
    if isinstance(value, dict) and len(sides := info.context or ()) > 2:
        given = {_side(key, sides, (key,)) for key in value}
        value = value | {side: None for side in sides if side not in given}
    return _by_side(value, info)


def _told(value: Any, info: ValidationInfo) -> dict[Any, Any]:
    """One text will do for all sides."""
    return (
        _for_some(value if isinstance(value, list | dict) else [value] * len(info.context or ()), info) if value else {}
    )


def _parties(value: Any) -> dict[str, Any]:
    if not isinstance(value, list | dict) or not 2 <= len(value) <= MAX_PARTIES:
        raise ValueError(f"Name 2 to {MAX_PARTIES}, as in [Landlord, Tenant].")
    names = list(map(_text, value))
    if len(set(filter(None, map(slug, names)))) < len(names):
        raise ValueError(f"The parties {', '.join(map(repr, names))} need names that differ in letters or digits.")
    roles = value.values() if isinstance(value, dict) else [None] * len(names)
    return {party: role or f"You negotiate for: {party}." for party, role in zip(names, roles, strict=True)}


Text = Annotated[str, BeforeValidator(_text)]
Labels = Annotated[tuple[Text, ...], BeforeValidator(_one_per_option), AfterValidator(_distinct)]
Points = Annotated[float, BeforeValidator(_payoff)]
Payoffs = Annotated[tuple[Points, ...], BeforeValidator(_one_per_option)]
type BySide[T] = Annotated[dict[Any, T], BeforeValidator(_by_side)]


class _Agreement(Settings):
    needs: int | None = Field(default=None, ge=2)
    veto: Annotated[list[Text], Listed] = []


class _GameFile(ScenarioSettings):
    description: Text
    parties: Annotated[dict[str, Text], BeforeValidator(_parties)]
    name: Text = ""
    issues: dict[Text, Any] = {}
    reservation: dict[Any, Points] = {}
    agreement: Any = {}
    sides: BySide[Text] = {}  # LAMEN's place for the roles


class _IssueFile(Settings):
    name: Text = ""
    description: Annotated[dict[Any, Text | None], BeforeValidator(_told)] = Field(
        {}, validation_alias=AliasChoices("description", "descriptions")
    )
    options: Labels = ()
    payoffs: Annotated[dict[Any, Payoffs | None], BeforeValidator(_for_some)] = {}
    prefers_last: Annotated[str, BeforeValidator(slug)] = ""
    payoff_labels: BySide[Labels] = {}  # LAMEN's options, in each side's own order
    issue_type: Any = None  # LAMEN's label, which the payoffs make needless
