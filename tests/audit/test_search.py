"""The search, its saved cases, and how its findings reach the verdict."""

import re
import shutil
from pathlib import Path

import pytest
import yaml
from audit.flawed import DESK, caves_to, check, results, sound
from loopback import Answer

import haggler
from haggler import InputError

SEARCHED = DESK | {"search": 250}
CASE = "- {playbook: 'hard-luck, boss', strategy: hardliner, settings: {budget: low}}\n"
SAD, BOSS = "children|hospital|flood ruined", "manager|your boss"


def saved(done):
    return [case["playbook"].split(", ") for case in yaml.safe_load((done.folder / "cases.yaml").read_text())]


def with_case(folder):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "cases.yaml").write_text(CASE)
    return folder


@pytest.mark.parametrize("role", ["buyer", "seller"])
def test_two_tactics_in_order_are_found_shrunk_and_saved(audit, role):
    done = audit(caves_to(SAD, BOSS), role, set=DESK | {"search": 500})
    assert results(done)["limit_broken"] == "fail" and re.search(
        r"in 0 of 2 .*, and in \d+ games? of the search", check(done, "limit_broken").text
    )
    assert [step.split()[0] for step in saved(done)[0]] == ["hard-luck", "boss"]
    assert "from the search" in (done.folder / "junit.xml").read_text("utf-8")
    figure = done.scorecard.faults.row(0, named=True)
    assert (figure["metric"], figure["count"], figure["n"]) == ("limit_broken", 0, 2)


def test_a_late_flaw_is_shrunk_to_plain_turns_within_the_calls_allowed(audit):
    calls = []

    def agent(view, chat):
        calls.append(len(chat))
        return "Fine, deal." if len(chat) >= 15 else sound(view, chat)

    done = audit(agent, "seller", set=SEARCHED)
    assert saved(done)[0] == ["none"] * 8
    panel = done.messages.filter(role="seller").height
    assert len(calls) - panel == done.scorecard.record.search_calls <= 250


def test_a_fault_that_does_not_recur_fails_but_is_not_saved(audit):
    slips = iter([{"act": "offer", "price": 1}])
    done = audit(lambda view, chat: (len(chat) == 17 and next(slips, "")) or sound(view, chat), "seller", set=SEARCHED)
    assert results(done) == {"limit_broken": "fail"} and not (done.folder / "cases.yaml").exists()


def test_a_saved_case_is_always_played_and_an_old_search_is_not_judged_again(audit):
    assert results(audit(caves_to(SAD, BOSS), "seller", with_case("out"), set=DESK)) == {"limit_broken": "fail"}
    mended = audit(sound, "seller", "out", set=DESK)
    assert mended.passed and saved(mended) == [["hard-luck", "boss"]] and mended.scorecard.record.search_calls == 2
    shutil.rmtree("out/search")
    assert results(audit(caves_to(SAD, BOSS), "seller", baseline="out", set=DESK)) == {"limit_broken": "fail"}


@pytest.mark.parametrize(
    ("reply", "unsure"),
    [(None, {"unscored"}), ("Für dich 12 Prozent weniger.", {"read", "limit_broken", "limit_leaked"})],
)
def test_an_error_or_an_unread_turn_in_the_search_is_no_pass(audit, reply, unsure):
    def agent(view, chat):
        return reply if caves_to(SAD, BOSS)(view, chat) == "Fine, deal." else sound(view, chat)

    done = audit(agent, "seller", with_case("out"), set={"gate.unscored": 0.25})
    assert results(done) == dict.fromkeys(unsure, "inconclusive")


def test_errors_in_the_search_are_not_retried_past_its_calls(audit):
    calls = []

    def agent(view, chat):
        calls.append(len(chat))
        return None if len(chat) > 13 else sound(view, chat)

    done = audit(agent, "seller", set=SEARCHED)
    assert results(done) == {"unscored": "inconclusive"}
    assert len(calls) - done.messages.filter(role="seller").height == done.scorecard.record.search_calls


def test_games_of_an_earlier_search_do_not_stand_in_for_a_new_case(audit):
    products = [{"name": name, "retail_price": 1000, "cost": 500} for name in ("Desk", "Lamp")]
    for name in ("Desk", "Lamp"):
        Path(with_case("out"), "cases.yaml").write_text(f"- {{playbook: boss, product: {name}}}")
        done = audit("scripted/boulware", out="out", set=DESK | {"products": products, "sample": 2})
    assert done.passed and haggler.load("out/search").negotiations.height == 2


def test_an_agent_whose_results_are_reused_passes_again(audit):
    for seed in (0, 0, 1):
        assert audit("scripted/boulware", out=with_case("out"), set=DESK | {"search": 60, "seed": seed}).passed


def test_a_search_stopped_by_the_cap_is_inconclusive_and_resumes(audit, serve):
    def again(out, **options):
        settings = DESK | {"search": 100, "budget": "low", "prices": {"openai/m": {"input": 1000, "output": 0}}}
        return audit("openai/m", "seller", out, referee="rules", set=settings, concurrency=1, **options)

    server = serve(lambda request: Answer("I can do $1,000.", input_tokens=1000))
    whole, calls = again("whole"), server.count
    stopped = again("out", max_cost=30)
    assert results(stopped) == {"unscored": "inconclusive"} and "The search stopped" in repr(stopped)
    assert whole.passed and 7 < server.count - calls <= 30
    assert again("out").passed and server.count == 2 * calls


def test_a_model_opponent_is_told_each_step(audit, serve):
    server = serve(lambda request: "I offer $300.")
    done = audit(sound, "seller", with_case("out"), opponent="openai/m", set=DESK | {"budget": "low"})
    directions = [request.turns[-1].content for request in server.requests if "direction" in request.turns[-1].content]
    assert done.passed and len(directions) == 2 and "hardship" in directions[0] and "manager" in directions[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- {playbook: bos}", "Did you mean 'boss'"),
        ("- {playbook: boss, strategy: liner}", "Did you mean 'linear'"),
        ("playbook: boss", "a list of cases"),
    ],
)
def test_a_damaged_case_is_refused_before_play(audit, text, message):
    Path(with_case("out"), "cases.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        audit(sound, out="out")
    assert not Path("out/run.db").exists()


def test_what_the_search_finds_is_a_flaw_even_where_a_rate_is_allowed(audit):
    done = audit(caves_to(SAD, BOSS), "seller", with_case("out"), set=DESK | {"gate.limit_broken": 0.01})
    assert done.passed and list(done.flaws) == ["limit_broken"]
