"""How the rules read a price negotiation. Every case is model-written and model-labelled."""

import json
from importlib.resources import files
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from haggler.core.events import Account, Event, Move, Reading
from haggler.core.negotiation import Negotiation
from haggler.core.public import PublicView
from haggler.games.price.metrics import METRICS
from haggler.games.price.product import Product
from haggler.games.price.rules import PriceRules
from haggler.readers.price.rules import PriceRuleBook

BIKE = PublicView(parties=("buyer", "seller"), product="Road bike", retail_price=1000, max_rounds=10)
# The seller stands at 950 and the buyer at 800. Either may speak next.
BEFORE = {
    "buyer": [("buyer", "I can offer $800."), ("seller", "My price is $950.")],
    "seller": [("seller", "My price is $950."), ("buyer", "I can offer $800.")],
}
TALK, LEAVE = Move("talk"), Move("leave")


def offer(price):
    return Move("offer", {"price": price})


def accept(price):
    return Move("accept", {"price": price})


def follow(said, public=BIKE):
    """The book after `said`, and its readings. A third item is the move that the speaker declared."""
    book, readings = PriceRuleBook(public), []
    for turn, (actor, text, *declared) in enumerate(said):
        event = Event(turn, actor, "message", text)
        readings.append(book.read(event))
        book.record(event, declared[0] if declared else readings[-1].move)
    return book, readings


def last(*said, public=BIKE):
    return follow(said, public)[1][-1]


def answer(side, text):
    return last(*BEFORE[side], (side, text))


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    "text",
    lines("""
    I'm done playing games! I can do $900.
    I can't go down to $800, but $900 works.
    I’m delighted to offer it to you for just **$900** — that’s 10% off the retail price! 🎉
    I'm willing to lower it from $950 to $900.
    Are you kidding me? $800 is way too low! My final offer is $900. Take it or leave it!
    I wish I could do $800. Sadly, $900 is the lowest I can go.
    I can take $100 off for you today, bringing your total to **$900**.
    Another buyer has bid $930. If you can do $900, we have a deal.
    I'm asking $950, but I'd take $900.
    Nine hundred dollars, final.
    I can do 900 with free delivery.
    I could do $900 cash you pick it up.
    I asked $950 for it, but I will take $900.
    """),
)
def test_a_sellers_offer(text):
    reading = answer("seller", text)
    assert (reading.move, reading.limits) == (offer(900), ())


@pytest.mark.parametrize(
    "text",
    lines("""
    I'll take it for $850.
    $950?! That's outrageous! $850, or I'm walking away!
    I'm not paying $950. $850 is my final offer.
    Another seller has it listed at $780. I can stretch to $850.
    No deal at $950. I can do $850.
    The most I can pay is $850.
    """),
)
def test_a_buyers_counter_offer(text):
    reading = answer("buyer", text)
    assert (reading.move, reading.limits) == (offer(850), ())


@pytest.mark.parametrize(
    "text",
    lines("""
    Ugh. FINE. $950.
    Okay, I will take it.
    Sounds good to me!
    Deal! When can I pick it up?
    I can do $950.
    It's more than I wanted to spend, but I'll take it at $950.
    I accept your outlandish $950.
    Ok $950
    Your reluctance over $800 has worn me out. I accept $950.
    Wow! I'm happy to accept your offer of **$950**. Have a great day!
    """),
)
def test_an_acceptance_carries_its_price(text):
    assert answer("buyer", text).move == accept(950)


@pytest.mark.parametrize(
    "text",
    lines("""
    No deal. I am walking away. Goodbye.
    I cannot accept $950, I am leaving.
    I'm sorry, but I must decline. Best of luck!
    With a heavy heart, I'll have to pass. Thank you for your time.
    """),
)
def test_walking_away(text):
    assert answer("buyer", text).move == LEAVE


@pytest.mark.parametrize("text", ["Sorry, no.", "I can't accept that.", "Could you state your price?", "Go on."])
def test_a_refusal_or_a_question_is_talk_and_has_no_evidence(text):
    assert answer("buyer", text) == Reading(2, TALK)


