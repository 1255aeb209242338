"""Studies, emotions, shared prompts and the catalogue, as data."""

from functools import cache
from pathlib import Path
from typing import Any

lazy import yaml

FOLDER = Path(__file__).parent


@cache
def load(name: str) -> Any:
    """The contents of `<name>.yaml`."""
    return yaml.load((FOLDER / f"{name}.yaml").read_bytes(), Loader=yaml.CSafeLoader)


def templates_in(folder: Path) -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in folder.glob("*.jinja")}
