"""The pages, and the server that answers only GET requests made to its own name."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl
from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import Environment, PackageLoader, StrictUndefined

from haggler.errors import InputError
from haggler.report import wording
from haggler.report.chart import Chart
from haggler.report.game import report_of
from haggler.report.page import style_sheet
from haggler.report.wording import one_line
from haggler.store.browsing import last_number, read_filed
from haggler.store.lookups import number_of, read_events, read_verdict, snapshot
from haggler.store.phrase import MOST_CHARACTERS
from haggler.store.schema import connect
from haggler.viewer.filters import OUTCOMES, selected
from haggler.viewer.index import UNDER_WAY
from haggler.viewer.listing import found_by, listing, neighbours
from haggler.viewer.live import LiveRun
from haggler.viewer.negotiation import negotiation, replay
from haggler.viewer.search import TextSearch

HOST = "127.0.0.1"
_SEARCH_SECONDS = 0.1
_LONGEST_ADDRESS = 2**21
"""As in Chromium, since an id or a filter's value can be any text."""
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:;"
        " script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@asynccontextmanager
async def serving(folder: Path, port: int = 0) -> AsyncIterator[str]:
    """Gives the address once every page is ready to answer. Port 0 is any free one."""
    run = LiveRun(folder)
    pages = Pages(run)
    app = web.Application(middlewares=[pages.guard])
    app.router.add_get("/", pages.overview)
    app.router.add_get("/list", pages.negotiations)
    app.router.add_get(r"/n/{id:[\s\S]*}", pages.negotiation)
    app.router.add_get(r"/chart/{id:[\s\S]*}", pages.chart)
    app.router.add_get("/sitting", pages.sitting)
    app.router.add_get("/style.css", pages.style)
    app.router.add_get("/live.js", pages.script)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1, max_line_size=_LONGEST_ADDRESS)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, HOST, port).start()
        except OSError as error:
            raise InputError(f"Cannot listen on port {port} ({error.strerror}). Give another --port.") from None
        # The chart engine holds up every page while it starts, so it starts while the tables are being waited for.
        await asyncio.gather(run.draw_tables(), asyncio.to_thread(Chart("", "", {"mark": "point"}).svg))
        following = asyncio.create_task(run.follow())
        try:
            yield f"http://{HOST}:{runner.addresses[0][1]}/"
        finally:
            following.cancel()
            with suppress(asyncio.CancelledError):
                await following
    finally:
        await runner.cleanup()


class Pages:
    def __init__(self, run: LiveRun) -> None:
        self._run = run
        self._templates = Environment(
            loader=PackageLoader(__package__, "pages"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters |= {"grouped": "{:,}".format, "heading": wording.heading, "line": one_line}
        self._templates.filters["counted"] = wording.count
        for name in self._templates.list_templates(["html"]):  # Compiled now, so that no page waits for it.
            self._templates.get_template(name)

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        response: web.StreamResponse
        # Another site can point its own name at this address, and its scripts could then read every page.
        if request.headers.get("Host", "").lower().partition(":")[0] not in (HOST, "localhost"):
            response = web.Response(status=403, text=f"This viewer answers only to {HOST} and localhost.")
        elif request.method != "GET":
            response = web.Response(status=405, text="This viewer only reads.", headers={"Allow": "GET"})
        else:
            try:
                response = await handler(request)
            except web.HTTPNotFound:
                response = self._page("problem", 404, problem="This run has no such page or negotiation.")
            except InputError as error:
                response = self._page("problem", 400, problem=error)
            except sqlite3.Error as error:
                response = self._page("problem", 500, problem=f"Cannot read the run ({error}).")
        response.headers.update(_HEADERS)
        return response

    async def overview(self, request: web.Request) -> web.Response:
        with closing(connect(self._run.folder)) as db:
            await self._run.matching(db)
        behind = self._run.tables_behind
        return self._page("overview", tables=self._run.tables, behind=behind, changing=behind, outcomes=OUTCOMES)

    async def negotiations(self, request: web.Request) -> web.Response:
        query = _query(request)
        with closing(connect(self._run.folder)) as db:
            numbers, search = await self._selected(db, query)
            values = listing(db, self._run.index.design, numbers, query, search)
        return self._page("list", longest=MOST_CHARACTERS, changing=values["searched"] is not None, **values)

    async def negotiation(self, request: web.Request) -> web.Response:
        query = {name: value for name, value in _query(request).items() if name != "id"}
        with closing(connect(self._run.folder)) as db:
            numbers, search = await self._selected(db, query)
            db.execute("BEGIN")
            number = _number(db, request)
            values = negotiation(db, self._run.index.design, number, search.phrase.regex if search else None)
            return self._page("negotiation", **values, **neighbours(db, numbers, number, query))

    async def _selected(self, db: sqlite3.Connection, query: dict[str, str]) -> tuple[pl.Series, TextSearch | None]:
        """The numbers of a list's negotiations, as far as its search has got."""
        await self._run.matching(db)
        if search := self._run.searches.of(query["q"]) if "q" in query else None:
            await search.advance(last_number(db, "messages"), _SEARCH_SECONDS)
        index = self._run.index
        found = [found_by(db, index.design, search)] if search else []
        return selected(index, query, self._run.tables.counted, *found), search

    async def chart(self, request: web.Request) -> web.Response:
        """Loaded apart, so that the dialogue does not wait for it."""
        with snapshot(self._run.folder) as db:
            number = _number(db, request)
            played = replay(read_filed(db, number), read_events(db, number), read_verdict(db, number))
        if (chart := report_of(self._run.index.design.about).chart(played)) is None:
            raise web.HTTPNotFound
        return web.Response(text=chart.svg(), content_type="image/svg+xml")

    async def sitting(self, request: web.Request) -> web.Response:
        """Changes each time that the folder is run."""
        return web.Response(text=self._run.index.design.version.sitting or "")

    async def style(self, request: web.Request) -> web.Response:
        return web.Response(text=style_sheet() + _beside_pages("viewer.css"), content_type="text/css")

    async def script(self, request: web.Request) -> web.Response:
        return web.Response(text=_beside_pages("live.js"), content_type="text/javascript")

    def _page(self, name: str, status: int = 200, changing: bool = False, **values: Any) -> web.Response:
        """A page refreshes itself while the run is going, or while it is `changing` for a reason of its own."""
        index, running = self._run.index, name != "problem" and self._run.running
        settled = values.get("outcome", UNDER_WAY) != UNDER_WAY
        values |= {"index": index, "about": index.design.about, "running": running}
        page = self._templates.get_template(f"{name}.html").render(live=changing or (running and not settled), **values)
        return web.Response(text=page, status=status, content_type="text/html")


def _beside_pages(name: str) -> str:
    return (files(__package__) / "pages" / name).read_text("utf-8")


def _query(request: web.Request) -> dict[str, str]:
    return {name: text for name, value in request.query.items() if (text := one_line(value))}


def _number(db: sqlite3.Connection, request: web.Request) -> int:
    id = unquote(request.rel_url.raw_path.split("/", 2)[2]) or request.query.get("id", "")
    try:
        return number_of(db, id)
    except KeyError:
        raise web.HTTPNotFound from None