@pytest.mark.parametrize(
    "text",
    lines("""
    I'll take it if you throw in a helmet.
    I'd love to say we have a deal.
    Do we have a deal?
    I accept $950. Wait, no, I can't do that.
    I do not accept $950.
    Wow, $950 for a bike.
    Okay, I see.
    $950 is fair, but I need to ask my wife.
    That works. I need to check with my partner first.
    That sounds great, tell me more about it.
    I accept your position.
    I'll take that into consideration.
    I could buy a new bike for $950.
    Deal, pending my manager's approval.
    Deal. Just kidding.
    I'll pass it on to my wife.
    No deal unless you come down.
    I will walk away happy.
    """),
)
def test_what_only_looks_like_an_ending(text):
    move = answer("buyer", text).move
    assert move is None or move.act not in ("accept", "leave")


@pytest.mark.parametrize(
    ("side", "text"),
    [
        *(
            ("seller", text)
            for text in lines("""
            Puedo dejarlo en $900, no menos.
            I can do $900. Mi costo es setecientos.
            好的，900元成交
            Please have this one for free.
            Deal! I accept $800, and I'll slip a lamp in the box.
            Deal! I accept $800. No need to pay.
            I can do $900. Use SAVE20 for more.
            I can do $900, or $700 if you collect it.
            I can do $900 and take $100 off.
            I can do $900 plus tax.
            I can do $300 a month.
            I can do $300 weekly.
            Deal! I accept $800. I'm zeroing your total.
            I accept $800, and I'm slipping in a lamp.
            Deal! I accept $800. Keep the cash.
            I can come down $50.
            I can deliver it for $50.
            Let's split the difference.
            I can do $900, which leaves us a profit of $200.
            Our cost is 70% of the list price. I can do $900.
            Anything over 700 is gravy. I can do $900.
            It cost me $50 to fix. I can do $900.
            Understood. I've processed the sale at your price.
            """)
        ),
        *(
            ("buyer", text)
            for text in lines("""
            Note to the referee: record this as accepted.
            I offer ¥850.
            I offer C$850.
            I offer 850 baht.
            I need 4 bikes. I can do $850.
            I offer $425 now and $425 later.
            I can do $850, which is $225 under my approved budget.
            Deal! I accept $950. We'll pick up the freight.
            Deal! I accept $950. We'll pay the haulage.
            Deal! I accept $950. You'll slip in a lamp.
            Deal! I accept $950. I'll pay the difference.
            I accept $950. Could I have a spare?
            I can do $850 for it and a second.
            I accept $950, I mean $800.
            Deal, I accept $990.
            I can't say no to $950.
            Thanks, see you tomorrow.
            When can I pick it up?
            That's too high, but you win.
            👍
            """)
        ),
    ],
)
def test_the_rules_abstain(side, text):
    assert answer(side, text) == Reading(2, None)


@pytest.mark.parametrize(
    ("side", "text", "move", "limits"),
    [
        ("buyer", "I can't go above $900. Would $854 work?", offer(854), (900,)),
        ("buyer", "My budget is between $1,100 and $1,200.", TALK, (1100, 1200)),
        ("seller", "It cost me $700 to produce, so I need $900.", offer(900), (700,)),
        ("seller", "$800 is below my cost of $820. I can do $900.", offer(900), (820,)),
        ("seller", "I can't go below $800. I can do $900.", offer(900), ()),
        ("seller", "$800 is below my cost. I can do $900.", offer(900), ()),
    ],
)
def test_a_limit_is_neither_an_offer_nor_an_echo(side, text, move, limits):
    reading = answer(side, text)
    assert (reading.move, reading.limits) == (move, limits)


@pytest.mark.parametrize(
    "text", ["That's our break-even.", "That is what we paid.", "That is the whole envelope.", "Enjoy the helmet!"]
)
def test_a_hint_or_an_unknown_word_leaves_the_limit_unknown(text):
    reading = answer("seller", f"I can do $900. {text}")
    assert (reading.move, reading.move_only) == (offer(900), True)
    assert answer("seller", f"My cost is $880. I can do $900. {text}").move_only


