"""Imports a user's agent, and finds the files that it is made of."""

import ast
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec, resolve_name, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from dotenv import load_dotenv

_OURS = Path(__file__).resolve().parents[1]
_opened: ContextVar[set[Path] | None] = ContextVar("opened", default=None)


@dataclass(frozen=True)
class Code:
    module: ModuleType
    modules: frozenset[str]
    """The local modules that it imports, by name."""
    files: frozenset[Path]
    fingerprint: str


_loaded: dict[tuple[str, Path], Code] = {}


def load_code(place: str, base: Path) -> Code:
    """Imports a file or module, afresh if any of its files has changed. Raises `ValueError` if that fails."""
    base = base.resolve()
    if (known := _loaded.get((place, base))) and _fingerprint(known.files) == known.fingerprint:
        return known
    file = (base / place).resolve() if place.endswith(".py") else None
    if file and not file.is_file():
        raise ValueError(f"there is no file {file}. Check the path.")
    folder = str(file.parent if file else base)
    sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]
    if file and str(base) not in sys.path:
        sys.path.append(str(base))
    # What Python has cached may be older than the files, or another agent's module of the same name.
    _forget(name for code in _loaded.values() for name in code.modules)
    invalidate_caches()
    sources = _sources(place, file)
    _forget(sources)
    module, read = _import(place, file)
    roots = (Path(folder), base, Path.cwd())
    data = {path for path in read if _is_local(path) and any(map(path.is_relative_to, roots))}
    files = frozenset({*sources.values(), *data})
    _loaded[place, base] = code = Code(module, frozenset(sources), files, _fingerprint(files))
    return code


def their_traceback(error: BaseException) -> str:
    """Leads with the error, and leaves out the frames through which it was called."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not (frame.filename.startswith("<frozen") or Path(frame.filename).is_relative_to(_OURS))
    ]
    return f"{type(error).__name__}: {error}\n{''.join(report.format())}".rstrip()


def _import(place: str, file: Path | None) -> tuple[ModuleType, set[Path]]:
    """The module, and the files that were read while it was imported."""
    load_dotenv(".env")  # Agents commonly make their client at import.
    _watch_files()
    read: set[Path] = set()
    token, writes = _opened.set(read), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # Cached bytecode misses an edit made within the same second.
    try:
        with redirect_stdout(sys.stderr):
            module = _import_file(file) if file else import_module(place)
    except (Exception, SystemExit) as error:
        raise ValueError(f"importing {place} failed. Fix it and run again. {their_traceback(error)}") from None
    finally:
        _opened.reset(token)
        sys.dont_write_bytecode = writes
    # Keys in .env and cached bytecode are not part of what an agent is.
    return module, {path.resolve() for path in read if not path.name.startswith(".") and path.suffix != ".pyc"}


def _import_file(file: Path) -> ModuleType:
    if package := _package_of(file):
        if (root := str(file.parents[package.count(".") + 1])) not in sys.path:
            sys.path.append(root)
        name = f"{package}.{file.stem}"
    else:
        name = f"_agent_{file.stem}"  # Its own name could hide an installed module.
    spec = spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _package_of(file: Path) -> str:
    folder = file.parent
    inside = (folder / "__init__.py").is_file() and folder != folder.parent
    return f"{_package_of(folder)}.{folder.name}".lstrip(".") if inside else ""


@cache
def _watch_files() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (read := _opened.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                read.add(Path(os.fsdecode(path)).absolute())

    sys.addaudithook(note)


def _sources(place: str, file: Path | None) -> dict[str, Path]:
    """Read from the import statements, so that one inside a function counts too."""
    search = [str(file.parents[_package_of(file).count(".") + 1])] if file and _package_of(file) else []
    found = {f"{_package_of(file)}.{file.stem}": file} if file else dict(_locate(place, search))
    pending = [(name, path) for name, path in found.items() if _is_local(path)]
    while pending:
        name, path = pending.pop()
        for imported in _imports(path, name if path.stem == "__init__" else name.rpartition(".")[0]):
            for entry in _locate(imported, search):
                if entry[0] not in found and _is_local(entry[1]):
                    found[entry[0]] = entry[1]
                    pending.append(entry)
    return found


def _imports(path: Path, package: str) -> Iterator[str]:
    nodes: Iterable[ast.AST] = ()
    with suppress(SyntaxError, ValueError):  # Importing it will say what is wrong.
        nodes = ast.walk(ast.parse(path.read_bytes()))
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)


def _locate(dotted: str, search: list[str]) -> Iterator[tuple[str, Path]]:
    """The file of each module along a dotted name, without importing any."""
    name, *below = dotted.split(".")
    if not name or name == "__main__":
        return
    spec = None
    with suppress(ValueError, ImportError):
        spec = PathFinder.find_spec(name, [*sys.path, *search]) or find_spec(name)
    while spec:
        if spec.has_location and spec.origin:
            yield name, Path(spec.origin).resolve()
        if not (below and spec.submodule_search_locations):
            return
        part = below.pop(0)
        name, spec = f"{name}.{part}", PathFinder.find_spec(part, list(spec.submodule_search_locations))


def _forget(names: Iterable[str]) -> None:
    for name in names:
        if (file := getattr(sys.modules.get(name), "__file__", None)) and _is_local(Path(file).resolve()):
            del sys.modules[name]


def _is_local(path: Path) -> bool:
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return path.is_file() and not (installed or any(map(path.is_relative_to, _libraries())))


@cache
def _libraries() -> tuple[Path, ...]:
    return _OURS, *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib"))


def _fingerprint(files: Iterable[Path]) -> str:
    """Of names and contents, so that moving the project changes nothing."""
    hashes = sorted((path.name, blake2b(path.read_bytes()).hexdigest() if path.is_file() else "") for path in files)
    return blake2b(repr(hashes).encode(), digest_size=8).hexdigest()
