import re
from itertools import count, pairwise

import pytest
from fakes import haggling, study

import haggler


@pytest.fixture
def third_turn(serve, play):
    """What the landlord is shown for its third note, belief and message. Each text says what it is, as `note-2`."""

    def run(**landlord):
        numbers, seen = {kind: count(1) for kind in ("note", "belief", "message", "tenant")}, {}

        def respond(request):
            task = request.turns[-1].content
            kind = "note" if "note to yourself" in task else "belief" if "question is" in task else "message"
            kind = "tenant" if request.model == "tenant" else kind
            seen[kind] = request
            return f"{kind}-{next(numbers[kind])}"

        serve(respond)
        sides = {
            "landlord": {"model": "openai/landlord", **landlord},
            "tenant": {"model": "openai/tenant", "notes": False},
        }
        play({"game": "rental", "issues": "rent", "first": "landlord", "max_rounds": 3, "referee": "rules", **sides})
        return seen

    return run


def shown(request):
    return re.findall(r"\w+-\d", " ".join(turn.content for turn in request.turns))


HISTORY = ["message-1", "tenant-1", "message-2", "tenant-2"]


@pytest.mark.parametrize(
    ("settings", "for_note", "for_message"),
    [
        ({}, HISTORY, [*HISTORY, "note-3"]),
        ({"history": "transcript"}, HISTORY, [*HISTORY, "note-3"]),
        ({"messages_for_note": "last", "messages_for_message": "none"}, ["tenant-2"], ["note-3"]),
        ({"notes_for_note": "last", "notes_for_message": "none"}, [*HISTORY, "note-2"], HISTORY),
        (
            {"notes_for_note": "all", "notes_for_message": "all"},
            [*HISTORY, "note-1", "note-2"],
            [*HISTORY, "note-1", "note-2", "note-3"],
        ),
    ],
)
def test_memory(third_turn, settings, for_note, for_message):
    seen = third_turn(beliefs=True, **settings)
    assert (shown(seen["note"]), shown(seen["message"]), shown(seen["belief"])) == (for_note, for_message, for_message)
    assert len(seen["message"].turns) == (5 if not settings.keys() & {"history", "messages_for_message"} else 1)


def test_rounds_and_word_limits_are_told_as_set(third_turn):
    default, changed = third_turn(), third_turn(show_rounds=False, note_words=32, message_words=128)
    assert re.search("round 3 of 3.*at most 64 words", default["note"].turns[-1].content, re.DOTALL)
    assert "at most 32 words" in changed["note"].turns[-1].content
    assert "at most 128 words" in changed["message"].turns[-1].content
    assert "of 3" not in changed["message"].turns[-1].content
    assert default["note"].body["temperature"] == 0.2


def test_play_does_not_wait_for_a_belief(serve, play):
    import asyncio

    over = []

    async def respond(request):
        if "question is private" not in request.turns[-1].content:
            over.append(request.model)
            return "My price is $900." if request.model == "seller" else "I can offer $700."
        while len(over) < 5:  # No belief is answered until the last message has been.
            await asyncio.sleep(0.01)
        return '{"price": 900}'

    serve(respond)
    run = play(study(buyer={"beliefs": True}, max_rounds=2, providers={"openai": {"timeout": 20, "retries": 0}}))
    assert run.negotiations["buyer_external_compared"].to_list() == [3]


@pytest.mark.parametrize("reminder", [False, True])
def test_each_request_starts_with_the_one_before_so_that_caches_hit(serve, play, reminder):
    server = serve(lambda request: "My price is $900." if request.model == "seller" else "I can offer $700.")
    play(study(max_rounds=4, agents={"reminder": reminder}))
    for side in ("buyer", "seller"):
        bodies = [request.body["messages"] for request in server.requests if request.model == side]
        assert len(bodies) >= 4
        assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(bodies))


def test_a_part_can_be_replaced_inline_or_from_a_file(serve, play, tmp_path):
    server = serve(haggling)
    (tmp_path / "goal.jinja").write_text("Get {{ product }} under {{ budget | money }}.")
    play(study(buyer={"prompts": {"goal": "goal.jinja"}}, seller={"system_prompt": "Floor: {{ cost }}."}, max_rounds=1))
    assert "\nGet Desk under $1,200.\nNever pay more than $1,200" in server.requests[0].system
    assert server.requests[1].system == "Floor: 700."


def test_a_product_is_text_and_keeps_its_currency(serve, play):
    server = serve(haggling)
    play(study(products=[{"name": "{{ 7 * 7 }}", "retail_price": 10.5, "cost": 8}], currency="EUR", max_rounds=1))
    assert "{{ 7 * 7 }}. Its list price is €10.50." in server.requests[0].system


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{% if false %}{{ cost }}{% endif %}", "uses 'cost', which this side is not given"),
        ("{{ prodcut }}", "Did you mean 'product'"),
        ("{% if %}", "line 1 of the template"),
        ("{{ product.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_a_bad_template_is_refused_before_any_call(serve, play, template, message):
    server = serve(haggling)
    with pytest.raises(haggler.InputError, match=f"buyer.system_prompt: .*{message}"):
        play(study(buyer={"system_prompt": template}))
    assert not server.requests
