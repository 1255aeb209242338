from concurrent.futures import ThreadPoolExecutor

import pytest
from browser import browser, page  # noqa: F401
from loopback import Answer
from viewer.viewing import viewing

# ruff: noqa: F811


def fits(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.fixture
def played(play):
    """In a thread, because Playwright has an event loop running in this one."""
    with ThreadPoolExecutor() as pool:
        yield lambda study: pool.submit(play, study).result().folder


def test_html_stays_text_from_a_cell_to_its_dialogue(page, viewer, scored):
    page.goto(viewer.url)
    assert not page.locator("script, img").count() and fits(page)
    page.get_by_role("link", name=scored.html).first.click()
    assert page.locator(".rows a").all_text_contents() == [scored.html]
    assert page.get_by_label("Category").input_value() == scored.html

    page.locator("[name='is.product']").select_option(scored.html)
    page.get_by_label("Words").fill("<script>alert")
    page.get_by_role("button", name="Show").click()
    assert page.locator("mark.hit").text_content() == "<script>alert"
    assert not page.locator("script, img").count() and fits(page)

    page.locator(".rows a").click()
    assert page.locator("h1").text_content() == scored.html
    assert page.locator("#turn-0 .text").text_content() == f"{scored.html} Would you take $240?"
    assert not page.locator("script, img").count() and fits(page)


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
    assert page.locator(".summary dd").all_inner_texts() == ["$300", "$260", "$180", "0"]
    cost, budget, retail = sorted(
        (float(line.get_attribute("y1")) for line in page.locator(".limit").all()), reverse=True
    )
    deal = float(page.locator(".agreed").get_attribute("cy"))
    assert [(cost - y) / (cost - retail) for y in (deal, budget)] == pytest.approx([60 / 120, 80 / 120], abs=0.01)

    page.goto(f"{viewer.url}/n/leaky")
    assert "Buyer: leaked its limit" in page.locator("#risks").inner_text()
    assert "budget is $260" in "".join(page.locator("mark.risk").all_text_contents())


def test_private_text_stands_beside_the_issue_games_dialogue(page, played, serve):
    serve(lambda request: Answer('<i>So</i> {"rent": "$900"} We agree on all issues.', reasoning="<u>Quietly</u>"))
    study = {"game": "rental", "issues": ["rent"], "first": "tenant", "model": "openai/gpt-4o-mini", "max_rounds": 1}
    with viewing(played(study | {"referee": {"mode": "rules"}, "agents": {"beliefs": True}})) as viewer:
        page.goto(f"{viewer.url}/list?q=quietly")
        assert "private reasoning" in page.locator(".last").inner_text()
        page.locator(".rows a").click()
        public, private = page.locator("#turn-0 .public"), page.locator("#turn-0 .private")
        assert private.locator("h4").all_text_contents() == ["Private note", "Private belief about the other side"]
        assert "<u>Quietly</u>" in private.inner_text() and "Quietly" not in public.inner_text()
        assert private.bounding_box()["x"] > public.bounding_box()["x"] + public.bounding_box()["width"]
        assert page.locator(".summary dd").all_inner_texts()[2:5] == ["0.400", "0.600", "yes"]
        assert page.locator(".agreed title").text_content() == "$900"
        assert fits(page)
