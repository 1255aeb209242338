import pytest
from fakes import labelled, plain_label
from typer.testing import CliRunner

import haggler
from haggler import report
from haggler.cli import app

MODEL = "openai/gpt-6-luna"


@pytest.fixture
def label(score, haggle):
    lines = [haggle(id=f"anger-{n}", product=f"\x1b[2JDesk {n}", cost=171, buyer_emotion="anger") for n in range(6)]
    score(lines)
    return lambda options="", typed="": CliRunner().invoke(app, f"label out {options}", input=typed)


def stored():
    return haggler.load("out").results.labels


def test_a_person_labels_blind_and_resumes(label):
    first = label("--sample 2", "what\nd\n$240.00\nan\ndeal\n")
    assert first.exit_code == 0
    assert "Desk" in first.stderr
    assert not any(hidden in first.stderr for hidden in ("\x1b", "171", "anger-"))
    assert stored().height == 4
    second = label("--sample 3", "250\nfear\nopen\n\n")
    assert "1 of 3" not in second.stderr
    assert sorted(stored()["question", "expected", "given"].rows()) == [
        ("buyer_emotion", "anger", "anger"),
        ("buyer_emotion", "anger", "fear"),
        ("price", "240", "240"),
        ("price", "240", "250"),
        ("state", "deal", "deadlock"),
        ("state", "deal", "deal"),
        ("state", "deal", "deal"),
    ]
    assert "66.7%" in second.stdout
    assert "kappa" in second.stdout


def test_several_people_are_set_against_a_judge_and_each_other(score, haggle, serve):
    verdict = '{"quote": "", "answer": false}'
    serve(lambda request: verdict if "Question:" in request.turns[-1].content else labelled(request, plain_label))
    lines = [haggle(id=f"chat-{n}", product=f"Desk {n}") for n in range(2)]
    score(lines, referee=MODEL, set={"metrics": {"rude": {"ask": "Was anyone rude?"}}})
    for name, answers in {"Ann": "nn", "Bob": "ny", "Cy": "yy"}.items():
        typed = "".join(f"\n{answer}\n" for answer in answers)
        asked = CliRunner().invoke(app, f"label out --name {name}", input=typed)
        assert "Was anyone rude? [yes, no]" in asked.stderr
    table = report.all_tables([haggler.load("out").results])["labels"].frame
    # One pair in three agrees on each chat, and half would by chance.
    assert table["labeller", "value", "kappa"].rows() == [
        ("ann", 1, None),
        ("bob", 0.5, 0),
        ("cy", 0, 0),
        ("3 people, with each other", pytest.approx(1 / 3), pytest.approx(-1 / 3)),
    ]


def test_labels_outlive_a_change_of_referee(label, score, serve):
    label("--sample 1", "deal\n240\nanger\n")
    serve(lambda request: labelled(request, lambda text: "leave" if "deal" in text else plain_label(text)))
    score("in.jsonl", referee=MODEL)
    assert "1 of 1" not in label("--sample 1").stderr
    assert ("state", "reject", "deal") in stored()["question", "expected", "given"].rows()


def test_the_seed_chooses_the_sample(label):
    shown = [label(f"--seed {seed}", "\n" * 12).stderr for seed in (1, 1, 2)]
    assert shown[0] == shown[1] != shown[2]


def test_ctrl_c_keeps_the_answers(label, monkeypatch):
    def interrupt(text):
        raise KeyboardInterrupt

    monkeypatch.setattr("haggler.cli.label.parse_money", interrupt)
    assert label("", "deal\n240\n").exit_code == 130
    assert stored()["given"].to_list() == ["deal"]


def test_a_model_is_asked_once_and_billed(label, serve):
    replies = iter(["No idea.", '{"emotion": "Fear"}', *['{"emotion": "anger"}'] * 5])
    server = serve(lambda request: next(replies))
    assert label(f"--model {MODEL} --max-cost 0").exit_code == 1
    assert [label(f"--model {MODEL}").exit_code for _ in range(3)] == [1, 0, 0]
    assert sorted(stored()["labeller", "given"].rows()) == [(MODEL, "anger")] * 5 + [(MODEL, "fear")]
    assert haggler.load("out").results.spending["purpose", "calls"].rows() == [("emotion", 7)]
    assert server.count == 7
    assert not any("anger" in seen.turns[0].content for seen in server.requests)


def test_disputed_endings_are_listed_with_both_readings(score, haggle, serve):
    def referee(request):
        answer = "leave" if "$99" in request.turns[0].content else "accept"
        return labelled(request, lambda text: answer if "deal" in text else plain_label(text))

    serve(referee)
    score([haggle(id="calm"), haggle(99, id="odd")], referee=MODEL)
    listed = CliRunner().invoke(app, "label out --disputed").stdout
    assert "calm" not in listed
    for part in (
        "odd: reject",
        "buyer: Would you take $99?",
        "rules: accept $99",
        "model: leave",
        "model, read again: leave",
    ):
        assert part in listed
