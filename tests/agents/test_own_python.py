import asyncio
import gc
import os
import subprocess
import sys
import textwrap
import threading
import time
from contextvars import ContextVar
from pathlib import Path

import pytest

from haggler import InputError
from haggler.agents.python import named
from haggler.core.code import load_object
from haggler.core.threads import Loop, Stuck, Worker
from haggler.runner.watcher import Watcher

PRODUCTS = [{"name": name, "retail_price": 100, "cost": 50} for name in ("Desk", "Lamp", "Sofa")]


def study(agent, **buyer):
    return {"products": PRODUCTS, "budget": "high", "buyer": {"model": agent, **buyer}, "seller": "scripted/linear"}


def write(name, source):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(source))


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def outcomes(play):
    def run(agent, **settings):
        with named(agent) as name:
            return {row["product"]: row for row in play(study(name, **settings)).negotiations.to_dicts()}

    return run


def bid(view, chat):
    return "Deal." if chat and "accept" in chat[-1]["text"] else "I offer $95."


async def async_bid(view, chat):
    await asyncio.sleep(0)
    return bid(view, chat)


class Counting:
    turns = 0

    def __call__(self, view, chat):
        assert [message["role"] for message in chat] == ["buyer", "seller"] * self.turns
        self.turns += 1
        return bid(view, chat)


class AsyncCounting(Counting):
    async def __call__(self, view, chat):
        return super().__call__(view, chat)


@pytest.mark.parametrize("agent", [bid, async_bid, Counting, AsyncCounting])
def test_every_shape_of_agent(outcomes, agent):
    assert [row["price"] for row in outcomes(agent).values()] == [95] * 3


def crash():
    raise KeyError("stock")


def spin():
    """Long outlasts its time limit, even on a stalled machine, but does not slow the later tests."""
    test, end = os.environ["PYTEST_CURRENT_TEST"], time.monotonic() + 10
    while os.environ.get("PYTEST_CURRENT_TEST") == test and time.monotonic() < end:
        pass


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (crash, ["KeyError: 'stock'", "in crash"]),
        (lambda: sys.exit(3), ["SystemExit: 3", "sys.exit(3)"]),
        (lambda: None, ["returned NoneType"]),
        (lambda: " <think>hm</think> ", ["blank"]),
        (lambda: time.sleep(60), ["did not answer", "time.sleep(60)"]),
        (spin, ["did not answer", "in spin"]),
    ],
)
def test_a_fault_is_one_negotiations_error(outcomes, fault, words, is_async):
    def agent(view, chat):
        return fault() if view.product == "Lamp" else bid(view, chat)

    async def async_agent(view, chat):
        await asyncio.sleep(0.001)
        return agent(view, chat)

    rows = outcomes(async_agent if is_async else agent, timeout=1 if "did not answer" in words else 60)
    assert rows["Desk"]["price"] == rows["Sofa"]["price"] == 95
    assert rows["Lamp"]["outcome"] == "error" and all(word in rows["Lamp"]["error"] for word in words)


def test_an_endless_await_shows_where(outcomes):
    async def agent(view, chat):
        await asyncio.Event().wait()

    assert "await asyncio.Event().wait()" in outcomes(agent, timeout=0.3)["Desk"]["error"]


def test_async_turns_share_one_loop(outcomes):
    loops = set()

    async def agent(view, chat):
        loops.add(asyncio.get_running_loop())
        return bid(view, chat)

    outcomes(agent)
    assert len(loops) == 1


def test_a_hang_does_not_hold_up_exit(tmp_path):
    (tmp_path / "agent.py").write_text("import time\ndef reply(view, chat): time.sleep(600)")
    (tmp_path / "s.yaml").write_text("sample: 1\nbuyer: {model: 'python/agent.py:reply', timeout: 0.1}\nseller: human")
    script = "import haggler; haggler.Run.write_report = lambda _: 0; print(haggler.run('s.yaml').problem)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "did not answer" in done.stdout


def test_reasoning_stays_private(play):
    with named(lambda view, chat: f"<think>I have {view.limit}</think>I offer $100.") as name:
        said = play(study(name)).messages.filter(role="buyer")
    assert set(said["text"]) == {"I offer $100."} and set(said["reasoning"]) == {"I have 120.0"}


def test_it_plays_the_issue_game(play):
    def agent(view, chat):
        view.issues[0].points.clear()
        return f"I accept your proposal. {view.phrase}"

    with named(agent) as name:
        game = {"game": "rental", "issues": ["rent"], "first": "landlord", "landlord": "scripted/linear"}
        row = play(game | {"tenant": name}).negotiations.row(0, named=True)
    assert (row["outcome"], row["landlord_utility"], row["tenant_utility"]) == ("deal", 1, 0)


@pytest.mark.parametrize("agent", ["python/shop/agent.py:reply", "python/shop.agent:reply"])
def test_any_change_to_its_files_plays_again(play, agent):
    files = {
        "shop/__init__.py": "",
        "shop/agent.py": """
            from pathlib import Path
            from .prices import BASE
            BONUS = int(Path(__file__).with_name("bonus.txt").read_text())
            def reply(view, chat):
                from shop import late
                return "Deal." if chat and "accept" in chat[-1]["text"] else f"I offer ${BASE + BONUS + late.MORE + 0}."
        """,
        "shop/prices.py": "BASE = 90",
        "shop/late.py": "MORE = 0",
        "shop/bonus.txt": "0",
    }
    for name, source in files.items():
        write(name, source)
    assert play(study(agent), "out").negotiations["price"][0] == 90
    for price, name in enumerate(list(files)[1:], 91):
        write(name, files[name].replace("0", "1"))
        assert play(study(agent), "out").negotiations["price"][0] == price, name


def test_reuse_is_announced_and_a_class_resumes_with_its_state(play):
    class Notices(Watcher, list):
        notice = list.append

    write(
        "agent.py",
        """
        import os
        class Buyer:
            bid = 90
            def __call__(self, view, chat):
                self.bid += 1
                assert os.path.exists("mended") or self.bid < 93
                return "Deal." if chat and "accept" in chat[-1]["text"] else f"I offer ${self.bid}."
        """,
    )
    assert set(play(study("python/agent.py:Buyer"), "out").negotiations["outcome"]) == {"error"}
    Path("mended").touch()
    assert play(study("python/agent.py:Buyer"), "out").messages.filter(turn=4)["text"][0] == "I offer $93."
    play(study("python/agent.py:Buyer", timeout=5), "out", progress=(notices := Notices()))
    assert "Using 3" in notices[0] and "buyer.version" in notices[1]


@pytest.mark.parametrize(
    ("agent", "source", "settings", "message"),
    [
        ("python/missing.py:reply", "", {}, "no file"),
        ("python/agent.py", "", {}, "python/agent.py:reply"),
        ("python/agent.py:replu", "def reply(view, chat): ...", {}, "Did you mean 'reply'"),
        ("python/agent.py:reply", "import no_such_module", {}, "No module named 'no_such_module'"),
        ("python/no_such_module:reply", "", {}, "No module named 'no_such_module'"),
        ("python/agent.py:reply", "def reply(:", {}, "SyntaxError"),
        ("python/agent.py:reply", "raise SystemExit(0)", {}, "SystemExit"),
        ("python/agent.py:reply", "def reply(chat): ...", {}, "takes `.view, chat.`"),
        ("python/agent.py:Buyer", "class Buyer: ...", {}, "__call__"),
        ("python/agent.py:reply", "def reply(view, chat): ...", {"emotion": "anger"}, "no effect"),
    ],
)
def test_a_bad_agent_is_refused_before_play(play, agent, source, settings, message):
    write("agent.py", source)
    with pytest.raises(InputError, match=message):
        play(study(agent, **settings), "out")
    assert not Path("out").exists()


@pytest.fixture
def fingerprint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROMPT_FILE", "prompt.txt")

    def of(reference="agent.py:reply"):
        return load_object(reference, tmp_path)[1]

    return of


