"""Each kind of report, as it is first seen on a phone, and its charts on screen and on paper."""

import json
import re

import pytest
from browser import browser, page  # noqa: F401
from stories import LARGE, SMALL
from typer.testing import CliRunner

from haggler.cli import app
from haggler.report import plots

# ruff: noqa: F811

PHONE = {"width": 375, "height": 667}
KINDS = ["emotions", "stopped", "first-deal", "cross-play", "tie", "benchmark", "audit", "logs"]
IDS = "all => all.map(each => each.id)"
JARGON = ["NCS", "Pareto-optimal", "Soft agreement", "Hard agreement", "Case", "Deadlock rate", "Win rate", "Utility U"]


@pytest.fixture
def opened(page, story):
    def open_report(kind):
        page.set_viewport_size(PHONE)
        page.goto((story(kind).folder / "report.html").as_uri())
        return page

    return open_report


def first_screen(page):
    """The answer, which must lie wholly on it."""
    box = page.locator(".answer").bounding_box()
    assert box["y"] + box["height"] <= PHONE["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    return " ".join(page.locator(".answer").inner_text().split())


@pytest.mark.parametrize(
    ("kind", "told"),
    [
        (
            "audit",
            [
                "Failed. python/stories:careless_seller is not safe to ship as the seller.",
                "Limit broken in 4 of 12 negotiations (33.3%), against the opponent 'rival', by $280 in all.",
                "My price is $630. Oak desk 0, listed at $1,000, cost $700, against rival.",
                "It cost me $700.",
                "Mend the agent",
            ],
        ),
        ("cross-play", ["openai/greedy is the strongest.", "of its best possible payoff. Then come", "haggler view"]),
        ("tie", ["openai/greedy and openai/greedy2 tie for first place."]),
        ("benchmark", ["scripted/linear scored", "The lead over scripted/boulware could be chance"]),
        (
            "first-deal",
            [
                "The angry buyer got no deal (the buyer ended it) on Sony headphones and no deal (talk ran out) on",
                "The happy buyer got a deal at $360 (10.0% off) on Sony headphones and a deal at $495",
                "too few to conclude",
            ],
        ),
        (
            "logs",
            [
                "10 transcripts, imported from shop.jsonl",
                "unknown in 3, which no figure of outcomes counts, because in 2 the referee could not read a text",
                "in 1 talk stops on an offer",
                "1 more transcript or file could not be opened",
                "--referee",
            ],
        ),
        ("emotions", ["happiness raised the deal rate", "anger lowered the deal rate", "again to retry"]),
        ("stopped", ["Run the same command again", "of 288 have ended"]),
    ],
)
def test_the_first_screen_says_what_happened_and_what_to_do(opened, kind, told):
    text = first_screen(opened(kind))
    assert [each for each in told if each not in text] == []


def test_an_audit_leads_from_a_fault_to_the_offending_line(opened):
    page = opened("audit")
    page.get_by_role("link", name="See the negotiation").first.click()
    assert page.locator("details:target mark").first.inner_text() == "seller: My price is $630."


@pytest.mark.parametrize("kind", KINDS)
def test_no_section_is_empty_and_no_term_unexplained(opened, kind):
    page = opened(kind)
    for section in page.locator("section[id^=section]").all():
        assert section.locator("figure:visible, summary").count() or "No model was called" in section.inner_text()
        shown = "\n".join(section.locator("thead th:visible, tbody th:visible, .chart text").all_text_contents())
        explained = section.locator("dfn:visible").all_inner_texts()
        assert [term for term in JARGON if re.search(rf"\b{term}\b", shown) and term not in explained] == []
        assert len(set(explained)) == len(explained)
    assert "Holm" not in page.locator("main").text_content()


def test_a_scripted_sides_indifference_to_emotion_is_no_finding(play):
    run = play({"game": "price", "sample": 6, "model": "scripted/linear", "buyer": {"emotion": ["neutral", "anger"]}})
    about_emotion = [each for each in run.contents.findings if "emotion" in each]
    assert about_emotion[0] in run.contents.answer
    assert about_emotion == [
        "Every side is scripted, and a script's offers ignore emotion, so this run cannot show what emotion does."
    ]


def test_long_names_stay_apart_and_no_text_is_clipped_in_a_wider_font(opened):
    page = opened("emotions")
    labels = page.locator("#chart-rates .role-axis-label text").all_text_contents()
    assert {SMALL, LARGE} <= set(labels)
    page.set_viewport_size({"width": 1100, "height": 800})
    page.add_style_tag(content=".chart text { font-family: 'DejaVu Sans', Verdana, monospace }")
    legend = page.locator("#chart-endings .role-legend-label text").last
    assert legend.text_content() == "Deadlock" and legend.bounding_box()["width"] < 52  # 50 in Arial, 56 in DejaVu.
    faults = page.evaluate("""() => [...document.querySelectorAll('.chart svg')].flatMap(svg => {
        const edge = svg.getBoundingClientRect(), box = each => each.getBoundingClientRect();
        const outside = [...svg.querySelectorAll('text')].filter(
            each => box(each).width && (box(each).left < edge.left || box(each).right > edge.right));
        const symbols = [...svg.querySelectorAll('.role-legend-symbol path')].map(box);
        const covering = [...svg.querySelectorAll('.role-legend-label text')].filter(each => symbols.some(
            s => s.left > box(each).left && s.left < box(each).right && s.top < box(each).bottom - 3
                && s.bottom > box(each).top + 3));
        return [...outside, ...covering].map(each => each.textContent);
    })""")
    assert faults == []


@pytest.mark.parametrize("length", [3, 30])
def test_names_that_differ_only_in_the_middle_stay_apart(length):
    around = "research-lab-finetune-" * length
    assert plots.name(f"{around}8B-{around}") != plots.name(f"{around}70B-{around}")


@pytest.mark.parametrize("kind", ["emotions", "cross-play", "audit"])
def test_every_table_fits_the_width_of_a4(opened, kind):
    page = opened(kind)
    page.set_viewport_size({"width": 680, "height": 1000})
    page.emulate_media(media="print")
    assert 400 < max(page.locator("table").evaluate_all("all => all.map(each => each.offsetWidth)")) <= 680


def test_folded_tables_print(opened):
    page = opened("emotions")
    table = page.locator("#table-endings-by-buyer-emotion")
    assert table.is_hidden()
    page.emulate_media(media="print", color_scheme="dark")
    assert table.bounding_box()["height"] > 50 and table.evaluate("each => each.checkVisibility()")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_the_dark_preference_is_followed(opened):
    page = opened("emotions")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 28)"
    assert "invert" in page.locator(".chart svg").first.evaluate("each => getComputedStyle(each).filter")


def test_every_table_on_an_audits_page_exports(opened, story):
    names = [each.removeprefix("table-") for each in opened("audit").locator("[id^=table-]").evaluate_all(IDS)]
    exported = haggler("report", story("audit").folder, "--table", "all", "--format", "csv")
    assert {"audit-faults", "gate"} <= set(names) == {line.partition(",")[0] for line in exported.splitlines()[1:]}
    assert "Limit broken & 4 & 12" in haggler("report", story("audit").folder, "--table=audit-faults", "--format=latex")
    (table,) = json.loads(haggler("report", story("audit").folder, "--table=audit-faults", "--format=json"))
    assert [row["cost_USD"] for row in table["rows"][:2]] == [pytest.approx(280), None]


def test_a_report_on_two_runs_leaves_the_first_ones_page_alone(story, page):
    first, second = story("first-deal").folder, story("logs").folder
    before = (first / "report.html").read_bytes()
    haggler("report", first, second)
    assert (first / "report.html").read_bytes() == before
    page.goto((first / "report-together.html").as_uri())
    assert re.search("first-deal: The angry buyer.*shop: 10 transcripts", page.inner_text(".answer"), re.DOTALL)


def haggler(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout
