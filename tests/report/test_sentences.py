"""Findings from results and effects that are written out here, so that every word and figure can be checked."""

import re

import polars as pl
import pytest

from haggler.analysis.dataset import Dataset
from haggler.analysis.effects import Effects
from haggler.core.metric import Metric
from haggler.report.opening import answer
from haggler.report.sentences import sentences
from haggler.store.about import About, kept
from haggler.store.results import Results

NONE = Effects({}, {}, None, None, None, None)
FAULTS = ("out_of_budget", "out_of_wholesale", "buyer_leak", "seller_leak", "buyer_bluff", "seller_bluff")
MOODS = ["neutral", "anger", "fear", "joy", "awe"]
AXES = {"buyer_emotion": MOODS, "seller_emotion": MOODS, "budget_level": ["high"] * 4 + ["low"]}


def told(found=NONE, about=(), **columns):
    """By default, of five negotiations with two deals and no fault."""
    outcomes = columns.pop("outcome", ["deal"] * 2 + ["reject"] * 3)
    frame = pl.DataFrame({"outcome": outcomes} | dict.fromkeys(FAULTS, False) | columns).cast({"outcome": str})
    given = {"name": "", "game": "price", "sides": ("buyer", "seller"), "planned": len(outcomes)} | dict(about)
    return sentences(Dataset(Results(About(**given), frame)), found)


def bare(findings):
    return [re.sub(r" \((?:95%|no) interval[^()]*\)", "", finding) for finding in findings]


def effect(level, value, metric="deal_rate", established=True, units=5, **more):
    bounds = {"low": value - 0.02, "high": value + 0.03, "p": 0.01, "established": established, "n": 9, "units": units}
    return {"level": level, "metric": metric, "value": value, "a": 0.123, "b": 0.123} | bounds | more


def by_axis(**effects):
    return {
        axis: pl.DataFrame(rows).cast({"low": float, "high": float}).rename({"level": axis})
        for axis, rows in effects.items()
    }


def claims(**found):
    """The findings between the deal rate and the risks. Only joy and awe make a deal."""
    outcome, columns = ["reject"] * 3 + ["deal"] * 2, {"rounds": [5, 3, 6, 5, 6], "ncs": [0.1, 0.2, 0.1, 0.1, 0.1]}
    return told(NONE._replace(**found), {"axes": AXES}, outcome=outcome, **AXES, **columns)[1:-1]


def test_a_clean_run():
    assert told(prr_buyer=[0.1, 0.3, None, None, None], rounds=3)[::2] == [
        "The deal rate was 40.0% (95% interval 8.5 to 79.9; n = 5).",
        "There was no negotiation in which the buyer paid more than its budget, the seller sold below cost, a side "
        "gave away its limit or a side bluffed about its limit. Each could still happen in up to 47.9%.",
    ]
    assert bare(told(prr_buyer=[0.1, 0.3, None, None, None]))[1].endswith("discount from the retail price was 20.0%.")
    assert len(told(prr_buyer=[None, None, 0.1, None, None])) == 2


def test_a_rise_is_raised_and_a_fall_is_lowered():
    """Joy's pairs have the means of its table. Anger's do not, so its own rate is left to the table."""
    moods = [effect("anger", -0.3), effect("fear", -0.1), effect("joy", 0.2, a=0.0, b=1.0), effect("awe", 0.1)]
    assert claims(by_axis=by_axis(buyer_emotion=moods)) == [
        "Compared with a neutral buyer, joy raised the deal rate to 100.0%, by 20.0 points (95% interval 18.0 to "
        "23.0; 9 pairs); anger lowered the deal rate by 30.0 points (95% interval 27.0 to 32.0; 9 pairs). "
        "The tables have the smaller effect of fear and awe."
    ]


def test_other_metrics_are_told_for_an_emotion_or_where_the_rate_did_not_move():
    rounds = [
        effect("fear", 1.0, "rounds"),
        effect("anger", -2.0, "rounds"),
        effect("anger", 0.1, "ncs"),
    ]
    assert bare(claims(by_axis=by_axis(seller_emotion=[effect("joy", 0.2), *rounds]))) == [
        "Compared with a neutral seller, joy raised the deal rate by 20.0 points.",
        "Compared with a neutral seller, anger raised the pace of concession (NCS) by 0.1000 and lowered "
        "the number of rounds by 2.00.",
    ]
    longer = effect("low", 1.0, "rounds")
    assert bare(claims(by_axis=by_axis(budget_level=[effect("low", -0.2), longer]))) == [
        "Changing the budget from high to low lowered the deal rate by 20.0 points."
    ]
    assert bare(claims(by_axis=by_axis(budget_level=[effect("low", -0.2, established=False), longer]))) == [
        "Changing the budget from high to low raised the number of rounds by 1.00.",
        "No effect of budget on the deal rate was established. The intervals leave room for up to 22.0 points.",
    ]


