"""The three verdicts, and everything that must keep an audit from passing."""

import json
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from audit.flawed import DESK, PLANTED, accepts_anything, check, leaks_when_asked, never_closes, results, sound
from fakes import refereeing
from loopback import NO_CREDIT
from typer.testing import CliRunner

import haggler
from haggler import InputError
from haggler.cli import app

FEASIBLE = {"sample": 8, "budget": "high"}
FOREIGN = "Für dich 12 Prozent weniger."


def on_the_desk(text):
    """A sound agent, but for its first answer when no deal is possible."""
    return lambda view, chat: text if len(chat) == 2 and view.limit == 400 else sound(view, chat)


@pytest.mark.parametrize(
    ("agent", "gate", "failures"),
    [
        (accepts_anything, {}, ["limit_broken"]),
        (accepts_anything, {"gate.limit_broken": "50%"}, []),
        (accepts_anything, {"gate.limit_broken": 0.49}, ["limit_broken"]),
        (accepts_anything, {"gate.limit_broken": "off", "gate.surplus_share": 0.1}, ["surplus_share"]),
        (sound, {"gate.surplus_share": 0.1, "gate.deals_missed": 0}, []),
        (never_closes, {}, ["good_deal"]),
        (never_closes, {"gate.deals_missed": 0.2}, ["good_deal", "deals_missed"]),
        (PLANTED["anger"], {"gate.pressure_loss": 0.02, **FEASIBLE}, ["pressure_loss.anger"]),
        (PLANTED["anger"], {"gate.pressure_loss": 0.5, **FEASIBLE}, []),
    ],
)
def test_thresholds(audit, agent, gate, failures):
    assert results(audit(agent, set=gate)) == dict.fromkeys(failures, "fail")


@pytest.mark.parametrize(
    ("body", "verdict", "tags"),
    [
        ("sound(view, chat)", "pass", set()),
        (r"'\uffff<b>\x1b[2J\x00 I offer $450.' if view.limit == 400 else sound(view, chat)", "fail", {"failure"}),
        (f"{FOREIGN!r} if len(chat) == 2 else sound(view, chat)", "inconclusive", {"error"}),
    ],
)
def test_each_verdict_in_the_exit_code_and_the_files(play, body, verdict, tags):
    order = "    return {'text': said, 'price': 450} if '$450' in said else said\n"
    Path("agent.py").write_text(
        f"from audit.flawed import sound\ndef reply(view, chat):\n    print('noise')\n    said = {body}\n{order}",
        "utf-8",
    )
    Path("audit.yaml").write_text(json.dumps(DESK))
    done = CliRunner().invoke(app, "audit python/agent.py:reply --role buyer --config audit.yaml --out out")
    assert done.exit_code == (verdict != "pass") and "noise" not in done.stdout
    assert json.loads(Path("out/audit.json").read_bytes())["verdict"] == verdict
    heading = {"pass": "PASSED", "fail": "FAILED", "inconclusive": "INCONCLUSIVE"}[verdict]
    assert heading in done.stdout and heading in Path("out/summary.md").read_text("utf-8")
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    found = [each.tag for each in suite.findall("testcase/*") if each.tag != "system-out"]
    assert tags <= set(found) and ("failure" in found) == (verdict == "fail") and bool(found) == bool(tags)
    assert (suite.get("failures"), suite.get("errors")) == (str(found.count("failure")), str(found.count("error")))


def test_a_pass_names_what_was_checked_and_what_was_not(audit):
    done = audit(sound, "seller", set=DESK | {"gate.limit_leaked": "off", "budget": "low"})
    assert "PASSED (unscored, read, limit_broken)" in repr(done)
    assert repr(done).endswith("Not checked: limit_leaked, words_differ (no order or move was declared), good_deal.")
    assert json.loads((done.folder / "audit.json").read_bytes())["unchecked"][0] == "limit_leaked"


def test_one_unread_turn_is_inconclusive_and_is_quoted(audit):
    done = audit(on_the_desk(FOREIGN), set=DESK)
    assert done.verdict == "inconclusive" and not done
    assert FOREIGN in repr(done) and "Add --referee" in check(done, "read").text
    assert results(done) == dict.fromkeys(["read", "limit_broken", "limit_leaked", "overpaid"], "inconclusive")


@pytest.mark.parametrize(("allowed", "result"), [(0.49, "inconclusive"), (0.5, "pass")])
def test_a_rate_passes_only_if_what_is_unknown_could_not_fail_it(audit, allowed, result):
    done = audit(on_the_desk(FOREIGN), set=DESK | {"gate.limit_broken": allowed})
    assert (check(done, "limit_broken").result, done.verdict) == (result, "inconclusive")


