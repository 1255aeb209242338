"""YAML files, read as plain data that remembers which line each value came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from haggler.errors import InputError

MAX_BYTES = 2_000_000
MAX_DEPTH = 30
MAX_VALUES = 200_000
"""Counted with aliases expanded."""

Where = tuple[str | int, ...]

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")
_REAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]{1,2})?")


@dataclass
class Document:
    name: str
    data: Any = None
    lines: dict[Where, int] = field(default_factory=dict)
    typed: tuple[str, ...] = ()
    """The texts in it that the user gave with the command, which no study's author chose."""

    def error(self, where: Where, message: str) -> InputError:
        """An error at `where`, or at the nearest place above it that the file has."""
        line = next((self.lines[where[:n]] for n in range(len(where), 0, -1) if where[:n] in self.lines), None)
        keys = ".".join(part for part in where if isinstance(part, str))
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {f'{keys}: ' if keys else ''}{message}")


def texts_in(value: object, where: Where = ()) -> Iterator[tuple[Where, str]]:
    """Every text or path in some data, with its place."""
    if isinstance(value, str | Path):
        yield where, str(value)
    elif isinstance(value, dict | list | tuple):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(child, (*where, key))


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 1_000_000} MB. Is it the right file?")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the UTF-8 encoding.") from None


def read_yaml(path: Path) -> Document:
    return parse_yaml(read_text(path), str(path))


def parse_yaml(text: str, name: str) -> Document:
    document = Document(name)
    text = text.replace("\xa0", " ")  # Pasted from a page, it looks like an indent and is not one.
    try:
        _check_depth(text, name)
        root = yaml.compose(text, Loader=yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        near = "".join(text.split("\n")[line - 1 : line])[:40]
        raise InputError(
            f"{name}, line {line}: this is not valid YAML, at {near!r} ({error.problem}). "
            "Indent with spaces and not tabs, close every bracket, "
            "and quote text that holds ': ' or starts with a brace."
        ) from None
    except yaml.YAMLError, UnicodeError:
        raise InputError(f"{name} holds control characters. Save it again as plain UTF-8 text.") from None
    document.data = None if root is None else _build(root, (), document)
    return document


def _check_depth(text: str, name: str) -> None:
    """Done on the event stream, since the composer recurses without a limit."""
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"{name} nests more than {MAX_DEPTH} levels deep. Flatten it.")


def _build(node: yaml.Node, where: Where, document: Document) -> Any:
    document.lines.setdefault(where, node.start_mark.line + 1)
    if len(document.lines) > MAX_VALUES or len(where) > MAX_DEPTH:
        limits = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
        raise document.error(where[:1], f"with its aliases expanded, the file has over {limits}. Use fewer.")
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _scalar(node.value)
    if isinstance(node, yaml.SequenceNode):
        return [_build(child, (*where, index), document) for index, child in enumerate(node.value)]
    mapping: dict[str, Any] = {}
    for key, child in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise document.error(where, "a key must be plain text. Quote a value that starts with a brace.")
        document.lines[*where, key.value] = key.start_mark.line + 1
        if key.value in mapping:
            raise document.error((*where, key.value), "this key is given twice. Keep one, or give it a list.")
        mapping[key.value] = _build(child, (*where, key.value), document)
    inherited = mapping.pop("<<", [])
    for parent in inherited if isinstance(inherited, list) else [inherited]:
        if not isinstance(parent, dict):
            raise document.error((*where, "<<"), "only a mapping can be merged.")
        mapping = parent | mapping
    return mapping


def _scalar(text: str) -> Any:
    """As in YAML 1.2, so that `no`, `010`, `1:30` and dates stay the text that was typed."""
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _REAL.fullmatch(text) else text