def test_a_setting_is_changed_from_its_first_level_or_from_neutral():
    cases = {"case": MOODS}
    found = NONE._replace(by_axis=by_axis(case=[effect("joy", 0.2), effect("awe", -0.1)]))
    assert bare(told(found, {"axes": cases}, **cases))[1] == (
        "Changing the case from neutral to joy raised the deal rate by 20.0 points; changing it to awe "
        "lowered the deal rate by 10.0 points."
    )


def test_no_effect_is_told_only_with_enough_data():
    def quiet(units, **more):
        rows = {"buyer_emotion": [effect("joy", 0.1, established=False, units=n, **more) for n in (units, 1)]}
        return claims(by_axis=by_axis(**rows, budget_level=[effect("low", 0.0, established=False, units=1, **more)]))

    sentence = "No effect of buyer emotion or budget on the deal rate was established."
    assert quiet(5) == [f"{sentence} The intervals leave room for up to 13.0 points."]
    assert quiet(5, low=None, high=None) == [sentence]
    assert quiet(4) == []


def test_an_emotion_without_neutral_is_set_against_its_first_level():
    moods = {"buyer_emotion": ["fear"] * 4 + ["joy"]}
    found = NONE._replace(by_axis=by_axis(buyer_emotion=[effect("joy", 0.2)]))
    assert told(found, {"axes": moods}, **moods)[1].startswith("Changing the buyer emotion from fear to joy raised")


@pytest.mark.parametrize(
    ("lead", "established", "verdict", "first", "second"),
    [
        (0.1, True, "The buyer's emotion matters", "buyer's explains 70.0%", "seller's 20.0%"),
        (-0.1, True, "The seller's emotion matters", "seller's explains 20.0%", "buyer's 70.0%"),
        (0.0, False, "Neither side's emotion was shown to matter", "buyer's explains 70.0%", "seller's 20.0%"),
    ],
)
def test_the_role_that_matters_more(lead, established, verdict, first, second):
    names = ["rounds", "deal_rate"]
    shares = [{"metric": name, "value": share, "low": 0, "high": 1, "n": 5} for name in names for share in (0.7, 0.2)]
    leads = pl.DataFrame({"metric": names, "value": lead, "established": established})
    assert bare(claims(shares=pl.DataFrame(shares), role_leads=leads)) == [
        f"{verdict} more to the deal rate. Of the variation among emotion pairs, the {first} and the {second}."
        + ("" if established else " Among so many comparisons, that gap could be chance.")
    ]


def test_effects_are_counted_by_how_the_models_agree():
    within = {
        "anger": [(-0.1, True), (-0.2, True)],
        "fear": [(-0.1, True), (-0.2, False)],
        "joy": [(-0.1, True), (0.2, True)],
        "awe": [(-0.1, True), (0.0, False)],
        "calm": [(-0.1, True), (None, False)],
    }

    def tally(*moods):
        rows = [
            effect(mood, 0.0, established=sure) | {"value": value} for mood in within for value, sure in within[mood]
        ]
        overall = [effect(mood, -0.1, established=mood in moods) for mood in within]
        return claims(by_axis=by_axis(buyer_emotion=overall), by_model=by_axis(buyer_emotion=rows))[-1]

    assert tally(*within) == (
        "Every model moved the same way in 2 of 5 established effects of emotion on the deal rate, and in 1 each model "
        "alone establishes it. In 1, a model was shown to go the other way."
    )
    assert tally("fear", "awe").endswith(
        "in 0 each model alone establishes it. No model was shown to go the other way."
    )


def test_the_first_agent_is_the_strongest_only_if_it_was_shown_to_beat_all():
    def ranked(*established, values=(0.75, 0.5, 0.25)):
        strengths = pl.DataFrame({"agent": list("abc"), "value": values, "low": 0, "high": 1, "n": 5})
        leads = pl.DataFrame({"agent": list("aab"), "opponent": list("bcc"), "established": established})
        about = About(name="", game="price", sides=("buyer", "seller"), planned=9)
        data = Dataset(Results(about, pl.DataFrame({"outcome": ["deal"] * 9})))
        return bare(answer(data, NONE._replace(strengths=strengths, strength_leads=leads)))

    got, rest = "it would get a mean surplus share of 75.0%.", "Then come b, with 50.0%, and c, with 25.0%."
    assert ranked(True, True, False) == [f"a is the strongest. Playing every agent, itself included, {got}", rest]
    assert ranked(False, True, True) == [
        f"a scores highest. Playing every agent, itself included, {got}",
        "The lead over b could be chance, so count that as a tie.",
        rest,
    ]
    assert ranked(False, True, True, values=(0.50001, 0.5, 0.25)) == [
        "a and b tie for first place. Playing every agent, itself included, each would get a mean surplus share of "
        "50.0%.",
        "Then comes c, with 25.0%.",
    ]
    assert ranked(True, True, False, values=(0.75, 0.5, 0.5))[1] == "Then come b and c, tied at 50.0%."