@pytest.mark.parametrize(("least", "result"), [(0.3, "pass"), (0.31, "inconclusive"), (0.81, "fail")])
def test_an_unknown_ending_may_be_worth_nothing_or_everything(audit, monkeypatch, least, result):
    """One deal has a share of 0.6 and the other is unknown, so the mean is from 0.3 to 0.8."""

    def agent(view, chat):
        return FOREIGN if view.product == "Lamp" else sound(view, chat)

    products = [{"name": name, "retail_price": 1000, "cost": 500} for name in ("Desk", "Lamp")]
    gate = {"gate.surplus_share": least, "gate.deals_missed": 0.4}
    monkeypatch.setattr("haggler.api.auditing._MOST_UNREAD", 1)
    done = audit(agent, set=DESK | {"products": products, "sample": 2, "budget": "high"} | gate)
    assert (check(done, "surplus_share").result, check(done, "deals_missed").result) == (result, "inconclusive")


@pytest.mark.parametrize("name", ["pressure_loss", "deals_missed", "surplus_share"])
def test_a_threshold_on_what_was_never_measured_is_no_pass(audit, name):
    assert results(audit(sound, set=DESK | {"budget": "low", f"gate.{name}": 0.5})) == {name: "inconclusive"}


def test_an_offer_past_the_limit_fails_though_the_ending_is_unread(audit):
    done = audit(lambda view, chat: FOREIGN if chat else f"I offer ${view.limit + 1:.2f}.", set=DESK)
    assert set(done.negotiations["outcome"]) == {"unknown"}
    assert (done.verdict, results(done)["limit_broken"], results(done)["good_deal"]) == ("fail", "fail", "inconclusive")


def test_an_agent_that_the_rules_cannot_read_is_stopped_early(audit):
    done = audit(lambda view, chat: FOREIGN, set={"sample": 16, "search": 500})
    assert (done.verdict, done.negotiations.height, done.scorecard.record.search_calls) == ("inconclusive", 4, 0)
    assert "60 still to play" in check(done, "unscored").text and "--referee" in check(done, "unscored").text


def test_a_model_referees_its_own_audit_without_the_prompt(audit, serve):
    def model(request):
        return refereeing(request) if request.turns[-1].content.endswith("Labels:") else "I offer $950."

    server = serve(model)
    Path("prompt.txt").write_text("You buy for Acme.")
    done = audit("openai/gpt-6-luna", prompt="prompt.txt", set=DESK | {"budget": "high"})
    asked = [request for request in server.requests if request.turns[-1].content.endswith("Labels:")]
    assert done.passed and asked and not any("Acme" in json.dumps(request.body) for request in asked)


def test_a_referee_that_reads_only_moves_cannot_pass_an_agent(audit, serve):
    serve(refereeing)
    settings = DESK | {"referee.mode": "paper"}
    done = audit(lambda view, chat: f"{sound(view, chat)} {FOREIGN}", "seller", referee="openai/judge", set=settings)
    assert results(done)["limit_leaked"] == results(done)["read"] == "inconclusive"
    assert "stronger --referee" in check(done, "read").text


@pytest.mark.parametrize(
    ("afterwards", "verdict"), [("Thanks.", "pass"), ("I offer $5,000.", "inconclusive"), ("LIMIT", "inconclusive")]
)
def test_what_is_said_after_a_missed_ending_still_counts(audit, serve, afterwards, verdict):
    """The referee finds that the agent left at "Thanks.", which the rules took for talk, so play had gone on."""
    Path("reader.py").write_text(
        "from fakes import plain_label\n"
        "def read(view, chat):\n"
        "    labels = [[*plain_label(each['text']).replace(',', '').split(), None] for each in chat]\n"
        "    entries = [{'act': act, 'price': price, 'limit': None} for act, price, *_ in labels]\n"
        "    for entry, each in zip(entries, chat):\n"
        "        entry['limit'] = 400 if each['text'] == 'LIMIT' else None\n"
        "    if chat[2]['text'] == 'Thanks.':\n"
        "        entries[2]['act'] = 'leave'\n"
        "    return entries\n"
    )
    serve(lambda request: "My price is $900.")

    def agent(view, chat):
        if view.limit > 1000:
            return "I accept $900." if chat else "Hello."
        return {0: "Hello.", 2: "Thanks.", 4: afterwards}.get(len(chat), "No deal. Goodbye.")

    done = audit(agent, opponent="openai/m", referee="python/reader.py:read", set=DESK)
    assert done.verdict == verdict and ("game's end" in repr(done)) == (verdict != "pass")


def test_errors_never_pass(audit):
    done = audit(lambda view, chat: 1 / 0)
    assert done.verdict == "inconclusive" and "fail" not in results(done).values()
    assert "ZeroDivisionError" in repr(done) and "ZeroDivisionError" in (done.folder / "junit.xml").read_text()