def agent_that(line, top=""):
    write("agent.py", f"import importlib, logging, os\nfrom pathlib import Path\n{top}\ndef reply(view, chat): {line}")


@pytest.mark.parametrize(
    ("top", "line", "file"),
    [
        ("", "import helper", "helper.py"),
        ("", "from lib import helper", "lib/helper.py"),
        ("", "import lib.deep.helper", "lib/deep/helper.py"),
        ("importlib.import_module('hel' + 'per')", "pass", "helper.py"),
        ("import sys; sys.path.append(os.path.abspath('..') + '/' + Path.cwd().name + '/l')", "import h", "l/h.py"),
        ("", "open('prompt.txt')", "prompt.txt"),
        ("", "open(os.environ['PROMPT_FILE'])", "prompt.txt"),
        ("", "Path(__file__).with_suffix('.txt').read_text()", "agent.txt"),
        ("", "open(f'{view.side}.txt')", "buyer.txt"),
        ("", "open(view.side + '.md')", "buyer.md"),
        ("", "open('prompt_{}.md'.format(view.side))", "prompt_buyer.md"),
        ("", "list(Path('prompts').iterdir())", "prompts/deep/a"),
        ("", "open('settings.yaml')", "texts/tough.md"),
        ("P = Path('prompt.txt')", "P.exists() or P.write_text('Hi'); P.read_text()", "prompt.txt"),
        ("def load(name): ...\nC = load('c.json')", "open(C['log'], 'a'); C['bid']", "c.json"),
        ("D = Path('data')", "open(D / 'calls.txt', 'a'); open(D / 'prompt.txt')", "data/prompt.txt"),
        ("p = 'calls.txt'; open(p, 'a')", "p = 'prompt.txt'; open(p)", "prompt.txt"),
        ("def log(p): open(p, 'a')", "p = 'prompt.txt'; open(p)", "prompt.txt"),
        ("", "print(\"It's\", open('my prompt.txt').read(), file=open('calls.txt', 'a'))", "my prompt.txt"),
        ("def load(filename): ...", "load(filename='prompt.txt')", "prompt.txt"),
        ("", "os.path.exists('prompt.txt') and open('prompt.txt')", "prompt.txt"),
    ],
)
def test_an_edit_to_what_it_reads_is_seen(fingerprint, top, line, file):
    write("settings.yaml", "prompt: texts/tough.md")
    write(file, "A = 1")
    agent_that(line, top)
    before = fingerprint()
    write(file, "A = 2")
    assert fingerprint() != before


@pytest.mark.parametrize(
    ("top", "line", "file"),
    [
        ("", "open('prompt.txt'), '.', '', '/', '..', f'{view}.{chat}', '**', '*'", "notes.txt"),
        ("", "import json", "other.py"),
        ("NAME = 'prompt'", "open(f'{NAME}.txt')", "notes.md"),
        ("", "open(f'{view.side}.yaml')", "study.yaml"),
        ("", "print('runs')", "runs/first/report.html"),
        ("", "open('.env')", ".env"),
        ("", "open('calls.txt', 'a'); open('calls.txt').read()", "calls.txt"),
        ("N = Path(__file__).with_name('count')", "N.open(mode='a'); N.read_text()", "count"),
        ("", "open(os.environ['PROMPT_FILE'], 'a')", "prompt.txt"),
        ("logging.FileHandler('trace.txt', delay=True)", "pass", "trace.txt"),
        ("LAST = Path('last.json')", "LAST.write_text('')", "last.json"),
        ("D = Path('logs'); D.mkdir(exist_ok=True)", "open(D / f'{view.product}.txt', 'a')", "logs/Desk.txt"),
        ("D = Path('data')", "open(D / 'calls.txt', 'a'); open(D / 'prompt.txt')", "data/calls.txt"),
        ("def log(name): ...", "log('agent.log')", "agent.log"),
    ],
)
def test_other_files_change_nothing(fingerprint, top, line, file):
    write("runs/first/run.db", "")
    agent_that(line, top)
    before = fingerprint()
    write(file, "buyer: python/agent.py:reply")
    assert fingerprint() == before


