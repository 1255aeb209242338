"""Ctrl-C, while a coroutine runs for ordinary code."""

import subprocess
import sys

import pytest

PRESSED_TWICE = """
import asyncio, os, signal, time
from haggler.runner import loop

async def work():
    try:
        await asyncio.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)
        await asyncio.sleep(30)
    finally:
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(1.5)
        print("wound down", flush=True)

signal.signal(signal.SIGINT, signal.default_int_handler)
loop.WIND_DOWN_SECONDS = {patience}
try:
    loop.wait_for(work())
except KeyboardInterrupt:
    print("raised", signal.getsignal(signal.SIGINT) is signal.default_int_handler, flush=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize(("patience", "start"), [(60, "wound down\nraised True"), (0, "raised True")])
def test_a_second_ctrl_c_waits_for_the_work_to_wind_down_unless_it_is_stuck(patience, start):
    command = [sys.executable, "-c", PRESSED_TWICE.format(patience=patience)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.startswith(start)
