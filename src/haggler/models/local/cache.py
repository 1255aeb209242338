"""From a model's name to a GGUF file on this machine."""

import errno
import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import quote

lazy from filelock import FileLock, Timeout

from haggler.errors import InputError
from haggler.models.local.engine import llama_cpp
lazy from haggler.models.local.hub import fetch

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<quant>\w+)|/(?P<file>.+\.gguf))?")


def prepare(name: str) -> Path:
    """The GGUF file for what follows `local/` in a model's name, downloaded and converted the first time."""
    llama_cpp()  # A machine that cannot run the model should say so before the download.
    path = Path(name).expanduser()
    if path.is_file():
        return _checked(path)
    parts = _HUB_NAME.fullmatch(name)
    if parts is None or (name.endswith(".gguf") and not parts["file"]):
        raise InputError(
            f"local/{name} is neither a file nor a hub repository. Write local/owner/repository, "
            "local/owner/repository:QUANT, local/owner/repository/file.gguf or local/ and a .gguf file's path."
        )
    folder = _root() / "models" / quote(name).replace("/", "--")
    try:
        if not any(folder.glob("*.gguf")):
            _install(folder, parts["repository"], parts["quant"] or parts["file"])
    except OSError as error:
        remedy = "Free some disk space" if error.errno == errno.ENOSPC else "Make that folder writable"
        raise InputError(
            f"Cannot store local/{name} in {folder.parent}: {error.strerror or error}. "
            f"{remedy}, or set HAGGLER_CACHE to another folder."
        ) from error
    return min(folder.glob("*.gguf"))  # Given the first part of a split model, llama.cpp finds the rest.


def _install(folder: Path, repository: str, choice: str | None) -> None:
    """Fills a folder beside `folder` and renames it, so a model is either whole or absent."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{folder}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another process to set up {repository}.", file=sys.stderr)
        lock.acquire()
    partial = Path(f"{folder}.partial")
    try:
        if any(folder.glob("*.gguf")):
            return
        for leftover in (partial, folder):
            shutil.rmtree(leftover, ignore_errors=True)
        partial.mkdir()
        fetch(repository, choice, partial)
        for path in partial.iterdir():
            with _checked(path).open("r+b") as file:
                os.fsync(file.fileno())
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        lock.release()


def _checked(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if magic != b"GGUF":
        raise InputError(f"{path} is not a GGUF file. Name a .gguf file or a hub repository.")
    return path.absolute()


def _root() -> Path:
    if chosen := os.environ.get("HAGGLER_CACHE"):
        return Path(chosen).expanduser().absolute()
    usual = {"darwin": "Library/Caches", "win32": "AppData/Local"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual) / "haggler"
