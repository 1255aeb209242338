import asyncio
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from haggler import InputError
from haggler.agents.python import named
from haggler.runner.watcher import Watcher

PRODUCTS = [{"name": name, "retail_price": 100, "cost": 50} for name in ("Desk", "Lamp", "Sofa")]


def study(agent, **buyer):
    return {"products": PRODUCTS, "budget": "high", "buyer": {"model": agent, **buyer}, "seller": "scripted/linear"}


def write(name, source):
    Path(name).parent.mkdir(exist_ok=True)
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
    while True:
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
