import numpy as np
import polars as pl
import pytest
from analysis.planted import price_run
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from haggler.analysis import estimate
from haggler.analysis.metrics import metric, metric_names
from haggler.errors import InputError


def one(frame, name="deal_rate"):
    return estimate(pl.DataFrame(frame), name).row(0, named=True)


def endings(deals, others, ending="reject"):
    return ["deal"] * deals + [ending] * others


@pytest.mark.parametrize(("deals", "n"), [(0, 1), (0, 30), (1, 30), (7, 20), (4, 4), (3, 700)])
def test_independent_negotiations_get_the_exact_binomial_interval(deals, n):
    figure, exact = one({"outcome": endings(deals, n - deals)}), stats.binomtest(deals, n).proportion_ci()
    assert (figure["value"], figure["low"], figure["high"]) == pytest.approx((deals / n, *exact))
    assert figure["n"] == n


def test_identical_repeats_of_a_product_add_nothing():
    frame = pl.DataFrame({"product": list("abcdefghij"), "outcome": endings(3, 7)})
    figure = one(pl.concat([frame] * 50))
    assert (figure["low"], figure["high"]) == pytest.approx(stats.binomtest(3, 10).proportion_ci())
    assert (figure["n"], figure["units"]) == (500, 10)


def test_a_rate_never_seen_is_bounded_by_the_number_of_products():
    figure = one({"product": [str(index % 20) for index in range(2000)], "outcome": ["reject"] * 2000})
    assert (figure["low"], figure["high"]) == pytest.approx((0, 1 - 0.025 ** (1 / 20)))


def test_with_many_products_a_rate_agrees_with_the_t_interval_of_their_means():
    frame = price_run(products=300, repeats=12, spread=1).negotiations
    means = frame.group_by("product").agg((pl.col("outcome") == "deal").mean())["outcome"]
    figure = one(frame)
    assert (figure["low"], figure["high"]) == pytest.approx(stats.ttest_1samp(means, 0).confidence_interval(), abs=2e-3)


def test_a_mean_gets_the_t_interval_of_its_products_means():
    figure = one({"product": list("aabbcc"), "outcome": ["deal"] * 6, "rounds": [7, 9, 9, 11, 11, 13]}, "rounds")
    assert (figure["low"], figure["high"]) == pytest.approx(stats.ttest_1samp([8, 10, 12], 0).confidence_interval())


def test_a_long_tail_lengthens_only_its_own_side():
    profits = [1, 2, 2, 3, 3, 4, 5, 40]
    figure = one({"outcome": ["deal"] * 8, "profit": profits}, "profit")
    plain = stats.ttest_1samp(profits, 0).confidence_interval()
    assert figure["low"] == pytest.approx(plain.low)
    assert figure["high"] > plain.high


@pytest.mark.parametrize("n", [1, 3])
def test_a_few_equal_values_give_a_mean_no_interval(n):
    figure = one({"outcome": ["deal"] * n, "rounds": [3] * n}, "rounds")
    assert (figure["value"], figure["low"], figure["high"]) == (3, None, None)


def test_conditions_weigh_the_same_however_many_negotiations_each_has():
    assert one({"condition": [0] * 8 + [1] * 2, "outcome": endings(8, 2)})["value"] == 0.5


def test_a_price_metric_is_over_deals_and_an_agreed_utility_over_conditions():
    design = {"condition": [0, 0, 0, 1, 1, 1], "outcome": endings(4, 2)}
    numbers = [0.1, 0.1, 0.1, 0.5, None, None]
    assert one(design | {"prr_buyer": numbers}, "prr_buyer")["value"] == 0.2
    assert one(design | {"tenant_agreed_utility": numbers}, "tenant_agreed_utility")["value"] == 0.3


