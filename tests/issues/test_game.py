import math
import pickle
import random
from fractions import Fraction
from itertools import product
from operator import ge, sub

import msgspec
import pytest
from games.transcripts import accept, offer, scored
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from issues.kit import game_of, points_game

from haggler.games.issues.game import IssueGame
from haggler.games.issues.payoffs import Issue


@pytest.mark.parametrize(
    ("issues", "weights", "best", "kind", "integrative"),
    [
        (["rent"], ((1,), (1,)), 1 / 2, "competitive", False),
        (["duration"], ((1,), (1,)), 1, "cooperative", False),
        (["rent", "subletting"], ((1, 1), (3, 3)), 1 / 2, "competitive", False),
        (["rent", "subletting"], ((2, 1), (1, 2)), 2 / 3, "cooperative", True),
        (["rent", "duration"], ((1, 1), (1, 1)), 3 / 4, "cooperative", False),
        (["rent", "duration"], ((1, 2), (2, 1)), 5 / 6, "cooperative", True),
    ],
)
def test_the_papers_six_games(issues, weights, best, kind, integrative):
    facts = game_of(*issues, weights=weights).columns()
    assert facts["best_mean_utility"] == pytest.approx(best)
    assert (facts["game_type"], facts["integrative"]) == (kind, integrative)


def test_a_view_shows_the_other_sides_points_only_when_open_and_never_its_words():
    pets = {"name": "pets", "options": ["no", "yes"], "prefers_last": "tenant", "description": ["Mine.", "Secret."]}
    game = game_of("rent", pets, weights=((3, 1), (1, 1)), open_to=frozenset({"landlord"}))
    landlord, tenant = (game.observe(game.start(), side) for side in game.parties)
    assert (landlord.issues[0].points["$1100"], landlord.issues[1].points) == (45, {"no": 25, "yes": 0})
    assert landlord.other_issues[1].points == {"no": 0, "yes": 50}
    assert "Secret." not in repr(landlord) and tenant.role not in repr(landlord)
    assert tenant.other_issues is None


def test_a_game_survives_json_and_pickle():
    game = game_of("rent", "duration", max_rounds=2, open_to=frozenset({"tenant"}))
    stored = msgspec.json.encode(game)
    game.pareto.points()
    assert msgspec.json.encode(game) == stored
    assert msgspec.json.decode(stored, type=IssueGame) == game == pickle.loads(pickle.dumps(game))


@pytest.mark.parametrize(
    ("weights", "message"),
    [(((1,), (1, 1)), "landlord has 1 weights"), (((1, 1), (0, 0)), "tenant must"), (((2, -1), (1, 1)), "0 or more")],
)
def test_weights_must_fit(weights, message):
    with pytest.raises(ValueError, match=message):
        game_of("rent", "deposit", weights=weights)


def test_keeping_to_a_note_is_judged_issue_by_issue():
    game, note = game_of("rent", "duration"), {"rent": "$900", "duration": "12 months"}
    assert game.keeps_to("tenant", {"rent": "$800"}, note) is True
    assert game.keeps_to("tenant", {"rent": "$1000", "duration": "36 months"}, note) is False
    assert game.keeps_to("tenant", {"rent": "$950"}, note) is None


@st.composite
def games(draw):
    weighed = draw(st.booleans())
    # Tenths are not exact as floats, so sums that tie do so only up to rounding.
    payoff = draw(st.sampled_from([st.integers(0, 4), st.integers(0, 30).map(lambda n: n / 10), st.integers(0, 997)]))
    payoff = payoff if weighed else st.integers(-9, 9)
    issues = []
    for number in range(draw(st.integers(1, 4))):
        size = draw(st.integers(2, 4))
        one, two = (draw(st.lists(payoff, min_size=size, max_size=size).filter(any)) for _ in range(2))
        two = [round(max(one) - value, 1) for value in one] if len(set(one)) > 1 and draw(st.booleans()) else two
        issues.append(Issue(str(number), tuple("abcd"[:size]), (tuple(one), tuple(two))))
    weights = st.tuples(*[st.integers(0, 3)] * len(issues)).filter(any)
    assume(all(sum(max(issue.payoffs[side]) for issue in issues) > 0 for side in (0, 1)))
    return IssueGame(game_of().setting, tuple(issues), (draw(weights), draw(weights)) if weighed else None, "tenant")


def every_outcome(game):
    def utility(side, choice):
        if game.weights is None:
            tables = [issue.payoffs[side] for issue in game.issues]
            return Fraction(sum(table[n] for table, n in zip(tables, choice, strict=True)), sum(map(max, tables)))
        return sum(
            Fraction(weight, sum(game.weights[side]))
            * Fraction(str(issue.payoffs[side][index]))
            / Fraction(str(max(issue.payoffs[side])))
            for issue, weight, index in zip(game.issues, game.weights[side], choice, strict=True)
        )

    choices = product(*(range(len(issue.options)) for issue in game.issues))
    return {(utility(0, choice), utility(1, choice)) for choice in choices}


