"""One process at a time writes to a run's folder."""

from pathlib import Path

from filelock import FileLock, Timeout

_FILE = "run.lock"


def writing_lock(folder: Path) -> FileLock:
    """It waits a moment, since `is_being_written` may be holding it."""
    return FileLock(folder / _FILE, timeout=0.5)


def is_being_written(folder: Path) -> bool:
    if not (folder / _FILE).is_file():
        return False
    try:
        with FileLock(folder / _FILE, blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # A folder that is read-only here.
        return False
