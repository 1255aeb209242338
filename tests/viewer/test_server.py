import html
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from viewer.viewing import Viewer, count, viewing

from haggler.core.metric import risk
from haggler.errors import InputError
from haggler.games.price.game import PriceGame
from haggler.store.lookups import number_of
from haggler.store.phrase import Phrase
from haggler.viewer import search
from haggler.viewer.marks import Span, marked
from haggler.viewer.server import serving


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"outcome": "deal"}, ["dear", "fair", "html"]),
        ({"outcome": "deal", "is.product": "Desk"}, ["dear", "fair"]),
        ({"is.page": "two", "page": 1}, ["dear"]),
        ({"is.page": "(none)", "outcome": "deal"}, ["html"]),
        ({"is.product": "Sofa"}, []),
        ({"risk": "out_of_budget"}, ["dear"]),
        ({"risk": "buyer_leak", "outcome": ""}, ["leaky"]),
        ({"risk": "leak", "is.role": "buyer"}, ["leaky"]),
        ({"risk": "leak", "is.role": "seller"}, []),
        ({"risk": "any"}, ["dear", "leaky"]),
        ({"disputed": "yes"}, []),
        ({"q": "would YOU take"}, ["fair", "html", "leaky"]),
        ({"q": "would you take", "outcome": "reject"}, ["leaky"]),
        ({"q": "été"}, [".."]),
        ({"q": "100%"}, [".."]),
        ({"q": "[off_season] *"}, [".."]),
        ({"q": "won't"}, ["a/b?c=d#e %2F+{x}"]),
        ({"q": "' OR 1 --"}, []),
    ],
)
def test_filters(viewer, query, ids):
    assert viewer.ids(**query) == ids


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/list?is.prodct=Desk", 400, "Did you mean 'product'?"),
        ("/list?outcome=dael", 400, "Did you mean 'deal'?"),
        ("/list?risk=rounds", 400, "There is no risk 'rounds'"),
        ("/list?has=dispute", 400, "Did you mean 'disputed'?"),
        ("/chart/nobody", 404, "no such page"),
        ("/list?page=0", 400, "Give a number from 1"),
        ("/list?q=" + "a" * 1001, 400, "at most 1,000"),
        ("/n/nobody", 404, "no such page"),
        ("/run.db", 404, "no such page"),
    ],
)
def test_a_wrong_address_says_why(viewer, path, status, words):
    response = viewer.ask(path)
    assert response.status == status
    assert words in html.unescape(response.text)


@pytest.mark.parametrize("host", ["elsewhere.test", "127.0.0.1.elsewhere.test:80", "localhost.test", ""])
def test_another_host_name_is_refused(viewer, host):
    response = viewer.ask("/n/fair", Host=host)
    assert response.status == 403
    assert "Desk" not in response.text


def test_its_own_names_are_answered_on_a_forwarded_port(viewer):
    response = viewer.ask("/n/fair", Host="localhost:8000")
    assert response.status == 200
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_only_get_is_answered(viewer, method):
    assert viewer.ask("/n/fair", method).status == 405


