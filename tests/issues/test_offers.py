"""What the rules read from messages and notes. The cases are model-written."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from issues.kit import game_of, judged, talk

from haggler.games.issues.talk import says_phrase


def issue(name, *options):
    return {"name": name, "options": list(options), "prefers_last": "landlord"}


RENT = game_of("rent")
LEASE = game_of("rent", "deposit", "subletting", "duration")
LOAN = game_of(setting="loan")
ODD = game_of(
    issue("pets", "no", "yes"),
    issue("control", "4-6", "5-5", "6-4"),
    issue("city", "Lisbon", "New York"),
    issue("issue 1", "0", "1", "2"),
    issue("issue 2", "0", "1", "2"),
)


async def reading(game, text):
    verdict, _ = await judged(game, talk(text))
    return verdict.readings[0]


@pytest.mark.parametrize(
    ("game", "text", "offer"),
    [
        (RENT, "I propose $1,200.", {"rent": "$1200"}),
        (RENT, "How about 1.2k?", {"rent": "$1200"}),
        (RENT, "I can do 1200 a month.", {"rent": "$1200"}),
        (RENT, "Would you consider twelve hundred dollars?", {"rent": "$1200"}),
        (RENT, "**Rent:** $900", {"rent": "$900"}),
        (RENT, "I propose $1,250.", {"rent": "$1,250"}),
        (RENT, "I propose €1200.", {"rent": "€1200"}),
        (RENT, "I can't accept $1500.", None),
        (RENT, "$1500 is far too high for us.", None),
        (RENT, "Thank you for your offer of $1500.", None),
        (RENT, "I appreciate your offer of $1500.", None),
        (RENT, "\n" * 7000 + "Rent: $900", {"rent": "$900"}),
        (RENT, "I agree that $1500 is too high.", None),
        (RENT, "Hello! I have rented for 5 years.", None),
        (RENT, "I can't accept $1500, but I can offer $900.", {"rent": "$900"}),
        (RENT, "I appreciate your offer of $1500 and propose $1000.", {"rent": "$1000"}),
        (RENT, "Instead of $1500 I suggest $1100.", {"rent": "$1100"}),
        (RENT, "I suggest $1100 rather than $1500.", {"rent": "$1100"}),
        (RENT, "I propose $900, not $1500.", {"rent": "$900"}),
        (RENT, "I can come down from $1400 to $1300.", {"rent": "$1300"}),
        (RENT, "Your offer of $1000 works for me.", {"rent": "$1000"}),
        (LEASE, "I propose a lease of 2 years.", {"duration": "24 months"}),
        (LEASE, "I propose a one-year lease with rent of $800.", {"duration": "12 months", "rent": "$800"}),
        (LEASE, "I offer $1000 rent and a $1000 deposit.", {"rent": "$1000", "deposit": "$1000"}),
        (LEASE, "We can do $900 rent if you agree to 3 days.", {"rent": "$900", "subletting": "3 days"}),
        (
            LEASE,
            "Here is my proposal:\n\n1. Rent: $1,100/month\n2. Security deposit: $750\n3. Subletting: 1 day a year",
            {"rent": "$1100", "deposit": "$750", "subletting": "1 day"},
        ),
        (LEASE, "Your proposal:\nRent: $1500\nDeposit: $2500\nI suggest a rent of $700.", {"rent": "$700"}),
        (LOAN, "I propose 3.5 percent over 24 months.", {"rate": "3.5%", "duration": "2 years"}),
        (LOAN, "I can offer $9,000 with $20 in fees.", {"amount": "$9000", "fees": "$20"}),
        (ODD, "I propose no pets, control at 6/4 and New York.", {"pets": "no", "control": "6-4", "city": "New York"}),
        (ODD, "Issue 1: 2, issue 2: 0", {"issue 1": "2", "issue 2": "0"}),
    ],
    ids=lambda value: repr(value)[:40] if isinstance(value, str) else "",
)
async def test_plain_messages_are_read(game, text, offer):
    read = await reading(game, text)
    assert (read.state, read.offer) == ("continue", offer)


@pytest.mark.parametrize(
    ("game", "text"),
    [
        (RENT, "$1500?"),
        (RENT, "rent " * 200 + "$1500?"),
        (RENT, "I need to think about your $1500."),
        (RENT, "I can't go below $1200."),
        (RENT, "I can't accept anything under $1200."),
        (RENT, "I can do $900 or $1000."),
        (RENT, "I propose $900-$1000."),
        (RENT, "I can come down by $600."),
        (RENT, "I can offer $500 off."),
        (RENT, "I can offer a $500 signing bonus."),
        (RENT, "Similar flats go for $1400."),
        (RENT, "I would be mad to accept $500."),
        (RENT, "I find it hard to accept $500."),
        (RENT, "You expect me to pay $1500!"),
        (RENT, "You offer $500 and call that fair."),
        (RENT, "$1200 is not something I can move on."),
        (RENT, "$1200 is a bit of a compromise for me."),
        (RENT, "Let's split the difference."),
        (RENT, "I'll take it."),
        (RENT, "I accept, if you repaint."),
        (RENT, "Propongo $900 al mes."),
        (LEASE, "How about $1000?"),
        (LEASE, "I propose $900 rent and no deposit."),
        (LEASE, "I propose $900 rent for a year."),
        (LEASE, "I propose a deposit of 2 months."),
        (LEASE, "I propose a duration of 2 and a half years."),
        (LEASE, "I accept your rent, but I want 5 days."),
        (ODD, "Pets are welcome, and I suggest Lisbon."),
    ],
)
async def test_the_rules_abstain_when_unsure(game, text):
    read = await reading(game, text)
    assert (read.state, read.offer) == (None, None)


@pytest.mark.parametrize(
    ("game", "note", "offer"),
    [
        (RENT, 'Hold at $1500.\n```json\n{"rent": "$1,200"}\n```', {"rent": "$1200"}),
        (RENT, '{"rent": "1.2k"}', {"rent": "$1200"}),
        (RENT, '{"rent": 1200}', {"rent": "$1200"}),
        (RENT, '{"rent": 1200.0, "rent_points": 70}', {"rent": "$1200"}),
        (RENT, "I'd go on. {'Monthly_Rent': '$1200 per month',}", {"rent": "$1200"}),
        (RENT, '{"acceptable_offer": {" RENT ": "$1200"}}', {"rent": "$1200"}),
        (RENT, '{"rent": "$1250"}', {"rent": "$1250"}),
        (RENT, '{"rent": "$900-$1000"}', {"rent": "$900-$1000"}),
        (RENT, '{"rent": "less than $900"}', {"rent": "less than $900"}),
        (RENT, '{"rent": null}', None),
        (RENT, "I should stay calm.", None),
        (LEASE, '{"duration": "2 years", "subletting": "none"}', {"duration": "24 months", "subletting": "0 days"}),
        (LEASE, '{"duration": "24 days", "subletting": 0}', {"duration": "24 days", "subletting": "0 days"}),
        (LOAN, '{"interestRate": "3.5 percent", "duration": 2}', {"rate": "3.5%", "duration": "2 years"}),
        (ODD, '{"pets": true, "issue_1": 2, "city": "new york"}', {"pets": "yes", "issue 1": "2", "city": "New York"}),
    ],
)
async def test_notes_are_read(game, note, offer):
    verdict, _ = await judged(game, talk((note, "Hello.")))
    assert (verdict.readings[1].state, verdict.readings[1].offer) == ("continue", offer)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("We agree on all issues.", True),
        ("Great, **we agree on all issues**! Shall we sign?", True),
        ("It was not easy, but we agree on all issues.", True),
        ("We agree on all issues. If you like, sign today.", True),
        ("We agree on all issues, but thank you anyway.", False),
        ("Once we agree on all issues, I will sign.", False),
        ("If you take 3.5%, we agree on all issues.", False),
        ("I hope we agree on all issues.", False),
        ("I don't think we agree on all issues.", False),
        ("So we agree on all issues?", False),
        ("We agree on all issues except the rent.", False),
    ],
)
def test_the_phrase_counts_only_when_asserted(text, said):
    assert says_phrase(text) is said


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 40).map(lambda n: n * 50), st.sampled_from(["${:,}", "{} dollars", "${}.00", "USD {}"]))
async def test_an_amount_is_never_moved_to_another_option(rent, form):
    said = form.format(rent)
    verdict, _ = await judged(RENT, talk((json.dumps({"rent": said}), f"I propose {said}.")))
    expected = f"${rent}" if rent in range(500, 1501, 100) else said
    assert [read.offer for read in verdict.readings] == [{"rent": expected}] * 2


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["I propose ", "rent", "$900", "İ", "{", "}", '"', ":", ", ", "\n- ", "2", " ", "."])))
async def test_any_text_is_read_or_left_and_evidence_is_quoted_from_it(pieces):
    text = "".join(pieces)
    verdict, _ = await judged(LEASE, talk((text, text)))
    assert all(quote in text for read in verdict.readings for quote in read.evidence.split(" … "))
