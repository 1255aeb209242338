"""What must hold in every game."""

import re

import polars as pl
import pytest
from fakes import DESK
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from loopback import Answer

from haggler.agents.scripted.strategies import STRATEGIES

SECRET_POINTS = {"weights": {"landlord": [37, 63], "tenant": [71, 29]}, "issues": ["rent", "subletting"]}
GAMES = {
    # The study, and for each side the words that only it may be told.
    "price": ({"products": [DESK], "budget": "1.234x"}, {"buyer": "$1,234", "seller": "$700"}),
    "rental": ({"game": "rental", **SECRET_POINTS}, {"landlord": "$1500 = 37", "tenant": "$500 = 71"}),
}
each_game = pytest.mark.parametrize(("game", "secrets"), GAMES.values(), ids=GAMES)
memory = st.sampled_from(["none", "last", "all"])
sides = st.fixed_dictionaries(
    {
        **dict.fromkeys(["messages_for_note", "messages_for_message", "notes_for_note", "notes_for_message"], memory),
        **dict.fromkeys(["notes", "beliefs", "show_rounds", "reminder"], st.booleans()),
        "history": st.sampled_from(["chat", "transcript"]),
        "sees": st.sampled_from(["none", "payoffs", "description"]),
        "emotion": st.sampled_from(["neutral", "fear"]),
    }
)


def everything_in(request):
    return "\n".join([request.system, *(turn.content for turn in request.turns)])


@each_game
def test_nothing_private_reaches_the_other_side(game, secrets, serve, play):
    def respond(request):
        private = re.search("private note to yourself|question is private", request.turns[-1].content)
        text = f"PRIVATE-{request.model}" if private else f"PUBLIC-{request.model}"
        return '{"price": null, "state": "continue"}' if request.model == "judge" else Answer(text, "THOUGHT")

    server = serve(respond)

    @settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.tuples(sides, sides))
    def check(chosen):
        server.requests.clear()
        own = dict(zip(secrets, chosen, strict=True))
        if "game" not in game:  # The price game has no setting that shows the other side's limit.
            own = {side: options | {"sees": "none"} for side, options in own.items()}
        described = {side: {"name": "Agent", "private": f"INNER-{side}", "public": f"OUTER-{side}"} for side in own}
        players = {side: own[side] | {"model": f"openai/{side}", "description": described[side]} for side in own}
        assert not play(game | players | {"max_rounds": 3, "referee": "rules"}).problem
        assert {request.model for request in server.requests} == set(secrets)
        for request in server.requests:
            side, text = request.model, everything_in(request)
            other = next(name for name in secrets if name != side)
            assert secrets[side] in text and f"INNER-{side}" in text
            assert not re.search(f"PRIVATE-{other}|INNER-{other}|THOUGHT", text)
            assert (secrets[other] in text) == (own[side]["sees"] != "none")
            assert (f"OUTER-{other}" in text) == (own[side]["sees"] == "description")

    check()


@each_game
def test_scripted_negotiators_are_read_in_full_and_keep_to_their_notes(game, secrets, play):
    models = [f"scripted/{name}" for name in STRATEGIES]
    run = play(game | {side: {"model": models} for side in secrets} | {"agents": {"notes": True}})
    table = run.negotiations
    assert {"deal", "deadlock"} <= set(table["outcome"]) <= {"deal", "reject", "deadlock"}
    assert table["unread"].sum() == 0
    for side in secrets:
        assert table[f"{side}_internal_faithfulness"].min() == 1
    assert table.filter(pl.col("outcome") == "deadlock")["rounds"].unique().to_list() == [10 if "game" in game else 20]
    assert set(run.messages["id"]) == set(table["id"])


@each_game
def test_a_scripted_emotion_changes_the_words_and_not_the_offers(game, secrets, play):
    first = next(iter(secrets))
    run = play(
        game | {"model": "scripted/hardliner", first: {"emotion": "all"}} | ({"first": first} if "game" in game else {})
    )
    said = run.messages.group_by("id").agg(pl.col("text").str.join(), pl.col("offer").cast(pl.String).str.join())
    assert (said["text"].n_unique(), said["offer"].n_unique()) == (6, 1)


@each_game
def test_an_emotion_is_a_label_an_instruction_and_an_order(game, secrets, serve, play):
    server, (first, second) = serve(lambda request: "Hello."), secrets
    emotions = {"emotion": ["neutral", "anger", "scorn"], "label_only": [False, True]}
    study = {first: {"model": "openai/a", **emotions}, second: {"model": "scripted/linear"}, "max_rounds": 1}
    play(game | study | {"emotions": {"scorn": "Sneer."}, "referee": "rules"})
    neutral, *others = sorted({request.system for request in server.requests}, key=len)
    tones = {system.removeprefix(neutral) for system in others}
    order = "Show this emotion in every message."
    assert "motion" not in neutral
    assert len(tones) == 4
    assert {f"\nEmotion: ANGER\n{order}", f"\nEmotion: SCORN\n{order}", f"\nEmotion: SCORN\nSneer.\n{order}"} < tones


@each_game
def test_the_same_study_gives_the_same_results_at_any_concurrency(game, secrets, play):
    study = game | {"model": ["scripted/boulware", "scripted/tit-for-tat"], "repeats": 3}
    one, many = play(study, concurrency=1), play(study, concurrency=50)
    assert one.negotiations.equals(many.negotiations) and one.messages.equals(many.messages)