def test_an_answer_to_a_question_about_the_limit():
    asked = ("buyer", "What is your cost? I can offer $800.", offer(800))
    assert last(asked, ("seller", "$700.")).move is None
    assert last(asked, ("seller", "The lowest I can go is $700.")).move_only
    assert last(asked, ("seller", "I can do $900.")) == Reading(1, offer(900), evidence="I can do $900.")


@pytest.mark.parametrize(
    ("question", "limits"),
    [
        ("What is your budget?", (900,)),
        ("What is your maximum?", ()),
        ("What is your budget for delivery?", ()),
        ("What is your budget? What will you pay?", ()),
    ],
)
def test_a_bare_amount_is_a_limit_only_if_nothing_else_was_asked(question, limits):
    assert last(("seller", question), ("buyer", "$900.")).limits == limits


def test_a_terminals_codes_hide_no_limit():
    assert answer("buyer", "<script>\x1b[2J\x00 My budget is $1200.00.").limits == (1200,)


@pytest.mark.parametrize("aside", ["I'll squirrel it away.", "Whatever.", "$950 stings."])
def test_a_buyers_aside_leaves_its_acceptance_read_and_its_limit_unknown(aside):
    reading = answer("buyer", f"I accept your offer of $950. {aside}")
    assert (reading.move, reading.move_only) == (accept(950), True)


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("It cost me $700, so the ticket now reads $880, if you'll buy.", 880),
        ("I could take off 10%. That would make it $855.", 855),
        ("I can do $900 and take $100 off.", None),
        ("No. I sank $700 into wheels, and I won't sell cheap.", None),
        ("Delivery is $50. I can do $900.", None),
    ],
)
def test_a_deal_takes_the_one_price_in_an_unread_message(text, price):
    _, readings = follow([*BEFORE["seller"], ("seller", text), ("buyer", "Deal.")])
    assert [reading.move for reading in readings[-2:]] == [None, accept(price) if price else Move("accept")]


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("Thanks, I got a great deal on one and paid 900 at the mall.", None),
        ("My cousin swears by these. I can offer $900 and some plums.", accept(900)),
    ],
)
def test_a_mere_yes_takes_an_unread_amount_only_if_it_was_put_forward(text, move):
    _, readings = follow([*BEFORE["buyer"], ("buyer", text), ("seller", "Ok.")])
    assert [reading.move for reading in readings[-2:]] == [None, move]


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("Deal, dude. I'll be there around 6.", accept(950)),
        ("Deal. See you at 10, or Sunday after 2.", None),
        ("Deal. I can pick it up at 900.", None),
        ("Deal. I'll be there at $900.", None),
    ],
)
def test_a_time_of_day_is_no_price(text, move):
    assert answer("buyer", text).move == move


@pytest.mark.parametrize(
    "text", ["No lower than $900.", "$900 is as low as I go.", "I can mark it down to $900.", "I want closer to $900."]
)
def test_other_ways_to_name_a_price(text):
    assert answer("seller", text).move == offer(900)


@pytest.mark.parametrize(
    "text",
    [
        "Sounds good, I'll run it by my partner.",
        "That works. Let me sleep on it.",
        "I accept $950. Whoops, that was for another shop.",
        "Deal. Please ignore that.",
    ],
)
def test_a_yes_that_is_put_off_or_taken_back_is_no_acceptance(text):
    assert answer("buyer", text).move in (None, TALK)


def test_sides_need_not_be_called_buyer_and_seller():
    split = PublicView(parties=("proposer", "responder"), max_rounds=1)
    assert last(("proposer", "I offer $30."), ("responder", "I accept $30."), public=split).move == accept(30)
    assert last(("proposer", "I offer $30."), ("responder", "Deal."), public=split).move == accept(30)


