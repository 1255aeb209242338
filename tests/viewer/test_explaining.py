"""A negotiation's page explains its result, and search finds what is on it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from browser import browser, page  # noqa: F401
from viewer.viewing import no_report, viewing

import haggler

# ruff: noqa: F811


@pytest.fixture(scope="module")
def moods(story):
    with viewing(story("emotions").folder) as viewer:
        yield viewer


def scored(file, **options):
    with no_report(), ThreadPoolExecutor() as pool:
        return pool.submit(haggler.score, file, file.with_name("run"), progress=False, **options).result().folder


def first(page, viewer, query):
    page.goto(f"{viewer.url}/list?{query}")
    page.locator(".rows a").first.click()
    return " ".join(page.inner_text("#why").split())


def test_a_deal_shows_the_words_that_made_it_and_not_the_small_talk(page, moods):
    why = first(page, moods, "outcome=deal&is.product=Oak desk 0&is.budget_level=high")
    assert why.startswith("The buyer accepted $900 in round 1, which the seller had offered in round 1.")
    assert page.locator(".dialogue mark.deciding").all_text_contents() == ["My price is $900.", "I accept $900."]
    assert page.locator(".dialogue mark").count() == 2


@pytest.mark.parametrize(
    ("query", "why"),
    [
        ("outcome=reject", "The buyer walked away in round 1. The last offer was $"),
        ("outcome=deadlock", "After 2 rounds, the most allowed, no deal stood and nobody had left. The last offers"),
        ("outcome=unknown", "The ending is unknown: the referee could not read the message of the buyer in round 2"),
    ],
)
def test_no_deal_says_why(page, moods, query, why):
    assert first(page, moods, query).startswith(why)


def test_a_deal_is_credited_to_the_acceptance_that_made_it(page, tmp_path):
    """The buyer's "acceptance" of less than was asked is only an offer."""
    (tmp_path / "read.py").write_text(
        "def read(view, chat):\n    return [dict(zip(('act', 'price'), each['text'].split())) for each in chat]\n"
    )
    said = zip(["seller", "buyer"] * 2, ["offer 340", "accept 300", "accept 300", "accept 300"], strict=True)
    (tmp_path / "one.json").write_text(json.dumps({"messages": [{"role": role, "text": text} for role, text in said]}))
    with viewing(scored(tmp_path / "one.json", referee=f"python/{tmp_path}/read.py:read")) as viewer:
        why = first(page, viewer, "")
    assert why.startswith("The seller accepted $300 in round 2, which the buyer had offered in round 1.")


def test_an_open_end_is_not_blamed_on_reading(page, story):
    with viewing(story("logs").folder) as viewer:
        assert first(page, viewer, "q=open").startswith("The ending is unknown: talk stops after what the seller said")


def test_a_deal_in_the_notes_alone_is_called_that(page, tmp_path):
    """The landlord's second offer is below its note. Each side's last note takes $1100, which the tenant never says."""
    turns = [("tenant", 700, 700), ("landlord", 1400, 1400), ("tenant", 900, 900), ("landlord", 1300, 1200)]
    turns += [("tenant", 1100, 1000), ("landlord", 1100, 1100)]
    messages = [
        {"role": side, "note": json.dumps({"rent": f"${note}"}), "text": f"Good day. I propose a rent of ${offer}."}
        for side, note, offer in turns
    ]
    (tmp_path / "rent.jsonl").write_text(json.dumps({"id": "one", "issues": ["rent"], "messages": messages}))
    with viewing(scored(tmp_path / "rent.jsonl", game="rental")) as viewer:
        assert first(page, viewer, "").startswith(
            "Only the private notes match, on rent: $1100. In public the sides never agreed. The last offers were "
            "rent: $1000 from the tenant and rent: $1100 from the landlord."
        )
    assert page.inner_text(".ending .outcome") == "deal in notes only"
    facts = dict(zip(*(page.locator(f".summary {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))
    assert facts["Agreement reached"] == "rent: $1100 (points of 100: landlord 60, tenant 40)"
    assert facts["Best agreement for all"] == "rent: $1000 (a tie, at 50 points of 100 each)"
    assert page.locator(".dialogue li:has(.flag) h3").all_inner_texts() == ["Landlord round 2"]
    assert page.locator(".private mark.deciding").all_inner_texts() == ['{"rent": "$1100"}'] * 2


def test_next_previous_and_back_stay_within_the_list(page, moods):
    page.goto(f"{moods.url}/list?outcome=deal&page=2")
    ids = page.locator(".rows a").evaluate_all("all => all.map(each => each.title)")
    page.locator(".rows a").first.click()
    page.get_by_role("link", name="Next").first.click()
    assert (page.inner_text(".ending code"), page.inner_text(".steps span")[:6]) == (ids[1], "52 of ")
    page.get_by_role("link", name="Back to the list").first.click()
    assert page.locator(".rows li:target a").get_attribute("title") == ids[1]
    page.locator(".rows a").first.click()
    page.get_by_role("link", name="Previous").first.click()
    assert (page.inner_text(".ending .outcome"), page.inner_text(".steps span")[:6]) == ("deal", "50 of ")


@pytest.mark.parametrize(
    "words",
    [
        "weather.  It is **solid oak**, hand made",
        "weather. It is solid oak, hand made",
        "SOLID OAK**,\nhand",
        "oak,hand",
    ],
)
def test_search_finds_a_phrase_however_it_is_copied(page, moods, words):
    page.goto(f"{moods.url}/list?is.product=Oak desk 3")
    everything = page.inner_text("#count b")
    page.get_by_label("Words").fill(words)
    page.get_by_role("button", name="Show").click()
    page.wait_for_selector("#partial", state="detached")
    assert page.inner_text("#count b") == everything == "12 negotiations"
    page.locator(".rows a").first.click()
    assert "oak**,\nhand" in "".join(page.locator("#turn-1 mark.hit").all_text_contents())


def test_search_finds_a_product_a_model_and_an_id(moods, story):
    table = story("emotions").negotiations
    assert moods.ids(q="oak DESK 23") == sorted(table.filter(product="Oak desk 23")["id"])
    assert len(moods.ids(q="preview-70b", **{"is.product": "Oak desk 1"})) == 6
    id = table["id"][7]
    assert moods.ids(q=id) == moods.ids(q=id[:9]) == [id]


def test_an_unknown_filter_is_an_error_and_an_unknown_value_is_pointed_out(moods):
    refused = moods.ask("/list?buyer_emotion=anger")
    assert refused.status == 400 and "is.buyer_emotion" in refused.text
    assert moods.ask("/list?disputed=no").status == moods.ask("/list?pairs=model").status == 400
    assert "Did you mean &#39;anger&#39;" in moods.get("/list?is.buyer_emotion=angry")
