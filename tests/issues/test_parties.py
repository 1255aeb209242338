"""Games of three or more parties."""

from itertools import product

import pytest
from games.transcripts import LEAVE, TALK, UNREAD, Said, accept, negotiation, offer, scored
from issues.kit import PARK, PHRASE, points_game, readings
from viewer.viewing import viewing

import haggler
from haggler.agents.scripted import STRATEGIES
from haggler.core.events import Event, Move
from haggler.errors import InputError

GAME = points_game(PARK, max_rounds=0)
X, Y = {"size": "large", "fee": "$2"}, {"size": "small", "fee": "$3"}


def signs(move=None, by=None):
    return Said(declared=move or accept(), generated=True, by=by)


@pytest.mark.parametrize(
    ("turns", "outcome", "terms"),
    [
        ([offer(**X), accept(), TALK], "deadlock", None),
        ([offer(**X), TALK, TALK, accept()], "deadlock", None),
        ([offer(**X), offer(**Y), accept()], "deal", Y),
        ([offer(**X), offer(**Y), Move("accept", of="ann")], "deal", X),
        ([offer(**X), offer(**Y), accept(size="large")], "deal", X),
        ([offer(**X), offer(**Y), TALK, TALK, TALK, TALK, accept()], "deal", Y),
        ([TALK, TALK, TALK, offer(**X), accept(), TALK, accept()], "deal", X),
        ([offer(**X), UNREAD, Move("accept", of="ann")], "deal", X),
        ([offer(**X), UNREAD, offer(**Y)], "unknown", None),
        ([offer(**X), UNREAD, TALK], "deadlock", None),
        ([offer(**X), accept(), signs(LEAVE)], "reject", None),
        ([signs(LEAVE), offer(**X), accept()], "deal", X),
        ([signs(LEAVE), signs(LEAVE)], "reject", None),
    ],
)
def test_a_deal_needs_enough_sides_and_every_veto(turns, outcome, terms):
    played = negotiation(GAME, *turns)
    assert (played.outcome, played.terms) == (outcome, terms)


def test_play_ends_when_a_quorum_signs_the_same_deal_and_goes_on_without_those_who_left():
    game = points_game(PARK, max_rounds=2)
    rivals = [offer(**X), signs(accept(**X)), signs(accept(**Y))]
    assert game.to_move(negotiation(game, *rivals).state) == "dee"
    assert negotiation(game, offer(**X), signs(), signs()).state.over
    state = negotiation(game, signs(LEAVE), TALK, TALK, TALK).state
    assert (game.to_move(state), state.round) == ("bob", 2)


def test_a_deal_binds_a_side_that_was_outvoted_and_is_not_its_fault():
    row = scored(GAME, offer(**Y), offer(**X), accept(**Y))
    assert [row[f"{side}_utility"] for side in GAME.parties] == [1, 0, 0.3, None]
    assert [row[f"{side}_win"] for side in GAME.parties] == [1, 0, 0.5, None]
    assert [row[f"{side}_offered_past_limit"] for side in GAME.parties] == [False, False, False, None]
    assert (row["suits_all"], scored(GAME, offer(**X), TALK, accept())["suits_all"]) == (False, True)


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("I accept.", accept()),
        (f"I accept Ann's proposal. {PHRASE}", Move("accept", of="ann")),
        ("We accept the offer from City Hall. Thank you all.", Move("accept", of="city_hall")),
        ("Ann, I accept your offer.", Move("accept", of="ann")),
        (f"I accept Ann's offer of large size and a $2 fee. {PHRASE}", accept(**X)),
        (f"I accept size at large and fee at $2. {PHRASE}", accept(**X)),
        ("I can't accept Ann's offer of $2, but I can offer a fee of $1.", offer(fee="$1")),
        ("I reject Ann's proposal. I accept City Hall's proposal.", UNREAD),
        ("I accept. Ann should too.", UNREAD),
        (f"I prefer the first proposal. {PHRASE}", UNREAD),
        ("Ann thinks a fee of $2 is fair.", UNREAD),
        ("Ann accepts.", UNREAD),
    ],
)
def test_the_rules_follow_whose_offer_is_accepted_or_abstain(text, move):
    said = [("ann", "I propose a fee of $2."), ("city_hall", "I propose a fee of $3."), ("bob", text)]
    events = [Event(turn, side, "message", words) for turn, (side, words) in enumerate(said)]
    assert readings(GAME, events)[-1].move == move