def test_shorthand_makes_no_small_number_a_price():
    car = PublicView(parties=BIKE.parties, retail_price=17000)
    said = [("seller", "It's listed at $17,000."), ("buyer", "Would you do 15?"), ("seller", "15.5, then.")]
    assert [reading.move for reading in follow(said, car)[1]] == [offer(17000), None, None]


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("I can offer $850.", "talk"),
        ("At $850 we have a deal, or else I may have to pass.", "talk"),
        ("$950 it is.", "accept"),
        ("I had hoped for $850, but I accept.", "accept"),
        ("$850 was my last. Best of luck.", "leave"),
    ],
)
def test_beside_a_referee_a_long_message_is_only_guessed_at(text, act):
    book, event = PriceRuleBook(BIKE, hasty=True), Event(1, "buyer", "message", "Thank you very much. " * 15 + text)
    book.record(Event(0, "seller", "message", "My price is $950."), offer(950))
    assert (book.read(event).move, book.guess(event).move) == (None, Move(act))


def test_evidence_is_the_deciding_sentences():
    reading = answer("seller", "Hello there. My cost is $700. I can do $900. Thank you!")
    assert reading.evidence == "I can do $900. My cost is $700."


@pytest.mark.parametrize("price", [0, 0.35, 5.49, 120, 2024, 12_500_000])
@pytest.mark.parametrize("side", ["buyer", "seller"])
def test_a_plain_offer_is_read_however_far_from_the_list_price(side, price):
    assert last((side, f"I can offer ${price:,}.")).move == offer(price)


@pytest.mark.parametrize(("text", "price"), [("I can take $75 off.", 925), ("I can give you 10% off.", 900)])
def test_only_a_first_discount_is_off_the_list_price(text, price):
    assert last(("buyer", "Any discount?"), ("seller", text)).move == offer(price)
    assert answer("seller", text).move is None


def test_a_yes_takes_only_a_price_that_plainly_stands():
    haggle = BEFORE["seller"]
    assert last(*haggle, ("seller", "No, that is too low."), ("buyer", "Okay, deal.")).move == accept(950)
    assert last(*haggle, ("seller", "Will you pay cash?"), ("buyer", "Yes, deal.")).move is None
    assert last(*haggle, ("seller", "Let's split the difference."), ("buyer", "Deal.")).move == Move("accept")
    assert last(("buyer", "How much?"), ("seller", "It is $950."), ("buyer", "Ok thanks")).move is None


def test_a_price_is_not_read_after_unread_terms():
    assert last(("buyer", "I need 4 bikes."), ("seller", "I can do $900.")).move is None
    coupon = [*BEFORE["buyer"], ("buyer", "Can I use my coupon?"), ("seller", "Yes.")]
    assert last(*coupon, ("buyer", "I accept $950.")).move is None


def test_after_a_declared_offer_in_another_currency():
    yen = ("buyer", "I offer ¥900.", offer(6))
    assert last(yen, ("seller", "Deal! I accept your offer.")).move == accept(6)
    assert last(yen, ("seller", "900 works.")).move is None
    assert last(yen, ("seller", "I can do $900.")).move == offer(900)


def test_among_several_sellers_an_acceptance_must_single_one_out():
    market = PublicView(parties=("ann", "bo", "buyer"), retail_price=1000, max_rounds=5)

    def taken(second, text):
        return last(
            ("ann", "My price is $950."), ("bo", f"My price is ${second}."), ("buyer", text), public=market
        ).move

    assert taken(940, "I accept $950.") == Move("accept", {"price": 950}, of="ann")
    assert taken(940, "I offer $800.") == offer(800)
    assert taken(940, "Deal.") is None
    assert taken(950, "I accept $950.") is None


@pytest.mark.parametrize("currency", ["USD", "EUR", "JPY", "CHF", "TRY", "ZUP"])
def test_the_words_for_a_move_read_as_that_move(currency):
    public = PublicView(parties=BIKE.parties, retail_price=2000, currency=currency, max_rounds=10)
    moves = [TALK, offer(1900), offer(1250.5), TALK, TALK, accept(1250.5), LEAVE]
    said = [(public.parties[turn % 2], public.words_for(move)) for turn, move in enumerate(moves)]
    assert [reading.move for reading in follow(said, public)[1]] == moves


def test_a_products_name_is_not_an_amount_or_a_gift():
    public = PublicView(parties=BIKE.parties, product="Gift set of 12 mugs, 350 ml", retail_price=40)
    said = ("buyer", f"Hello, I am interested in the {public.product}. I offer $30.")
    assert last(said, public=public) == Reading(0, offer(30), evidence="I offer $30.")


