"""A study as the user gave it: a file and its overrides, flattened into settings that know where they came from."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from haggler import bundled
from haggler.errors import InputError, suggest
from haggler.study.document import Document, Where, parse_yaml, read_yaml, texts_in

Key = tuple[str, ...]
"""`("budget",)`, or a group and a name such as `("buyer", "emotion")`."""

STUDIES = bundled.FOLDER / "studies"
# A mapping under one of these is a single value. Under any other key it is a group of settings.
_WHOLE = {
    "game",
    "metrics",
    "tactics",
    "opponents",
    "rules",
    "dismissed",
    "products",
    "columns",
    "emotions",
    "providers",
    "prices",
    "precision",
    "cases",
    "issues",
}


@dataclass(frozen=True)
class Given:
    value: Any
    document: Document
    where: Where
    base: Path
    """What a path in the value is relative to."""

    def at(self, key: str | int) -> Given:
        return replace(self, value=self.value[key], where=(*self.where, key))

    def error(self, message: str, below: Where = ()) -> InputError:
        return self.document.error((*self.where, *below), message)

    @property
    def path(self) -> Path:
        return self.base / os.path.expanduser(str(self.value))  # noqa: PTH111  `Path` raises for an unknown user.

    def own_file(self) -> Path:
        """The file that the value names, whose text will be sent to a model. A study may name only those near it."""
        path = self.path
        if self.value in self.document.typed:
            return path
        real, remedy = Path(os.path.realpath(path)), "Copy it beside the study, or give its path with --set."
        if not any(real.is_relative_to(folder.resolve()) for folder in (self.base, Path.cwd())):
            raise self.error(f"{real} is outside the study's folder and the current one. {remedy}")
        if real.name.startswith(".") or (os.access(real, os.F_OK) and not real.is_file()):
            raise self.error(f"{real} is hidden, or is not a plain file. {remedy}")
        return path

    @contextmanager
    def blamed(self, *below: str) -> Iterator[None]:
        """Turns a `ValueError` into an error at this value's place."""
        try:
            yield
        except ValueError as error:
            raise self.error(str(error), below) from None


Flat = dict[Key, Given]


@dataclass(frozen=True)
class Source:
    name: str
    root: Given
    settings: Flat
    overrides: Flat
    """Already in `settings`. They win over a case too."""

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for key, given in self.settings.items():
            (data.setdefault(key[0], {}) if key[1:] else data)[key[-1]] = given.value
        return data


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STUDIES.glob("*.yaml"))}


def read_study(study: str | Path | Mapping[str, Any], overrides: Mapping[str, Any]) -> Source:
    """`study` is a bundled name, a file or the data itself. The keys of `overrides` are dotted, as in `buyer.model`."""
    if isinstance(study, Mapping):
        name, document, base = "study", Document("The study", dict(study)), Path.cwd()
    else:
        path = find_study(study)
        name, document, base = path.stem, read_yaml(path), path.parent
    root = Given(document.data, document, (), base)
    if not isinstance(root.value, dict):
        raise root.error("a study is a set of `key: value` lines. `haggler init` writes one to start from.")
    settings = flatten(root)
    changed: Flat = {}
    for dotted, value in overrides.items():
        changed |= _override(settings, dotted, value)
        settings |= changed
    return Source(name, root, settings, changed)


def parse_override(text: str) -> tuple[str, Any]:
    """`a.b=v`, where `v` is YAML."""
    dotted, equals, value = text.partition("=")
    if not equals or not dotted.strip():
        raise InputError(f"--set {text}: write it as KEY=VALUE, such as buyer.emotion=anger.")
    return dotted.strip(), parse_yaml(value, f"--set {text}").data


def flatten(group: Given) -> Flat:
    flat: Flat = {}
    for name, given in _children(group):
        if name in _WHOLE or not isinstance(given.value, dict):
            entries: Flat = {(name,): given}
        else:
            entries = {(name, inner): child for inner, child in _children(given)}
        if name == "referee" and (name,) in entries:
            is_mode = str(given.value).lower() in ("auto", "paper", "rules")
            entries = {} if given.value is None else {(name, "mode" if is_mode else "model"): given}
        flat |= entries
    return flat


def _children(group: Given) -> list[tuple[str, Given]]:
    children: dict[str, Given] = {}
    for key in group.value:
        name = re.sub(r"[\s-]+", "_", str(key).strip().lower())
        if name in children:
            raise group.at(key).error("this key is given twice. Keep one, or give it a list.")
        children[name] = group.at(key)
    return list(children.items())


def find_study(study: str | Path) -> Path:
    if Path(study).is_file():
        return Path(study)
    studies = bundled_studies()
    if str(study) in studies:
        return studies[str(study)]
    if Path(study).suffix or len(Path(study).parts) > 1:
        raise InputError(f"There is no study file {study}. Check the path, or start one with `haggler init`.")
    raise InputError(f"'{study}' is neither a file nor a bundled study. {suggest(study, studies)}")


def _override(settings: Flat, dotted: str, value: Any) -> Flat:
    names = dotted.split(".")
    if names[0] == "prices" and names[1:]:  # A model's name may hold dots.
        last = names[-1:] if names[-1] in ("input", "output", "cached") else []
        names = ["prices", ".".join(names[1 : len(names) - len(last)]), *last]
    for name in reversed(names):
        value = {name: value}
    typed = {text for _, text in texts_in(value)}.union(*(given.document.typed for given in settings.values()))
    flat = flatten(Given(value, Document(f"--set {dotted}", typed=tuple(typed)), (), Path.cwd()))
    mode = settings.get(("referee", "mode"))
    if ("referee", "model") in flat and mode and mode.value == "rules":  # Naming a referee means using it.
        flat.setdefault(("referee", "mode"), replace(mode, value="auto"))
    for key, given in flat.items():
        if (old := settings.get(key)) and len(names) > len(key):
            flat[key] = replace(given, value=_merged(old.value, given.value), base=old.base)
    return flat


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def group_of(flat: Flat, name: str) -> dict[str, Given]:
    """The settings under `name`, by their own names."""
    return {key[1]: given for key, given in flat.items() if key[0] == name and key[1:]}


def top_level(flat: Flat, names: Iterable[str]) -> dict[str, Given]:
    """Those of the top-level settings `names` that are given."""
    return {name: flat[name,] for name in names if (name,) in flat}