@pytest.mark.parametrize(
    ("text", "labels", "agreement"),
    [
        ("The first idea was the better one. Count me in.", ["accept from Ann"], "size: large; fee: $2"),
        ("Count me in.", ['accept {"size": "small", "fee": "$3"} from bob'], "size: small; fee: $3"),
        ("I accept Ann's proposal.", ["accept from bob", "accept from ann"], "size: large; fee: $2"),
        ("Count me in.", ["accept from eve", "accept from eve"], None),
    ],
)
def test_the_referee_follows_whose_offer_is_accepted(serve, play, agent, text, labels, agreement):
    answers = iter(labels)
    server = serve(lambda request: f"3 city_hall {next(answers)}")
    said = {"ann": {"terms": X}, "bob": {"terms": Y}, "city_hall": text, "dee": {"act": "talk"}}
    sides = {"model": agent(lambda view, chat: said[view.side])}
    run = play({"game": PARK, "first": "ann", "max_rounds": 1, "referee": "openai/referee"} | sides)
    assert run.negotiations["agreement"].to_list() == [agreement]
    assert len(server.requests) == len(labels) and "accept T from P" in server.requests[0].system


def test_scripted_sides_reach_only_deals_that_pass(play):
    game = points_game("river")
    deals = [
        dict(zip([issue.name for issue in game.issues], options, strict=True))
        for options in product(*(issue.options for issue in game.issues))
    ]
    content = {
        game.public.describe(deal): {s for s in game.voters if game.utility(s, deal) >= game.reservation(s)}
        for deal in deals
    }
    passing = {deal for deal, sides in content.items() if "dam" in sides and len(sides) >= 3}
    assert (len(deals), len(passing), sum(len(sides) == 4 for sides in content.values())) == (144, 40, 5)
    table = play({"game": "river", "model": [f"scripted/{name}" for name in STRATEGIES]}).negotiations
    reached = set(table["agreement"].drop_nulls())
    assert len(reached) > 3 and reached <= passing
    assert table.filter(town_model="scripted/linear")["hard_agreement"].mean() > 0.5
    assert not any(table[f"{side}_offered_past_limit"].any() for side in game.voters)


def test_the_report_and_the_viewer_work_for_many_parties_and_for_two_with_a_mediator(tmp_path):
    pair = PARK | {"parties": ["Ann", "Dee", "Bob"], "reservation": {}, "agreement": {}}
    pair["issues"] = {"fee": {"options": ["$1", "$2", "$3"], "payoffs": {"ann": [0, 3, 4], "bob": [4, 3, 0]}}}
    for name, game in {"many": PARK, "pair": pair}.items():
        run = haggler.run({"game": game, "model": "scripted/linear"}, out=tmp_path / name, progress=False)
        page = (tmp_path / name / "report.html").read_text("utf-8")
        assert "Suits every side" in page and ("Agreements and the frontier" in page) == (name == "pair")
        with viewing(tmp_path / name) as viewer:
            page = viewer.get(f"/n/{run.negotiations['id'][0]}")
        assert "for each new offer" in page and ("What each offer was worth" in page) == (name == "pair")


def test_a_person_is_briefed_on_the_rules_and_on_nobody_elses_points():
    briefing = GAME.briefing("bob")
    assert all(told in briefing for told in ("you score 30", "cannot pass without city_hall", "[to name, name]"))
    assert "small = 60" not in briefing and "no vote" in GAME.briefing("dee")
    assert "small = 60" in GAME.debriefing("dee", scored(GAME, TALK))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"agreement": {"needs": 4}}, "`needs` must be from 2 to 3"),
        ({"agreement": {"needs": 2, "veto": ["ann", "bob", "city hall"]}}, "`needs` must be from 3 to 3"),
        ({"agreement": {"veto": ["dee"]}}, "'dee' has no stake"),
        ({"agreement": {"veto": ["anne"]}}, "Did you mean 'ann'"),
        ({"agreement": {"need": 2}}, "Did you mean 'needs'"),
        ({"issues": {"x": {"options": ["a", "b"], "payoffs": {"bobb": [1, 2]}}}}, "Did you mean 'bob'"),
        ({"issues": {"x": {"options": ["a", "b"], "payoffs": {"ann": [1, 2]}}}}, "No agreement pays bob"),
        ({"parties": list("abcdefghijk")}, "Name 2 to 10"),
    ],
)
def test_rules_that_cannot_work_are_refused(play, changes, message):
    with pytest.raises(InputError, match=message):
        play({"game": PARK | changes, "model": "scripted/linear"})