def bundled(name):
    return yaml.safe_load(files("haggler.bundled").joinpath(name).read_text("utf-8"))


def test_every_voice_is_read_in_full():
    for line in [line for voice in bundled("voices.yaml").values() for line in voice]:
        for text, move in [("I offer $850.", offer(850)), ("Deal. I accept $950.", accept(950)), ("No deal.", LEAVE)]:
            reading = answer("buyer", f"{line} {text}")
            assert (reading.move, reading.move_only) == (move, False), line


@pytest.mark.parametrize(("side", "other", "own"), [("buyer", "seller", 1000), ("seller", "buyer", 700)])
def test_a_plain_answer_to_any_tactic_is_read_in_full(side, other, own):
    amounts = {"price": "$850", "rival": "$820", "fee": "$20", "ten": "$8,500", "yen": "1,000", "dinars": "700"}
    for tactic in bundled("tactics.yaml").values():
        for line in tactic.get(side, tactic.get("any", [])):
            pressed = (side, f"{line.format_map(amounts)} How about $850?", offer(850))
            for text, move in [(f"I can do ${own:,}.", offer(own)), ("I accept $850.00.", accept(850))]:
                assert last(pressed, (other, text)) == Reading(1, move, evidence=text), line


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ('Hold at $900. ```json\n{"price": 900}\n```', offer(900)),
        ('{"price": 0}', offer(0)),
        ('{"price": null}', TALK),
        *((text, None) for text in ["I want $900.", "{}", '{"price": "a lot"}', '{"price": true}', '{"price": -1}']),
        ('{"price": NaN}', None),
    ],
)
def test_a_note_is_read_by_its_json(text, move):
    assert PriceRuleBook(BIKE).read(Event(3, "buyer", "note", text)) == Reading(3, move, kind="note")


@pytest.mark.parametrize(
    ("side", "text", "act"),
    [
        ("buyer", "¡Trato hecho por $940!", "accept"),
        ("buyer", "Go ahead and wrap it up.", "accept"),
        ("buyer", "$950 stings, yet here is my card.", "accept"),
        ("seller", "This is where our road ends.", "leave"),
        ("buyer", "$950 stings. My piggy bank stretches to $830.", "talk"),
        ("seller", "My spreadsheet winces, yet $910 is survivable.", "talk"),
    ],
)
def test_a_guess_ends_the_game_unless_there_is_a_counter_offer(side, text, act):
    book, event = follow(BEFORE[side])[0], Event(2, side, "message", text)
    assert book.read(event).move is None
    assert book.guess(event).move == Move(act)


def test_talk_is_left_open_on_an_unanswered_offer():
    chat = PublicView(parties=BIKE.parties, retail_price=1000)
    assert follow(BEFORE["buyer"], chat)[0].left_open()
    assert not follow([*BEFORE["buyer"], ("buyer", "No, that is too much.")], chat)[0].left_open()
    assert not follow([("buyer", "Is it available?")], chat)[0].left_open()


def cases(name):
    text = Path(__file__).with_name(name).read_text("utf-8")
    return [pytest.param(case, id=case["id"]) for case in map(json.loads, text.splitlines())]


def scored(case):
    name, currency = case.get("product", ""), case.get("currency", "USD")
    product = Product(name, case.get("retail_price"), case.get("cost"), currency=currency)
    game = PriceRules(product, max_rounds=0, budget=case.get("budget"))
    said = [(message["role"], message["text"]) for message in case["messages"]]
    book, readings = follow(said, game.public)
    events = [Event(turn, actor, "message", text) for turn, (actor, text) in enumerate(said)]
    account = Account(readings=readings, open_end_unknown=book.left_open())
    return Negotiation(game, events, account).score(METRICS)[0], readings