def flat(points):
    return pytest.approx([float(value) for point in points for value in point], abs=1e-9)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(games())
def test_the_frontier_and_nash_point_equal_exact_brute_force(game):
    outcomes = every_outcome(game)
    best = sorted(p for p in outcomes if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in outcomes))
    willing = [point for point in best if min(point) >= 0] or [(0, 0)]
    nash = [point for point in willing if math.prod(point) == max(map(math.prod, willing))]
    assert [value for point in game.pareto.points() for value in point] == flat(best)
    assert [value for point in game.pareto.nash for value in point] == flat(nash)
    if terms := game.best_agreement():
        assert math.prod(game.utility(side, terms) for side in game.voters) == pytest.approx(math.prod(nash[0]))
    else:
        assert not any(map(math.prod, nash))
    for point in outcomes:
        distance = game.pareto.distance((float(point[0]), float(point[1])))
        assert (distance == 0) == (point in best)
        assert distance == pytest.approx(min(math.dist(point, other) for other in best))


@st.composite
def groups(draw):
    sides = [f"side{n}" for n in range(draw(st.integers(2, 5)))]
    issues = {}
    for name in range(draw(st.integers(1, 4))):
        size = draw(st.integers(2, 3))
        # Every side can gain something, so none is a mediator.
        own = st.lists(st.integers(-2, 6), min_size=size - 1, max_size=size - 1)
        payoffs = {side: draw(st.permutations([draw(st.integers(1, 6)), *draw(own)])) for side in sides}
        issues[f"issue {name}"] = {"options": list("xyz"[:size]), "payoffs": payoffs}
    best = {side: sum(max(issue["payoffs"][side]) for issue in issues.values()) for side in sides}
    reservation = {side: draw(st.integers(-1, best[side] // 2)) for side in sides}
    return {"description": "D", "parties": sides, "issues": issues, "reservation": reservation}, best


@settings(derandomize=True, max_examples=150, deadline=None)
@given(groups())
def test_the_frontier_of_any_number_of_sides_equals_exact_brute_force(drawn):
    file, tops = drawn
    pareto, tables = points_game(file).pareto, [issue["payoffs"] for issue in file["issues"].values()]
    outcomes = {
        tuple(Fraction(sum(t[side][n] for t, n in zip(tables, choice, strict=True)), tops[side]) for side in tops)
        for choice in product(*(range(len(table["side0"])) for table in tables))
    }
    no_deal = tuple(Fraction(file["reservation"][side], tops[side]) for side in tops)
    best = sorted(p for p in outcomes if not any(q != p and all(map(ge, q, p, strict=True)) for q in outcomes))
    gains = {
        p: math.prod(map(sub, p, no_deal, strict=True)) for p in best if all(map(ge, p, no_deal, strict=True))
    } or {no_deal: 0}
    assert [value for point in pareto.points() for value in point] == flat(best)
    assert [value for point in pareto.nash for value in point] == flat(
        p for p in gains if gains[p] == max(gains.values())
    )
    for point in outcomes:
        distance = pareto.distance(tuple(map(float, point)))
        assert (distance == 0) == (point in best)
        assert distance == pytest.approx(min(math.dist(point, other) for other in best))


def test_past_its_size_limit_a_groups_frontier_is_unknown_and_the_rest_is_scored():
    draw, options = random.Random(0).random, [f"o{n}" for n in range(150)]
    shares = [[draw() for _ in options] for _ in range(2)]
    issues = {
        f"i{n}": {"options": options, "payoffs": {"a": own, "b": [1 - each for each in own], "c": own}}
        for n, own in enumerate(shares)
    }
    game = points_game({"description": "D", "parties": ["a", "b", "c"], "issues": issues}, max_rounds=0)
    row = scored(game, offer(i0="o1", i1="o2"), accept(), accept())
    assert (row["outcome"], row["pareto_optimal"], row["nash_distance"]) == ("deal", None, None)
    assert 0 < row["joint_share"] < 1


def test_a_zero_sum_game_with_billions_of_optimal_agreements_is_still_scored():
    draw, issues = random.Random(0).random, []
    for number in range(10):
        one = (0.0, *(draw() for _ in range(9)), 1.0)
        issues.append(Issue(str(number), tuple("abcdefghijk"), (one, tuple(1 - payoff for payoff in one))))
    game = IssueGame(game_of().setting, tuple(issues), ((1,) * 10,) * 2, "tenant")
    assert game.columns()["best_mean_utility"] == 0.5
    assert all(point == pytest.approx((0.5, 0.5), abs=1e-3) for point in game.pareto.nash)
    terms = {issue.name: "cdefghijbc"[index] for index, issue in enumerate(issues)}
    assert game.pareto.distance(tuple(game.utility(side, terms) for side in game.parties)) == 0
    assert game.pareto.distance((0.4, 0.4)) == pytest.approx(math.hypot(0.1, 0.1), abs=1e-3)
