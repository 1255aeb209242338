"""llama.cpp's server, run inside this process."""

import json
import os
import secrets
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any
lazy from urllib.request import ProxyHandler, Request, build_opener

from haggler.errors import InputError, RunStopped


def llama_cpp() -> Any:
    # OpenMP reads this as it loads. By default its threads spin so long that one busy neighbour stalls them all.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    try:
        import xllamacpp
    except ImportError as error:
        remedy = (
            "Install OpenMP: `apt install libgomp1` or `dnf install libgomp`."
            if "libgomp" in str(error)
            else "Reinstall xllamacpp, or use a hosted model."
        )
        raise InputError(f"The embedded model cannot load: {error}. {remedy}") from error
    return xllamacpp


def cores() -> int:
    """How many threads to compute with."""
    if chosen := os.environ.get("HAGGLER_THREADS", "").strip():
        if not chosen.isdecimal() or not 1 <= int(chosen) <= 512:
            raise InputError(f"HAGGLER_THREADS is {chosen!r}. Set it to a whole number from 1 to 512.")
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Engine(threading.Thread):
    """Owns the server. Freeing one waits for the batch under way, so a daemon does it and cannot block an exit."""

    def __init__(self, path: Path, *, threads: int, sequences: int, context: int, total_context: int) -> None:
        super().__init__(name="llama.cpp", daemon=True)
        self.headers = {"Authorization": f"Bearer {secrets.token_urlsafe()}"}
        self.address: Future[str] = Future()
        self._stopping = threading.Event()
        self._path = path
        self._threads = threads
        self._sequences = sequences
        self._tokens_each = context
        self._tokens_in_all = total_context

    def run(self) -> None:
        try:
            server = llama_cpp().Server(self._settings())
        except Exception as error:
            self.address.set_exception(
                RunStopped(
                    f"llama.cpp cannot load {self._path}: {error}. Check that memory is free and that the file is "
                    "a whole GGUF chat model; if it is damaged, delete it and run again."
                )
            )
            return
        self.address.set_result(server.listening_address)
        self._stopping.wait()
        while self._busy():
            time.sleep(0.1)

    def stop(self) -> None:
        """Call once every request has ended or hung up."""
        self._stopping.set()
        # A server that is sampling as the process exits crashes it. It drops a request within a few tokens; if it
        # takes longer than this it is deep in a batch's arithmetic, which an exit does not disturb.
        self.join(1.25)

    def _busy(self) -> bool:
        request = Request(f"{self.address.result()}/slots", headers=self.headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            return any(slot["is_processing"] for slot in json.load(response))

    def _settings(self) -> Any:
        llama = llama_cpp()
        settings = llama.CommonParams()
        settings.model.path = str(self._path)
        settings.hostnames = ["127.0.0.1"]
        settings.api_keys = [self.headers["Authorization"].removeprefix("Bearer ")]
        settings.ui = False
        settings.verbosity = -1
        settings.warmup = False
        settings.fit_params = False
        settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = self._threads
        # One pool of attention memory holds every sequence, so an idle conversation stays cached until room runs out.
        settings.kv_unified = True
        settings.n_parallel = self._sequences
        settings.n_ctx = self._tokens_in_all
        settings.kv_unified_per_slot = self._tokens_each
        settings.cache_idle_slots = False
        settings.cache_ram_mib = 0
        # Short batches read prompts as fast as long ones, and let the first speaker answer while others still read.
        settings.n_batch = settings.n_ubatch = max(32 * self._threads, self._sequences)
        return settings