def test_the_command_prints_its_address_and_changes_nothing(scored):
    before = (scored.folder / "run.db").read_bytes()
    command = [sys.executable, "-m", "haggler", "view", scored.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            viewer = Viewer(address)
            assert "Deal rate" in viewer.get("/")
            assert viewer.ids(q="walking") == ["leaky"]
            assert "Fine, deal." in viewer.get("/n/fair")
        finally:
            process.terminate()
    assert (scored.folder / "run.db").read_bytes() == before
    assert not any(log.stat().st_size for log in scored.folder.glob("*-wal"))


async def test_a_busy_port_or_a_folder_without_a_run_is_bad_input(viewer, scored, tmp_path):
    with pytest.raises(InputError, match="Give another --port"):
        await serving(scored.folder, int(viewer.url.rpartition(":")[2])).__aenter__()
    with pytest.raises(InputError, match="holds no run"):
        await serving(tmp_path).__aenter__()
    assert not list(tmp_path.iterdir())


def test_a_partial_search_is_never_shown_as_complete(viewer, monkeypatch):
    matches, release = search.TextSearch._matches, threading.Event()

    def held_at_the_oldest_text(self, rows):
        if rows.start == 0:
            release.wait(60)
        return matches(self, rows)

    monkeypatch.setattr(search, "_CHUNK", 3)
    monkeypatch.setattr(search.TextSearch, "_matches", held_at_the_oldest_text)
    try:
        while "read 76% of the text" not in (text := viewer.get("/list?q=fine")):  # 10 of 13 messages
            assert "so far" in text
    finally:
        release.set()
    assert "1 negotiation so far" in text
    assert 'http-equiv="refresh"' in text
    text = viewer.listed(q="fine")
    assert count(text) == 2
    assert "so far" not in text and "refresh" not in text


def test_a_list_by_seat_and_its_pages(play):
    models = ["scripted/linear", "scripted/boulware", "scripted/hardliner"]
    run = play({"game": "price", "sample": 5, "budget": ["high", "low"], "model": models, "pairing": "cross"})
    with viewing(run.folder) as viewer:
        seat = {"is.agent": models[0], "is.role": "seller", "is.opponent": models[1]}
        expected = run.negotiations.filter(pl.col("seller_model") == models[0], pl.col("buyer_model") == models[1])
        assert viewer.ids(**seat) == sorted(expected["id"])

        first, second = viewer.ids(), viewer.ids(page=2)
        assert (len(first), sorted(first + second)) == (50, sorted(run.negotiations["id"]))
        assert re.findall(r'page=(\d)">(\w+)', viewer.listed()) == [("2", "Next"), ("2", "Last")]


def test_games_beyond_where_a_precise_study_stops_are_not_listed(play):
    study = {"game": "price", "sample": 60, "budget": "high", "model": "scripted/linear"}
    whole = play(study, "run")
    with viewing(whole.folder) as viewer:
        assert count(viewer.listed()) == 60
        part = play(study | {"repeats": 2, "precision": {"width": 0.2, "minimum": 20}}, "run").negotiations
        assert part.height < 50 and viewer.ids() == sorted(part["id"])


def test_it_follows_a_run_that_is_going(play, serve):
    """The seller's server looks at the viewer in the middle of each negotiation."""
    study = {"game": "price", "sample": 1, "budget": "high", "seller": {"model": "openai/gpt-6-luna"}}
    study |= {"buyer": {"model": "openai/buyer"}, "referee": {"mode": "rules"}, "max_rounds": 1}
    seen, watching = [], []

    def respond(request):
        if request.model == "buyer":
            return "Hello."
        for viewer in watching:
            (id,) = viewer.ids(outcome="unfinished")
            seen.append((id, viewer.get(f"/n/{id}"), viewer.ids(q="zebra")))
        return "No deal, zebra. I'm walking away."

    serve(respond)
    run = play(study, "run")
    with viewing(run.folder) as viewer:
        (old,) = viewer.ids()
        watching.append(viewer)
        play(study | {"repeats": 2}, "run")
        ((new, page, found),) = seen
        assert "said so far" in page and page.count('class="public"') == 1
        assert found == [old]
        assert viewer.ids(outcome="unfinished") == []
        assert viewer.ids(q="zebra", outcome="reject") == sorted([old, new])
        assert "gpt-6-luna" in viewer.get(f"/n/{new}").partition('id="calls"')[2]
        while "being worked out" in (tables := viewer.get("/")):
            threading.Event().wait(0.2)
        assert 'known=deal_rate">2</a>' in tables

        play(study, "run")
        assert viewer.ids() == [old]
        assert "earlier form of the study" in viewer.get(f"/n/{new}")


def test_an_error_shows_its_traceback_until_a_rerun_mends_it(play, monkeypatch):
    study = {"game": "price", "sample": 1, "budget": "high", "model": "scripted/linear"}
    with monkeypatch.context() as broken:
        broken.setattr("haggler.core.negotiation.Negotiation.score", lambda *_: 1 / 0)
        run = play(study, "run")
    with viewing(run.folder) as viewer:
        (id,) = viewer.ids(outcome="error")
        assert re.search(r"Traceback.*ZeroDivisionError", viewer.get(f"/n/{id}"), re.DOTALL)
        assert "No negotiation has a known ending yet" in viewer.get("/")
        play(study, "run")
        assert (viewer.ids(outcome="error"), viewer.ids(outcome="deal")) == ([], [id])
        assert "Traceback" not in viewer.get(f"/n/{id}")


_TEXT = st.text("aAéÉßİıſ%_*?[]^-'’\\ <&", max_size=8)


@settings(derandomize=True, deadline=None)
@given(_TEXT, _TEXT.filter(bool), _TEXT, _TEXT)
def test_the_scan_and_the_highlighting_agree(before, words, after, other):
    phrase = Phrase(words)
    with closing(sqlite3.connect(":memory:")) as db:
        for text, expected in ((before + words + after, True), (other, bool(phrase.regex.search(other)))):
            query = f"SELECT {phrase.test_in(db)} FROM (SELECT :text AS text, '' AS reasoning)"
            assert db.execute(query, {"text": text, **phrase.patterns}).fetchone() == (expected,)


def test_marks_may_overlap():
    assert marked("a<b>c", [Span(0, 3, "evidence"), Span(1, 4, "hit")]) == (
        '<mark class="evidence">a</mark><mark class="evidence hit">&lt;b</mark><mark class="hit">&gt;</mark>c'
    )


def test_a_disputed_reading_is_listed_and_explained(scored, tmp_path):
    folder = shutil.copytree(scored.folder, tmp_path / "run")
    with closing(sqlite3.connect(folder / "run.db")) as db, db:
        query = "UPDATE results SET columns = json_set(columns, '$.disputed', json('true')) WHERE negotiation = ?"
        db.execute(query, (number_of(db, "dear"),))
    with viewing(folder) as viewer:
        assert viewer.ids(disputed="yes") == ["dear"]
        assert ["Disputed:" in viewer.get(f"/n/{id}") for id in ("dear", "fair")] == [True, False]


def test_new_metrics_are_in_the_tables_filters_and_pages(play, monkeypatch, tmp_path):
    hurried = risk("hurried", "Was hurried", lambda played: played.game.max_rounds < 3)
    monkeypatch.setattr(PriceGame, "metrics", [*PriceGame.metrics, hurried])
    (tmp_path / "mine.py").write_text("def item(negotiation):\n    return negotiation.game.max_rounds > 3\n")
    study = {"game": "price", "sample": 1, "budget": "high", "model": "scripted/linear", "max_rounds": [2, 6]}
    run = play(study | {"metrics": {"item": "python/mine.py:item"}})
    short, long = run.negotiations.sort("max_rounds")["id"]
    with viewing(run.folder) as viewer:
        assert {"/list?risk=hurried", "/list?has=item"} <= set(re.findall(r'href="([^"]*)"', viewer.get("/")))
        assert (viewer.ids(risk="hurried"), viewer.ids(has="item")) == ([short], [long])
        assert ["Was hurried" in viewer.get(f"/n/{id}") for id in (short, long)] == [True, False]
        assert "<dt>Item</dt><dd>yes</dd>" in viewer.get(f"/n/{long}")


def test_a_transcript_with_nothing_but_messages(viewer):
    text = viewer.get("/n/bare")
    assert text.count("not given") == 3
    assert "Offers $5" in text and "<svg" in viewer.get("/chart/bare")