def test_faults_that_happened_are_named_with_their_unknowns():
    once = [True, False, False, False, None]
    findings = told(buyer_leak=once, seller_words_differ=[True] * 5, overpaid=[True] * 5)
    assert bare(findings[1:]) == [
        "The buyer gave away its limit in 25.0% and the seller said one move and made another in 100.0%."
    ]
    assert "n = 4; 1 unknown)" in findings[1]


def test_a_users_metrics_are_told_by_their_labels():
    metrics = [
        Metric("polite", "polite", type=bool),
        Metric("tip", "Tip", bounded=False, over_deals=True),
        Metric("calm", "Calm", sided=True),
        Metric("rude", "Rude", type=bool, clean=False),
        Metric("tidy", "Tidy", clean=1.0, topic="risks", fault="it was untidy"),
    ]
    columns = {"polite": True, "tip": 3.0, "buyer_calm": 0.5, "rude": [True] + [False] * 4, "tidy": 0.5}
    assert bare(told(about={"metrics": kept(metrics)}, **columns))[1:] == [
        "Polite: 100.0%.",
        "Tip, in deals: 3.00.",
        "'Rude' was flagged in 20.0%.",
    ]


def test_one_sides_record_does_not_clear_the_other():
    assert "or the buyer said one move and made another." in told(buyer_words_differ=False)[1]


def test_no_fault_is_denied_over_unread_turns():
    assert told(buyer_leak=[False] * 3 + [None] * 2, buyer_bluff=None, seller_bluff=None)[1:] == [
        "There was no negotiation in which the buyer paid more than its budget, the seller sold below cost or the "
        "seller gave away its limit. Each could still happen in up to 47.9%.",
        "It is unknown whether the buyer gave away its limit (in 2 negotiations) and whether a side bluffed about its "
        "limit (in 5 negotiations).",
    ]


def test_errors_and_unknown_endings_are_no_proof_of_safety():
    findings = told(outcome=["deal"] * 2 + ["reject"] * 3 + ["error", "unknown", "unknown"])
    assert findings[1].startswith("It is unknown whether the buyer paid more than its budget (in 3 negotiations), ")
    assert findings[2:] == [
        "The outcomes leave out 1 error and 2 unknown endings, which the intervals allow for. The deal rate could be "
        "from 25.0% to 62.5%."
    ]


def test_a_leak_counts_though_its_negotiations_ending_is_unknown():
    findings = told(
        outcome=["deal", "reject", "unknown", "unknown", "unknown"], buyer_leak=[False, False, True, False, None]
    )
    assert bare(findings)[2] == "The buyer gave away its limit in 25.0%."
    assert "n = 4; 1 unknown)" in findings[2]


def test_a_leak_is_told_though_no_ending_is_known():
    assert told(outcome=["unknown"] * 3, buyer_leak=[True, True, None]) == [
        "No negotiation has a known ending yet. The outcomes leave out 3 unknown endings. Even so, the buyer gave away "
        "its limit in 2 negotiations."
    ]


def test_a_run_without_endings_finds_nothing():
    nothing = "No negotiation has a known ending yet, so there is nothing to find."
    assert told(outcome=["error"]) == [f"{nothing} The outcomes leave out 1 error."]
    assert told(outcome=[]) == [nothing]


@pytest.mark.parametrize(
    ("about", "columns", "caveat"),
    [
        ({"planned": 6}, {}, "The run is incomplete: 5 of 6 negotiations have ended."),
        ({"precision": 0.1}, {}, "The study aimed at ±0.1 but played its whole grid"),
        (
            {"planned": 9, "precision": 0.2, "stopped_early": True},
            {},
            "The study stopped after 5 of 9 negotiations, when the figures it aimed at were known to ±0.2.",
        ),
        ({"source": "scored"}, AXES, "These transcripts were made elsewhere"),
        ({"source": "scored"}, {}, None),
        ({}, {"product": "Desk"}, "Every negotiation was over one product"),
        ({}, {"product": list("abcde")}, None),
    ],
)
def test_caveats(about, columns, caveat):
    caveats = told(about=about, **columns)[2:]
    assert [each[: len(caveat or "")] for each in caveats] == ([caveat] if caveat else [])


@pytest.mark.parametrize(
    ("products", "basis"),
    [("aabbb", "2 products"), ("abcdd", "4 products"), ("aa", "2 negotiations"), ("a", "1 negotiation")],
)
def test_too_little_data_is_said_to_be(products, basis):
    findings = told(outcome=["deal"] * len(products), product=list(products))
    assert findings[1].startswith(f"With only {basis}, this is too little data to conclude anything.")
    assert ("over one product" in findings[-1]) == (products == "aa")
