"""Prompt templates: sandboxed Jinja that sees one side's view and nothing else."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from haggler import bundled
from haggler.errors import NegotiationError, suggest
from haggler.games.price.product import money

SYSTEM_PARTS = ("background", "goal", "constraint", "guidelines")
PARTS = (*SYSTEM_PARTS, "tone", "greeting", "reminder", "context", "note", "message", "belief")
Variables = dict[str, Any]


@cache
def bundled_template(game: str, part: str) -> str:
    folder = bundled.FOLDER / "prompts"
    own = folder / game / f"{part}.jinja"
    return (own if own.exists() else folder / own.name).read_text(encoding="utf-8")


@pass_context
def _money(context: Context, amount: float) -> str:
    return money(amount, context.get("currency", "USD"))


def _table(points: Mapping[str, float]) -> str:
    return "; ".join(f"{option} = {round(worth, 2):g}" for option, worth in points.items())


def _plain(value: object) -> object:
    """1200.0 is written as 1200."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, finalize=_plain)
    environment.filters |= {"money": _money, "table": _table}
    return environment


@cache
def _compile(source: str) -> Template:
    return _environment().from_string(source)


def render(source: str, variables: Variables) -> str:
    template = _compile(source)
    try:
        # A shared context spares the copies of every variable that `Template.render` makes.
        context = template.new_context({**template.environment.globals, **variables}, shared=True)
        return "".join(template.root_render_func(context)).strip()
    except Exception as error:
        raise NegotiationError("prompt", f"a template failed: {error}") from error


def check(source: str, variables: Variables) -> None:
    """Raises `ValueError` if the template cannot be rendered, or names an unknown variable on any branch."""
    try:
        for name in sorted(meta.find_undeclared_variables(_environment().parse(source)) - variables.keys()):
            raise ValueError(f"the template uses '{name}', which this side is not given. {suggest(name, variables)}")
        render(source, variables)
    except TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno} of the template is not valid Jinja: {error.message}") from None
    except NegotiationError as error:
        raise ValueError(error.detail) from None
