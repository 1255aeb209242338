"""The viewer as its folder's run goes on, stops, or is made afresh."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from browser import browser, page  # noqa: F401
from fakes import study
from playwright.sync_api import expect
from viewer.viewing import viewing

# ruff: noqa: F811

SLOWLY = {"timeout": 60_000}


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


def test_a_folder_that_is_made_afresh_shows_nothing_of_the_old_run(page, play, serve, pool):
    ending = ["Deal. I accept $900."]
    serve(lambda request: "My price is $900." if request.model == "seller" else ending[0])
    folder = pool.submit(play, study(repeats=3), "run").result().folder
    with viewing(folder) as viewer:
        assert len(viewer.ids(outcome="deal", q="accept")) == 3
        page.goto(viewer.url)
        shutil.rmtree(folder)
        assert "holds no run" in viewer.ask("/").text
        ending[0] = "No deal. I am walking away."
        pool.submit(play, study(repeats=3), "run").result()
        expect(page.locator(".counts")).to_contain_text("Reject 3", **SLOWLY)
        assert "got a deal" not in page.inner_text("main") and "a deal at" not in page.inner_text("main")
        assert (viewer.ids(outcome="deal"), viewer.ids(q="accept"), len(viewer.ids(outcome="reject"))) == ([], [], 3)
        expect(page.locator(".answer")).to_contain_text("no deal (the buyer ended it)", **SLOWLY)


def test_a_live_page_follows_the_run_and_keeps_what_is_typed(page, play, serve, pool):
    asked, go_on = threading.Event(), threading.Event()

    def respond(request):
        if request.model == "seller":
            asked.set()
            go_on.wait(60)
            return "My price is $900."
        return "Deal. I accept $900." if request.turns[1:] else "Hello."

    serve(respond)
    running = pool.submit(play, study(), "run")
    try:
        asked.wait(60)
        with viewing(Path("run")) as viewer:
            assert "The run is going" in viewer.get("/")
            page.goto(f"{viewer.url}/list")
            expect(page.locator(".rows .outcome")).to_have_text("unfinished")
            page.get_by_label("Words").fill("half a thou")
            go_on.set()
            expect(page.locator(".rows .outcome")).to_have_text("deal", **SLOWLY)
            assert page.get_by_label("Words").input_value() == "half a thou"
            running.result()
            assert "data-live" not in viewer.get("/list")
    finally:
        go_on.set()


def test_a_stopped_run_says_so(page, story):
    with viewing(story("stopped").folder) as viewer:
        page.goto(viewer.url)
        assert "The run has stopped" in page.inner_text("#state")
        page.goto(f"{viewer.url}/list?outcome=unfinished")
        page.locator(".rows a").first.click()
        assert page.inner_text(".notice").startswith("The run stopped before this negotiation had ended.")
        assert not page.locator("script[data-live]").count()
