"""Which failures are tried again, which end one negotiation and which stop the run."""

import asyncio
import gzip
import pickle
import socket
import time
import traceback
from contextlib import suppress
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback import HANG, KEY, NO_CREDIT, RESET, Answer, Fault, error, in_turn

from haggler.errors import NegotiationError, RunStopped
from haggler.models import patience
from haggler.models.failures import Cause, diagnose


def gemini_quota(quota, delay="34s"):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": delay}]
    return Fault(429, [{"error": {"code": 429, "message": "You exceeded your current quota.", "details": details}}])


def choice(**fields):
    return Fault(200, {"choices": [fields]})


@pytest.mark.parametrize(
    "fault",
    [
        *(Fault(status) for status in (408, 429, 500, 503, 529)),
        Fault(502, "<html>Bad gateway</html>"),
        RESET,
        HANG,
        error(200, "Upstream error", code=502),
        error(200, "Slow down", code="rate_limit_exceeded"),
        Fault(200, {"choices": None}),
        Fault(200, {"choices": []}),
        Fault(200, "<html>Please wait</html>"),
        Fault(200, b'{"choices": [{"message": {"content": "\xff"}}]}'),
        Fault(200, '{"x": ' + "[" * 50_000),
        Fault(200, '{"choices": [{"message": {"content": "An invalid api key, insufficient credit'),
        choice(message={"content": "I offer $1"}, finish_reason="error"),
    ],
)
async def test_a_passing_fault_is_tried_again(server, client, fault):
    server.respond = in_turn(fault, "Hello.")
    caller = client(timeout=1 if fault is HANG else 60)
    assert (await caller.ask(seed=3)).text == "Hello."
    assert server.requests[0].body == server.requests[1].body
    assert len(caller.bills) == 1


async def test_retries_are_bounded(server, client):
    server.respond = in_turn(Fault(500))
    with pytest.raises(NegotiationError, match="provider: openai/m: HTTP 500") as raised:
        await client(retries=2).ask()
    assert server.count == 3
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize(
    "fault",
    [Fault(429, headers={"Retry-After": "0.3"}), gemini_quota("GenerateRequestsPerMinutePerProject", "0.3s")],
)
async def test_the_wait_that_a_server_asks_for_is_kept(server, client, fault):
    server.respond = in_turn(fault, "Hello.")
    await client().ask()
    assert server.requests[1].at - server.requests[0].at >= 0.3


def test_retry_after_may_be_a_date_or_nonsense():
    assert diagnose(429, b"", formatdate(time.time() + 100, usegmt=True)).wait == pytest.approx(100, abs=5)
    assert diagnose(429, b"", formatdate(0, usegmt=True)).wait == 0
    assert [diagnose(429, b"", value).wait for value in ("soon", "nan", "-1")] == [None] * 3


@settings(derandomize=True, max_examples=100)
@given(st.binary(), st.text("0123456789 .:,-+JanGMT"))
def test_any_server_error_is_tried_again(body, retry_after):
    assert diagnose(500, body, retry_after).cause is Cause.PASSING


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (NO_CREDIT, "out of credit"),
        (error(400, "Your credit balance is too low to access the Anthropic API."), "out of credit"),
        (error(403, "Key limit exceeded (total limit)."), "out of credit"),
        (error(200, "Pay first.", code=402), "out of credit"),
        (gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "quota for the day"),
        (error(401, "Who are you?"), "OPENAI_API_KEY"),
        (Fault(400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}]), "key was refused"),
        (error(404, "The model `m` does not exist", code="model_not_found"), "no such model"),
        (error(400, "m is not a valid model ID"), "no such model"),
        (Fault(429, headers={"Retry-After": "7200"}), "120 minutes"),
    ],
)
async def test_what_only_the_user_can_mend_stops_the_run_at_once(server, client, fault, words):
    server.respond = in_turn(fault)
    caller = client(concurrency=1)
    results = await asyncio.gather(*(caller.ask() for _ in range(5)), return_exceptions=True)
    assert all(isinstance(result, RunStopped) and words in str(result) for result in results), results
    assert server.count == (3 if words == "out of credit" else 1)


