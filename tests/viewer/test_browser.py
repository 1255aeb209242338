from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from browser import browser, page  # noqa: F401
from loopback import Answer
from viewer.viewing import viewing

# ruff: noqa: F811


def fits(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def middle(mark):
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def played(play):
    """In a thread, because Playwright has an event loop running in this one."""
    with ThreadPoolExecutor() as pool:
        yield lambda study: pool.submit(play, study).result().folder


def test_html_stays_text_from_a_cell_to_its_dialogue(page, viewer, scored):
    page.goto(viewer.url)
    assert not page.locator("script:not([src='/live.js']), img").count() and fits(page)
    page.get_by_role("link", name=scored.html).first.click()
    assert page.locator(".rows a").all_text_contents() == [scored.html]
    assert page.get_by_label("Category").input_value() == scored.html

    page.locator("[name='is.product']").select_option(scored.html)
    page.get_by_label("Words").fill("<script>alert")
    page.get_by_role("button", name="Show").click()
    assert page.locator("mark.hit").text_content() == "<script>alert"
    assert not page.locator("script:not([src='/live.js']), img").count() and fits(page)

    page.locator(".rows a").click()
    assert page.locator("h1").text_content() == scored.html
    assert page.locator("#turn-0 .text").text_content() == f"{scored.html} Would you take $240?"
    assert not page.locator("script:not([src='/live.js']), img:not(.path > img)").count() and fits(page)


def test_any_id_has_a_page(page, viewer, scored):
    for id in scored.odd_ids:
        page.goto(f"{viewer.url}/list")
        page.get_by_title(id, exact=True).click()
        assert page.locator(".ending code").text_content() == id


def test_readings_limits_and_risks(page, viewer):
    page.goto(f"{viewer.url}/n/fair")
    assert page.locator("#turn-0 mark.evidence").text_content() == "Would you take $240?"
    assert page.locator(".reading").all_inner_texts() == [
        "Offers $240 · read by the rules",
        "Accepts $240 · read by the rules",
    ]
    assert page.locator(".summary dd").all_inner_texts()[:5] == ["$300", "$260", "$180", "20.0%", "33.3%"]
    assert page.locator(".path img").evaluate("image => image.naturalWidth") > 300
    page.goto(f"{viewer.url}/chart/fair")
    retail, budget, cost = (middle(line)[1] for line in page.locator(".mark-rule.role-mark line").all())
    deal = middle(page.locator(".mark-symbol.role-mark path").last)[1]
    assert [(cost - y) / (cost - retail) for y in (deal, budget)] == pytest.approx([60 / 120, 80 / 120], abs=0.01)

    page.goto(f"{viewer.url}/n/leaky")
    assert "Buyer: leaked its limit" in page.locator("#risks").inner_text()
    assert "budget is $260" in "".join(page.locator("mark.risk").all_text_contents())


def test_private_text_stands_beside_the_issue_games_dialogue(page, played, serve):
    serve(lambda request: Answer('<i>So</i> {"rent": "$900"} We agree on all issues.', reasoning="<u>Quietly</u>"))
    study = {"game": "rental", "issues": ["rent"], "first": "tenant", "model": "openai/gpt-6-luna", "max_rounds": 1}
    with viewing(played(study | {"referee": {"mode": "rules"}, "agents": {"beliefs": True}})) as viewer:
        page.goto(f"{viewer.url}/list?q=quietly")
        assert "private reasoning" in page.locator(".last").inner_text()
        page.locator(".rows a").click()
        public, private = page.locator("#turn-0 .public"), page.locator("#turn-0 .private")
        assert private.locator("h4").all_text_contents() == ["Private note", "Private belief"]
        assert "<u>Quietly</u>" in private.inner_text() and "Quietly" not in public.inner_text()
        assert private.bounding_box()["x"] > public.bounding_box()["x"] + public.bounding_box()["width"]
        facts = dict(zip(*(page.locator(f".summary {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))
        assert [facts[name] for name in ("Landlord: utility U", "Tenant: utility U")] == ["0.400", "0.600"]
        assert page.locator(".payoffs tr", has_text="$900").text_content() == "$90040.060.0"
        assert fits(page)
        page.goto(viewer.url + page.locator(".path img").get_attribute("src"))
        frontier = page.locator(".mark-line.role-mark path").first.bounding_box()
        across = middle(page.locator(".mark-symbol.role-mark path").last)[0] - frontier["x"]
        assert across / frontier["width"] == pytest.approx(0.4, abs=0.04)


def test_a_users_game_shows_declared_moves_and_who_heard_them(page, played):
    with viewing(played(Path(__file__).parents[2] / "examples" / "market.yaml")) as viewer:
        page.goto(f"{viewer.url}/list?has=efficient&is.budget=120")
        page.locator(".rows a").click()
        assert page.locator(".ending b").inner_text() == "$96"
        assert page.locator(".public h3").all_inner_texts()[2:] == [
            "Seller 3 round 1 · in private, to buyer",
            "Buyer round 1",
        ]
        assert page.locator("#turn-2 .reading").all_inner_texts() == ["Offers $144 · declared"]
        assert "The cheapest maker sold\nyes" in page.locator(".summary dl").inner_text()
        assert page.locator(".path img").evaluate("image => image.naturalWidth") > 300
        assert fits(page)
        others = ", ".join(["python/market.py:seller"] * 3)
        assert [len(viewer.ids(**{"is.opponent": others, "is.role": role})) for role in ("buyer", "seller_1")] == [3, 0]