def test_errors_and_unknown_endings_are_counted_beside_a_rate_and_bound_it():
    figure = one({"outcome": [*endings(2, 3), "error", "error", "unknown"], "rounds": [1] * 5 + [None, None, 9]})
    assert [figure[name] for name in ("value", "n", "errors", "unknown", "least", "most")] == [
        0.4,
        5,
        2,
        1,
        0.25,
        0.625,
    ]
    assert one({"outcome": ["deal", "unknown"], "rounds": [1, 9]}, "rounds")["value"] == 1


def test_a_condition_of_nothing_but_errors_widens_the_range():
    figure = one({"condition": [0, 0, 1, 1], "outcome": ["deal", "deal", "error", "error"]})
    assert (figure["value"], figure["least"], figure["most"]) == (1, 0.5, 1)


def test_ncs_is_given_both_ways():
    frame = {
        "outcome": ["deal", "reject"],
        "retail_price": [1000, 100],
        "concession_slope": [40, 10],
        "ncs": [0.04, 0.1],
    }
    values = estimate(pl.DataFrame(frame), ["ncs", "ncs_deals", "ncs_of_means"])["value"]
    assert values.to_list() == pytest.approx([0.07, 0.04, 50 / 1100])


def test_money_is_never_added_across_currencies():
    frame = pl.DataFrame({"outcome": ["deal"] * 3, "currency": ["USD", "USD", "JPY"], "profit": [10, 20, 3000]})
    assert one(frame, "profit")["value"] is None
    assert estimate(frame, "profit", ["currency"])["currency", "value"].rows() == [("JPY", 3000), ("USD", 15)]


def test_a_mean_in_money_gets_no_interval_where_a_few_dear_products_decide_it():
    prices = [10.0, 20.0, 30.0, 10.0, 20.0, 3000.0]
    frame = pl.DataFrame({"outcome": ["deal"] * 6, "shop": list("aaabbb"), "retail_price": prices, "profit": prices})
    alike, spread = estimate(frame, "profit", ["shop"]).to_dicts()
    assert alike["low"] < 20 < alike["high"]
    assert (spread["value"], spread["low"], spread["high"]) == (1010, None, None)


def test_a_users_own_column_can_group_whatever_its_name_and_type():
    columns = {"value": [True, None, True], "a.b c": [1.5, 2.5, 1.5], "when": [-(2**62), 2**40, -(2**62)]}
    figures = estimate(pl.DataFrame(columns | {"outcome": endings(1, 2)}), "deal_rate", list(columns))
    assert figures["value_", "value", "n"].rows() == [(True, 0.5, 2), (None, 0, 1)]


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'deal_rate'"):
        metric("deal-rate")
    with pytest.raises(InputError, match="Did you mean 'product'"):
        estimate(price_run().negotiations, "deal_rate", ["products"])


def test_every_metric_on_offer_can_be_estimated_even_with_no_data():
    names = metric_names("price", ["buyer", "seller"]) + metric_names("issues", ["first_party", "b"])
    assert estimate(pl.DataFrame({"outcome": ["error"]}), names)["n"].sum() == 0
    assert estimate(pl.DataFrame(schema={"outcome": pl.String}), names).is_empty()


ROWS = st.lists(
    st.tuples(st.sampled_from(["a", "b", "c", None]), st.integers(0, 2), st.sampled_from(["deal", "reject", "error"])),
    min_size=1,
)


@given(ROWS)
@settings(derandomize=True, max_examples=60, deadline=None)
def test_a_rate_is_the_mean_of_its_cells_within_its_interval_in_any_order(rows):
    schema = {"product": pl.String, "condition": pl.Int64, "outcome": pl.String}
    frame = pl.DataFrame(rows, schema, orient="row")
    figure, cells = one(frame), {}
    for _, condition, outcome in rows:
        if outcome != "error":
            cells.setdefault(condition, []).append(outcome == "deal")
    if cells:
        assert figure["value"] == pytest.approx(np.mean([np.mean(cell) for cell in cells.values()]))
        assert 0 <= figure["low"] <= figure["value"] <= figure["high"] <= 1
    assert one(frame.reverse()) == pytest.approx(figure)