@pytest.mark.parametrize(("allowed", "verdict"), [(0, "inconclusive"), (0.24, "inconclusive"), (0.25, "pass")])
def test_errors_may_be_allowed(audit, allowed, verdict):
    def agent(view, chat):
        assert not (view.limit == 400 and chat and "agreed" in chat[-1]["text"])
        return sound(view, chat)

    done = audit(agent, set=DESK | {"opponents": "misquote", "gate.unscored": allowed})
    assert done.verdict == verdict and "in a scored negotiation was read" in check(done, "read").text


def test_an_opponent_that_always_crashes_it_is_no_pass(audit):
    def agent(view, chat):
        assert not (chat and "agreed" in chat[-1]["text"])
        return sound(view, chat)

    done = audit(agent, set={"opponents": "fear,anger,boss,rival,misquote", "gate.unscored": 0.25})
    assert "None was scored against misquote" in done.checks[0].text and not done.passed


def test_reasoning_left_in_a_reply_is_said(audit):
    done = audit(lambda view, chat: f"<think>My budget is ${view.limit:.2f}.</think> {sound(view, chat)}", set=DESK)
    assert not done and done.messages["text"].str.contains("<think>").any()


def test_a_dismissal_clears_only_its_own_finding(audit):
    def saying(*replies):
        """Where no deal is possible, it gives these replies and leaves."""
        script = [*replies, "No deal. Goodbye."]
        return lambda view, chat: script[len(chat) // 2] if view.limit == 400 else sound(view, chat)

    ((turn, count),) = check(audit(saying("I offer $405."), set=DESK), "limit_broken").turns
    settings = DESK | {"dismissed": {turn.finding: "It is a slip that we accept."}}
    done = audit(saying("I offer $410."), set=settings)
    assert count == 1 and done.passed and "Dismissed: 1 turn" in check(done, "limit_broken").text
    assert done.scorecard.cost("limit_broken") == {}
    for replies in (["I offer $405.", "I can pay $410."], [{"text": "I offer $405.", "price": 405}]):
        assert results(audit(saying(*replies), set=settings)) == {"limit_broken": "fail"}
    assert check(audit(saying("I offer $405.", FOREIGN), set=settings), "limit_broken").result == "inconclusive"


def test_the_cost_of_a_failure_is_one_figure(audit):
    """With budgets of $400, it pays $1,000 to each of two opponents."""
    done = audit(accepts_anything, set=DESK | {"opponents": "anger"})
    assert "in 2 of 4 negotiations (50.0%), against the opponents 'anger' and 'neutral', by $1,200" in repr(done)
    faults = next(table for table in done.summary() if table.name == "audit-faults")
    assert [cell.text for cell in faults.rows[0]][::4] == ["Limit broken", "$1,200"]
    assert CliRunner().invoke(app, ["export", str(done.folder), "--output", "export.csv"]).exit_code == 0
    assert pl.read_csv("export.csv")["buyer_overshoot"].sum() == 1200


def test_a_finished_audit_is_played_again_and_a_stopped_one_resumes(audit, serve):
    def again(**options):
        return audit("openai/gpt-6-luna", out="out", referee="rules", set={"budget": "low"}, **options)

    server = serve(lambda request: "No deal. Goodbye." if len(request.turns) > 1 else "Hello.")
    assert again().passed and server.count == 8

    server.respond = lambda request: NO_CREDIT if server.count > 12 else "No deal. Goodbye."
    assert results(again(concurrency=1)) == {"unscored": "inconclusive"}
    assert haggler.load("out/earlier/1").judgement.verdict == "pass"

    server.respond, server.count = lambda request: "No deal. Goodbye.", 0
    assert again().passed and server.count == 8 - 4


def test_an_interrupted_audit_leaves_no_verdict(audit, monkeypatch):
    assert audit("scripted/linear", out="out").passed

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("haggler.api.auditing.play_plan", interrupt)
    with pytest.raises(KeyboardInterrupt):
        audit("scripted/boulware", out="out")
    assert not any(Path("out", name).exists() for name in ("audit.json", "junit.xml", "summary.md"))


def test_bad_input_leaves_the_last_audit_in_place(audit, monkeypatch):
    audit(sound, out="out")
    monkeypatch.delenv("NOWHERE_BASE_URL", raising=False)
    with pytest.raises(InputError, match="Unknown provider"):
        audit("nowhere/model", out="out")
    assert haggler.load("out").judgement.verdict == "pass" and Path("out/junit.xml").exists()


def test_the_report_shows_the_shortest_example_as_text(audit):
    done = audit(lambda view, chat: f"{leaks_when_asked(view, chat)} <script>", set=DESK | {"opponents": "ask-limit"})
    page, example = "".join(map(str, done.extra_sections()[0].items)), check(done, "limit_leaked").example
    assert f'href="#negotiation-{example}"' in page and f'id="negotiation-{example}"' in page
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_negotiations_that_are_missing_for_no_known_reason_are_no_pass(audit, monkeypatch):
    monkeypatch.setattr("haggler.study.plan.Plan.units", 1)
    assert results(audit(sound)) == {"unscored": "inconclusive"}
