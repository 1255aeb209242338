"""A run's description of itself."""

from typing import Any, Literal

from msgspec import Struct, field


class About(Struct, kw_only=True):
    name: str
    game: Literal["price", "issues"]
    sides: tuple[str, str]
    planned: int
    """How many negotiations the whole grid has."""
    axes: dict[str, list[Any]] = field(default_factory=dict)
    """Each column that the study varies, other than product and repeat, with its levels in the study's order."""
    source: Literal["played", "scored"] = "played"
    """A scored run holds transcripts made elsewhere, so it has no balanced design."""
    repeats: int = 1
    referee: str = "rules"
    """The mode and model, in words."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The study as it was played, overrides included."""
    prompts: dict[str, str] = field(default_factory=dict)
    """Every template and emotion in use, by name."""
    precision: float | None = None
    """The half-width that the study aims at, if it may stop early."""
    stopped_early: bool = False
    version: str = ""
    """Of Haggler."""
