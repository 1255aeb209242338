"""How moves end the price game, when it is played and when it is a transcript made elsewhere."""

import math

import pytest
from games.transcripts import LEAVE, TALK, UNREAD, Said, accept, desk, negotiation, note, offer
from hypothesis import given, settings
from hypothesis import strategies as st

from haggler.core.events import Event
from haggler.core.game import OPEN, UNKNOWN, Ending
from haggler.games.price.game import PriceGame
from haggler.games.price.product import Product


def deal(by, price, turn):
    return Ending("deal", by, {"price": price}, turn)


@pytest.mark.parametrize(
    ("moves", "ending"),
    [
        ([TALK, offer(900), accept()], deal("buyer", 900, 2)),
        ([TALK, TALK, accept()], deal("buyer", 1000, 2)),
        ([offer(800), accept(), TALK], deal("buyer", 800, 2)),
        ([offer(800), accept(), offer(800)], deal("buyer", 800, 2)),
        ([offer(800), accept(), LEAVE], Ending("reject", "buyer", None, 2)),
        ([offer(800), accept(), offer(750), TALK, TALK], OPEN),
        ([offer(800), accept(), UNREAD, TALK, TALK], UNKNOWN),
        ([TALK, LEAVE], Ending("reject", "seller", None, 1)),
        ([TALK, UNREAD, LEAVE], Ending("reject", "buyer", None, 2)),
        ([TALK, UNREAD, accept()], UNKNOWN),
        ([TALK, UNREAD, accept(850)], deal("buyer", 850, 2)),
        ([TALK, UNREAD, offer(800), offer(900), offer(850)], OPEN),
        ([TALK, offer(900), offer(800), offer(880), UNREAD], UNKNOWN),
        ([LEAVE, offer(900), accept()], deal("buyer", 900, 2)),
        ([accept(), TALK, TALK, TALK, TALK], OPEN),
    ],
)
def test_a_played_game_ends_with_the_last_of_these_moves(moves, ending):
    played = negotiation(desk(max_rounds=2), *moves, offer(1), accept())
    assert (played.ending, len(played.messages)) == (ending, len(moves))


@pytest.mark.parametrize(
    ("moves", "ending"),
    [
        ([offer(800), accept()], deal("seller", 800, 1)),
        ([offer(800), accept(), TALK, TALK], deal("seller", 800, 1)),
        ([offer(800), accept(), accept(800), offer(800)], deal("seller", 800, 1)),
        ([offer(800), accept(), offer(750)], OPEN),
        ([offer(800), accept(), offer(750), accept()], deal("seller", 750, 3)),
        ([offer(800), accept(), LEAVE], Ending("reject", "buyer", None, 2)),
        ([offer(800), accept(), UNREAD], UNKNOWN),
        ([offer(800), accept(), UNREAD, TALK], UNKNOWN),
        ([offer(800), UNREAD, LEAVE], Ending("reject", "buyer", None, 2)),  # As it would be after a deal.
        ([offer(800), LEAVE, offer(850), accept()], deal("seller", 850, 3)),
        ([accept()], deal("buyer", 1000, 0)),
        ([TALK, accept()], UNKNOWN),
        ([offer(0), accept()], deal("seller", 0, 1)),
        ([Said(offer(900), by="seller"), Said(accept(), by="buyer")], deal("buyer", 900, 1)),
        # Accepting more than was offered is a counter-offer, and accepting less is a deal at that price.
        ([TALK, offer(900), accept(899.99)], OPEN),
        ([offer(800), accept(800.01)], OPEN),
        ([TALK, offer(900), accept(899.996)], deal("buyer", 899.996, 2)),
        ([TALK, offer(900), accept(950)], deal("buyer", 950, 2)),
        ([offer(800), accept(750)], deal("seller", 750, 1)),
    ],
)
def test_free_talk_is_read_to_its_end(moves, ending):
    played = negotiation(desk(), *moves)
    assert (played.ending, len(played.messages)) == (ending, len(moves))