def test_the_fingerprint_is_the_one_in_stored_runs(fingerprint):
    write("agent.py", "import helper, polars\nPROMPT = open('prompt.txt').read()\nreply = 1")
    write("helper.py", "")
    write("prompt.txt", "Be firm.")
    assert fingerprint() == "a19cd7cd56331dd5"


def test_a_file_is_imported_once_and_its_types_work(fingerprint, tmp_path):
    source = """
        from __future__ import annotations
        import dataclasses, msgspec
        @dataclasses.dataclass
        class Bid:
            price: {}
        class State(msgspec.Struct):
            bid: Bid
        def read(text): return msgspec.json.decode(text, type=State)
    """
    write("game.py", source.format("int"))
    write("other/game.py", source.format("str"))
    read, state, _ = (load_object(name, tmp_path)[0] for name in ("game.py:read", "game.py:State", "other/game.py:Bid"))
    assert isinstance(found := read('{"bid": {"price": 3}}'), state) and found.bid.price == 3


def test_two_folders_keep_their_own_modules(fingerprint, tmp_path):
    for name in "ab":
        write(f"{name}/agent.py", "from helper import NAME")
        write(f"{name}/helper.py", f"NAME = '{name}'")
    assert [load_object(f"{name}/agent.py:NAME", tmp_path)[0] for name in "aba"] == ["a", "b", "a"]


def test_their_code_sees_the_callers_context():
    turn = ContextVar("turn")

    async def later():
        await asyncio.sleep(0)
        return turn.get()

    async def main():
        worker, seen = Worker(Loop()), []
        for number, work in enumerate([turn.get, later, turn.get, later]):
            turn.set(number)
            seen.append((await worker.call(work)).value)
        return seen

    assert asyncio.run(main()) == [0, 1, 2, 3]


def test_a_late_reply_is_dropped():
    async def main():
        worker, release = Worker(), threading.Event()
        with pytest.raises(Stuck):
            await worker.call(lambda: release.wait() and "late", 0.05)
        release.set()
        return await worker.call(lambda: "next")

    assert asyncio.run(main()).value == "next"


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("waits", [False, True], ids=["answers meanwhile", "is held up too"])
def test_time_that_the_run_loses_is_not_the_agents(is_async, waits):
    async def main():
        run, over = asyncio.get_running_loop(), threading.Event()

        def hold_up():
            time.sleep(0.7)
            run.call_later(0.01, over.set)

        def work():
            run.call_soon_threadsafe(hold_up)
            return (not waits or over.wait()) and "in time"

        async def async_work():
            return work()

        return await Worker().call(async_work if is_async else work, 0.6)

    assert asyncio.run(main()).value == "in time"


def test_turns_given_up_on_a_blocked_loop_end_quietly(recwarn, caplog):
    release, threads = threading.Event(), []

    async def block():
        threads.append(threading.current_thread())
        release.wait()

    async def main():
        loop = Loop()
        while not threads:
            with pytest.raises(Stuck):
                await loop.finish(block(), 0.1)
        with pytest.raises(Stuck):
            await loop.finish(asyncio.sleep(0), 0.1)

    asyncio.run(main())
    gc.collect()
    release.set()
    threads[0].join(60)
    gc.collect()
    assert not threads[0].is_alive()
    assert "was destroyed" not in caplog.text
    assert not [each for each in recwarn if "never awaited" in str(each.message)]


def test_a_block_that_ends_before_the_time_out_fails_nobody_else(outcomes):
    async def agent(view, chat):
        if len(chat) < 2:
            await asyncio.sleep(0.1)
            if view.product == "Lamp":
                time.sleep(1.4)
            else:
                await asyncio.sleep(0.2)
                await asyncio.sleep(0.8)
        return bid(view, chat)

    assert [row["price"] for row in outcomes(agent, timeout=2).values()] == [95] * 3