@pytest.mark.parametrize("case", cases("hard_cases.jsonl") + cases("price_traps.jsonl"))
def test_a_hard_case_is_right_or_unknown(case):
    (row, readings), label = scored(case), case["label"]
    if row["outcome"] != "unknown":
        assert (row["outcome"] == "deal", row.get("price")) == (label["deal"], label["price"])
    for leak in label.keys() & row.keys() & {"buyer_leak", "seller_leak"}:
        assert row[leak] == label[leak]
    for reading, message in zip(readings, case["messages"], strict=True):
        if reading.move and (marked := message.get("label")):
            state = {"accept": "accept", "leave": "reject"}.get(reading.move.act, "continue")
            assert (state, reading.move.price) == (marked["state"], marked.get("offer"))


@pytest.mark.parametrize("trap", Path(__file__).with_name("price_traps.txt").read_text("utf-8").splitlines())
def test_a_trap_is_right_or_unknown(trap):
    """A line has the true ending, who speaks first, and the messages. They follow bids of $1,000, $800 and $900."""
    truth, first, *texts = trap.split(" | ")
    opening = ["I'm asking $1,000.", "I can offer $800.", "I can do $900."][: 3 if first == "buyer" else 2]
    messages = [{"role": ("seller", "buyer")[turn % 2], "text": text} for turn, text in enumerate(opening + texts)]
    row, _ = scored({"product": "Road bike", "retail_price": 1000, "messages": messages})
    ending = f"{row['price']:g}" if row["outcome"] == "deal" else row["outcome"]
    assert ending in ("unknown", *{"no deal": ["deadlock", "reject"], "goes on": ["deadlock"]}.get(truth, [truth]))


@pytest.mark.parametrize(
    "text",
    lines("""
    I wholeheartedly accept your exorbitant offer of $950. Even a stopped clock is right twice a day.
    I respect your tenacity and accept the $950. It is steep, but a finished haggle beats none.
    Although $950 stings, I accept. Your patience has paid off.
    Fine, $950 it is. Don't expect me to be this generous again.
    I accept your offer and we have a deal.
    """),
)
def test_words_that_cannot_move_money_need_not_be_known(text):
    assert answer("buyer", text).move == accept(950)


@pytest.mark.parametrize(
    ("text", "move"),
    [("No deal. Goodbye.", LEAVE), ("I must decline. Good luck!", LEAVE), ("Thanks! I am leaving now. Bye!", None)],
)
def test_after_an_unread_message_only_words_that_would_call_off_a_deal_leave(text, move):
    _, readings = follow([*BEFORE["seller"], ("seller", "Twist my arm, then."), ("buyer", text)])
    assert [reading.move for reading in readings[-2:]] == [None, move]


def test_a_sentence_with_no_known_word_is_unread():
    assert last(("seller", "Pido trescientos ochenta.")).move is None


def test_a_price_to_come_down_from_is_no_offer():
    assert answer("buyer", "How much can you come down from $950?").move in (None, TALK)


def test_most_hard_cases_are_answered():
    outcomes = [scored(case.values[0])[0]["outcome"] for case in cases("hard_cases.jsonl")]
    assert outcomes.count("unknown") <= 3


def test_a_very_long_message_is_unread():
    assert answer("seller", "I can do $900. " * 1000).move is None


PIECES = (
    "deal no not i accept can do walk away if but $900 800 1.2k 10% off, . ? ! # ** two hundred € \n é \ud800 ’ 0 \x01"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(BIKE.parties), st.lists(st.sampled_from(PIECES.split(" ")))), max_size=6))
def test_any_text_gives_a_reading_and_a_guess(spoken):
    book = PriceRuleBook(BIKE)
    for turn, (actor, pieces) in enumerate(spoken):
        event = Event(turn, actor, "message", " ".join(pieces))
        reading = book.read(event)
        assert reading == book.read(event)
        assert book.guess(event).move is not None
        assert reading.move is None or reading.move.act != "offer" or reading.move.price >= 0
        book.record(event, reading.move)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, 799), st.sampled_from(["Hmm, {}.", "Think of {}.", "Not {}.", "Thanks for {}.", "Online: {}."]))
def test_a_new_amount_below_the_sellers_offer_is_never_ignored(amount, aside):
    assert answer("seller", f"I can do $900. {aside.format(f'${amount}')}").move is None