@pytest.mark.parametrize(
    ("model", "fault", "kind"),
    [
        ("openai/m", choice(message={"content": None, "refusal": "I cannot."}), "refusal"),
        ("openai/m", choice(message={"content": "I off"}, finish_reason="content_filter"), "refusal"),
        ("gemini/m", choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "refusal"),
        ("gemini/m", Fault(200, {"promptFeedback": {"blockReason": "SAFETY"}}), "refusal"),
        ("azure/m", error(400, "The response was filtered.", code="content_filter"), "refusal"),
        ("openrouter/m", error(403, "Flagged.", metadata={"flagged_input": "I have insufficient credit"}), "refusal"),
        ("anthropic/m", Fault(200, {"content": [], "stop_reason": "refusal"}), "refusal"),
        ("openai/m", error(400, "Too long.", code="context_length_exceeded"), "context"),
        ("anthropic/m", error(400, "prompt is too long: 200251 tokens > 200000 maximum"), "context"),
        ("anthropic/m", Fault(200, {"content": [], "stop_reason": "model_context_window_exceeded"}), "context"),
        ("ollama/m", Fault(400, {"error": "the input length exceeds the context length"}), "context"),
        ("openai/m", Fault(200, "x" * 5 * 2**20), "request"),
    ],
)
async def test_a_refusal_or_overflow_ends_one_negotiation_only(server, client, model, fault, kind):
    server.respond = in_turn(fault, "Hello.")
    caller = client()
    with pytest.raises(NegotiationError) as raised:
        await caller.ask(model)
    assert raised.value.kind == kind
    assert (await caller.ask(model)).text == "Hello."


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "ollama/m"])
@pytest.mark.parametrize(
    "starved",
    [
        Answer("", reasoning="Hm", cut=True, output_tokens=100),
        Answer("My limit is 120, so", cut=True, output_tokens=100),
        Answer("<think>Hm", output_tokens=100),
    ],
)
async def test_a_reply_that_ran_out_of_room_is_billed_and_given_more(server, client, model, starved):
    server.respond = in_turn(starved, Answer("$90.", output_tokens=500))
    caller = client()
    assert (await caller.ask(model)).text == "$90."
    await caller.ask(model)
    assert [bill.output_tokens for bill in caller.bills] == [100, 500, 500]
    assert [":2048" in bill.settings for bill in caller.bills] == [False, True, True]
    assert len(caller.notices) == 1


async def test_more_room_is_bounded(server, client):
    server.respond = in_turn(Answer("", cut=True))
    with pytest.raises(NegotiationError, match="output_limit"):
        await client().ask()
    assert [seen.body["max_tokens"] for seen in server.requests] == [100, 2048, 8192]


async def test_a_blank_reply_is_asked_for_again_and_is_then_an_error(server, client):
    server.respond = in_turn(" \n")
    caller = client()
    with pytest.raises(NegotiationError, match="empty"):
        await caller.ask(seed=5)
    assert [seen.seed for seen in server.requests] == [5, 5, 5, 6, 7]
    assert len(caller.bills) == 5


async def test_a_broken_reply_that_was_charged_for_is_billed(server, client):
    usage = {"prompt_tokens": 30, "completion_tokens": 9}
    broken = {"choices": [{"message": {"content": "I offer $1"}, "finish_reason": "error"}], "usage": usage}
    server.respond = in_turn(Fault(200, broken), "Hello.")
    caller = client()
    assert (await caller.ask()).text == "Hello."
    assert [bill.output_tokens for bill in caller.bills] == [9, 2]


@pytest.mark.parametrize("result", [Fault(500), error(400, "Unknown parameter: 'tpo_p'."), Answer("", cut=True)])
async def test_a_model_whose_every_call_fails_stops_the_run(server, client, result):
    server.respond = in_turn(result)
    caller = client(retries=0)
    for _ in range(19):
        with pytest.raises(NegotiationError):
            await caller.ask()
    with pytest.raises(RunStopped):
        await caller.ask()


async def test_an_endpoint_that_only_ever_says_429_stops_the_run(server, client, monkeypatch):
    monkeypatch.setattr(patience, "PATIENCE", 0.2)
    server.respond = in_turn(Fault(429))
    caller = client()
    results = await asyncio.gather(*(caller.ask() for _ in range(30)), return_exceptions=True)
    assert {type(result) for result in results} == {RunStopped}


async def test_a_refused_connection_stops_the_run(client, environment):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(RunStopped, match="cannot connect to 127"):
            await (caller := client()).ask()
    assert {bill.cost for bill in caller.books} == {0}


@pytest.mark.parametrize("status", [200, 400, 401, 500])
@pytest.mark.parametrize("key", [KEY, "k3y-9"])
async def test_no_error_holds_the_key_or_a_terminal_code(server, client, environment, status, key):
    environment.setenv("OPENAI_API_KEY", key)
    server.respond = lambda seen: error(status, f"\x1b[2J{seen.headers['authorization']} or sk-loo*****cdef is wrong")
    with pytest.raises((NegotiationError, RunStopped), match="is wrong") as raised:
        await client(retries=0).ask()
    shown = "".join(traceback.format_exception(raised.value)) + repr(pickle.dumps(raised.value))
    assert not [secret for secret in (key, "cdef", "\x1b") if secret in shown]


async def test_a_long_reply_is_read_whole_and_a_huge_one_is_refused(server, client):
    server.respond = in_turn("a" * 200_000, "a" * 5_000_000)
    asker = client()
    assert len((await asker.ask()).text) == 200_000
    with pytest.raises(NegotiationError, match="larger than 4 MiB"):
        await asker.ask()


HUGE = b" " * 5_000_000


@pytest.mark.parametrize(
    "reply",
    [
        b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s" % (len(gzip.compress(HUGE)), gzip.compress(HUGE)),
        b"Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(HUGE), HUGE),
    ],
    ids=["compressed", "endless"],
)
async def test_a_huge_reply_is_refused_though_it_states_a_small_length(server, client, environment, reply):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        # A connection that is kept alive would hold up the server's closing for 90 seconds.
        writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n" + reply)
        with suppress(ConnectionError):
            await reader.read()
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as raw:
        environment.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{raw.sockets[0].getsockname()[1]}/v1")
        with pytest.raises(NegotiationError, match="larger than 4 MiB"):
            await client(retries=0, timeout=5).ask()
