import sys
from typing import Annotated
lazy import asyncio
lazy import threading
lazy import webbrowser

import typer

from haggler.cli.shared import RunFolder, complain
lazy from haggler.viewer.server import serving


def view(
    folder: RunFolder,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 is any free port.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Browse a run's tables and transcripts, also while it is going."""

    async def serve() -> None:
        async with serving(folder, port) as address:
            print(address, flush=True)
            complain("Press Ctrl-C to stop.")
            if sys.stdout.isatty() and not no_open:
                # Some browsers return only once they are closed.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            await asyncio.Event().wait()

    complain(f"Reading {folder} ...")
    asyncio.run(serve())