def test_a_note_is_no_move():
    played = negotiation(desk(max_rounds=1), [note(LEAVE), TALK], offer(900), [note(accept()), offer(800)])
    assert (played.ending, [message.round for message in played.messages]) == (OPEN, [0, 1, 1])


def test_each_side_sees_its_own_limit_and_not_the_others():
    game = PriceGame(Product("Desk", 1000, 700), budget_level="mid")
    buyer, seller = (game.observe(game.start(), side) for side in ("buyer", "seller"))
    assert (buyer.other, buyer.limit, buyer.budget, buyer.cost) == ("seller", 850, 850, None)
    assert (seller.other, seller.limit, seller.budget, seller.cost) == ("buyer", 700, None, 700)
    assert "850" not in repr(game.public) and "700" not in repr(game.public)


@pytest.mark.parametrize(
    ("game", "utilities"),
    [
        (desk(budget=900), (0.25, 0.75)),
        (desk(budget=1200), (0.5, 0.5)),
        (desk(budget=700), (-0.15, 0.15)),  # With no surplus, gains are shares of the list price.
        (desk(budget=None), (math.nan, 0.15)),
        (desk(retail=None), (math.nan, math.nan)),
    ],
)
def test_what_a_price_of_850_is_worth(game, utilities):
    assert [game.utility(side, {"price": 850}) for side in game.parties] == pytest.approx(utilities, nan_ok=True)


PRICES = [0, 800, 900, 1000]
READ = [TALK, LEAVE, accept(), *map(offer, PRICES), *map(accept, PRICES)]
games = st.sampled_from([desk(max_rounds=rounds) for rounds in (0, 0, 1, 2, 4)])
transcripts = st.lists(st.sampled_from([*READ, TALK, TALK, UNREAD, UNREAD, UNREAD]), min_size=1, max_size=10)


def states(game, moves):
    state = game.start()
    for turn, move in enumerate(moves):
        if side := game.to_move(state):
            before, state = state, game.apply(state, Event(turn, side, "message", "Words.", move=move))
            yield before, side, move, state


@settings(derandomize=True, max_examples=400, deadline=None)
@given(games, transcripts)
def test_whatever_is_said_the_rules_hold(game, moves):
    for before, side, move, after in states(game, moves):
        ending, so_far = after.ending, moves[: after.turn]
        assert (after.turn, side) == (before.turn + 1, ("buyer", "seller")[before.turn % 2])
        assert {**after.positions, side: None} == {**before.positions, side: None}
        assert (ending.terms is not None) == (ending.outcome == "deal")
        if ending.outcome == "deal":
            assert any(each and each.act == "accept" for each in so_far)
            assert ending.terms["price"] in {1000, *(each.price for each in so_far if each)}
        if ending.outcome == "reject":
            assert moves[ending.turn] == LEAVE and ending.by == game.parties[ending.turn % 2]
        if ending.outcome == "unknown":
            assert UNREAD in so_far or accept() in so_far
        if not game.max_rounds:
            assert not after.over and (move is not UNREAD or ending == UNKNOWN)
        elif not before.turn:
            assert (ending, after.over) == (OPEN, False)
        else:
            at_limit = side == "buyer" and before.round == game.max_rounds
            assert after.over or not (at_limit or move == LEAVE)
            assert move is not UNREAD or (ending, after.over) == (UNKNOWN, at_limit)
            if ending.outcome == "deal":
                assert after.over == (side == "buyer") and (ending.by == "buyer" or not after.over)
            if ending.outcome == "deadlock":
                assert after.over == at_limit


@settings(derandomize=True, max_examples=400, deadline=None)
@given(transcripts, st.data())
def test_a_price_is_never_taken_from_before_an_unread_message(moves, data):
    """A deal that is reported beside an unread message has the same price when that message is read as an offer."""
    hidden = data.draw(st.integers(0, len(moves) - 1))
    unread, read = ([*moves[:hidden], move, *moves[hidden + 1 :]] for move in (UNREAD, offer(555)))
    ending = negotiation(desk(), *unread).ending
    if ending.outcome == "deal" and (truth := negotiation(desk(), *read).ending).outcome == "deal":
        assert ending.terms == truth.terms
