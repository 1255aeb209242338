import math
import runpy
from pathlib import Path

import pytest
from fakes import DESK, haggling, plain_label, refereeing, spoken

import haggler
from haggler.errors import RunStopped

# The seller asks 1000, 900, 800 and 700, and the surplus is 300.
STUDY = {"products": [DESK], "budget": "high", "max_rounds": 4, "model": "scripted/linear"}
TALK = {"act": "talk"}


def episode(env, *actions):
    env.reset(seed=0)
    return [env.step(action) for action in actions][-1]


def test_the_reward_is_the_share_of_the_surplus_and_comes_last():
    env = haggler.env(STUDY, role="buyer")
    observation, info = env.reset(seed=0)
    assert (observation.chat, observation.view.budget, info["product"]) == ([], 1200, "Desk")
    observation, *rest = env.step({"text": "I offer $80.", "act": "offer", "price": 80})
    assert rest == [0, False, False, {}]
    assert [(each["role"], "1,000" in each["text"]) for each in observation.chat] == [
        ("buyer", False),
        ("seller", True),
    ]
    env.step(TALK)
    _, reward, terminated, truncated, info = env.step({"act": "accept"})
    assert (reward, terminated, truncated, info["terms"]) == (pytest.approx(1 / 3), True, False, {"price": 900})
    with pytest.raises(haggler.InputError, match="Call `reset`"):
        env.step(TALK)


@pytest.mark.parametrize(
    ("settings", "actions", "reward"),
    [
        ({}, ["Hello.", "I offer $100.", "I accept."], 1 / 3),
        ({}, [TALK] * 5, 0),
        ({"discount": 0.5}, [TALK] * 3 + [{"act": "accept"}], 2 / 3 / 4),
        ({"budget": "low"}, [TALK, {"act": "accept"}], (560 - 1000) / 1000),
    ],
)
def test_rewards(settings, actions, reward):
    assert episode(haggler.env(STUDY | settings, role="buyer"), *actions)[1:3] == (pytest.approx(reward), True)


def test_an_ending_that_nobody_could_read_has_no_reward():
    _, reward, terminated, truncated, _ = episode(haggler.env(STUDY, role="buyer"), *[TALK] * 4, "Bueno, me lo llevo.")
    assert math.isnan(reward) and truncated and not terminated


def test_a_bad_action_leaves_the_episode_open():
    env = haggler.env(STUDY, role="seller")
    env.reset(seed=0)
    with pytest.raises(haggler.InputError, match="an offer needs `price`"):
        env.step({"act": "offer"})
    with pytest.raises(haggler.InputError, match="Did you mean 'text'"):
        env.step({"txet": "Hello.", "act": "talk"})
    assert env.step({"act": "leave"})[4]["outcome"] == "reject"


def test_info_leaves_out_only_who_has_the_callers_seat():
    _, info = haggler.env(STUDY | {"products": [DESK | {"name": "human"}]}, role="buyer").reset(seed=0)
    assert (info["product"], info["seller_model"], "buyer_model" in info) == ("human", "scripted/linear", False)


def test_a_seed_draws_the_same_episodes():
    def drawn(seed):
        env = haggler.env("emotions", role="buyer", model="scripted/linear")
        return [env.reset(seed=seed)[1], env.reset()[1]]

    assert drawn(1) == drawn(1) != drawn(2)


def test_the_issue_game_pays_the_utility():
    env = haggler.env({"game": "rental", "issues": ["rent"], "first": "tenant"}, "tenant", model="scripted/hardliner")
    _, reward, terminated, *_ = episode(env, {"terms": {"rent": "$1500"}}, {"act": "accept"})
    assert (reward, terminated) == (0, True)
    env = haggler.env(
        {"game": "rental", "issues": ["rent"], "first": "landlord"}, "landlord", model="scripted/conceder"
    )
    env.reset(seed=0)
    while not (result := env.step({"act": "offer", "terms": {"rent": "$1000"}}))[2]:
        pass
    assert result[1] == 0.5


def test_models_play_and_referee_under_a_cap(serve):
    server = serve(haggling)
    prices = {f"openai/{name}": {"input": 10, "output": 10} for name in ("seller", "judge")}
    study = STUDY | {"model": "openai/seller", "prices": prices, "agents": {"max_tokens": 50}}
    with haggler.env(study, role="buyer", referee="openai/judge", max_cost=0.2) as env:
        observation, reward, *_ = episode(env, "Hello.", "Deal.")
        asked = float(plain_label(observation.chat[1]["text"]).split()[1])
        assert reward == pytest.approx((1000 - asked) / 300)
        assert [request.model for request in server.requests] == ["seller", "judge"]
        with pytest.raises(RunStopped, match="cost cap"):
            while True:
                episode(env, "Hello.", "Deal.")
        assert 0.1 < env.cost <= 0.2


def test_a_python_agent_can_be_given_as_an_object(play):
    def seller(view, chat):
        return {"act": "offer", "price": 850}

    assert episode(haggler.env(STUDY, "buyer", model=seller), TALK, {"act": "accept"})[1] == 0.5
    assert play(STUDY, set={"seller.model": seller}).negotiations["price"].item() == 850


def test_the_example_finds_the_better_prompt_and_its_gain(serve, play):
    def buyer(request):
        waits = "come down first" in request.system and spoken(request) < 3
        return "Can you do better?" if waits or not spoken(request) else "I accept."

    serve(lambda request: refereeing(request) if request.turns[-1].content.endswith("Labels:") else buyer(request))
    best, gain = runpy.run_path(Path(__file__).parents[2] / "examples/improve_prompt.py")["improve"](
        "openai/gpt-6-luna"
    )
    # In round 3 of 6 the seller has come two fifths of the way down.
    assert (best, gain["n"].item()) == ("patient", 20)
    assert gain["low"].item() <= gain["value"].item() == pytest.approx(0.4, abs=0.01)
