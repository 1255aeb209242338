"""Runs a command and says what it cost. Needs a POSIX system."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

HAGGLER = [sys.executable, "-m", "haggler"]
MODEL = "openai/gpt-6-luna"
TYPED = "typed.txt"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s {self.cpu:7.2f} s CPU {self.megabytes:6.0f} MB"


def measure(*command: object, env: Mapping[str, str] | None = None, folder: Path | None = None) -> Cost:
    """What the user types is taken from the file `TYPED` in `folder`, if it has one."""
    typed = folder / TYPED if folder and (folder / TYPED).exists() else Path(os.devnull)
    with tempfile.TemporaryFile() as errors, typed.open() as keys:
        start = time.perf_counter()
        streams = {"stdin": keys, "stdout": subprocess.DEVNULL, "stderr": errors}
        process = subprocess.Popen(list(map(str, command)), env={**os.environ, **(env or {})}, cwd=folder, **streams)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{command} failed:\n{errors.read().decode()[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
