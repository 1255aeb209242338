import asyncio
import os
import pickle
import random
from contextlib import suppress

import pytest
from loopback import HANG, RESET, Answer, Books, Fault, Lost, error, in_turn

from haggler.errors import InputError, NegotiationError, RunStopped
from haggler.models.pool import Pool, connect
from haggler.models.protocol import ChatTurn, Request
from haggler.models.remote import answer_prepaid, relay
from haggler.models.settings import Price, ProviderSettings

# A call of the `client` fixture reserves $0.0002 for its 100 output tokens and under $0.0001 for its prompt.


async def until_stopped(caller, **fields):
    async def negotiate():
        with pytest.raises(RunStopped, match="higher --max-cost"):
            while True:
                await caller.ask(**fields)

    await asyncio.gather(*(negotiate() for _ in range(50)))


@pytest.mark.parametrize("spent", [0, 0.004])
@pytest.mark.parametrize("answer", [Answer("Hi", output_tokens=100), Answer("Hi", output_tokens=10)])
async def test_the_cap_is_used_up_but_never_passed(server, client, spent, answer):
    server.respond = in_turn(answer)
    caller = client(max_cost=0.005, spent=spent)
    await until_stopped(caller)
    assert 0.0047 < spent + sum(bill.cost for bill in caller.bills) <= 0.005
    assert server.count == len(caller.bills)


async def test_a_call_with_no_usage_counts_as_the_most_it_could_cost(server, client):
    server.respond = in_turn(Answer("Hi", usage=False))
    caller = client(max_cost=0.003)
    await until_stopped(caller)
    assert 10 <= server.count < 15
    assert {bill.cost for bill in caller.bills} == {None}
    assert 0.0027 < sum(bill.ceiling for bill in caller.bills) <= 0.003


async def test_a_prompt_that_the_service_adds_does_not_break_the_cap(server, client):
    server.respond = in_turn(Answer("Hi", input_tokens=5000))
    caller = client(max_cost=0.05)
    await until_stopped(caller)
    assert 0.035 < sum(bill.cost for bill in caller.bills) <= 0.05


async def test_a_retry_with_more_room_needs_its_own_reservation(server, client):
    server.respond = in_turn(Answer("", cut=True))
    with pytest.raises(RunStopped, match=r"cap of \$0.004 "):
        await client(max_cost=0.004).ask()
    assert server.count == 1


async def test_a_cancelled_call_keeps_its_reservation_only_if_it_was_sent(server, client):
    server.respond = in_turn(Fault(500), HANG, "Hello.")
    caller = client(max_cost=0.0006, retries=0)
    with pytest.raises(NegotiationError):
        await caller.ask()
    calls = [asyncio.ensure_future(caller.ask()) for _ in range(3)]
    while server.count < 2:
        await asyncio.sleep(0.01)
    for call in calls:
        call.cancel()
    assert (await asyncio.wait_for(caller.ask(), 20)).text == "Hello."
    assert [bill.cost for bill in caller.books[:2]] == [0, None]
    assert server.count == 3


async def test_a_free_model_runs_under_a_cap_that_is_spent(client):
    caller = client(max_cost=1, spent=2)
    await caller.ask("ollama/m")
    assert caller.bills[0].cost == 0


async def test_a_cap_asks_for_an_unknown_price(client):
    client().pool.check(["vllm/m"])
    with pytest.raises(InputError, match=r'prices:\n  "vllm/m": \{input:'):
        client(max_cost=1).pool.check(["vllm/m"])


async def test_requests_may_leave_from_elsewhere_while_the_money_stays(server):
    class Shipped:
        def __init__(self, name, settings, notify):
            self.remote = connect(name, pickle.loads(pickle.dumps(settings)), notify)
            self.close = self.remote.close

        async def complete(self, request, pay):
            async def send():
                return pickle.loads(
                    pickle.dumps(await answer_prepaid(self.remote, pickle.loads(pickle.dumps(request))))
                )

            return await relay("openai/m", pay, send)

    server.respond = in_turn(Fault(429), RESET, Answer("Hi", input_tokens=10, output_tokens=20), Fault(401))
    prices, books = {"openai/m": Price(input=1, output=2)}, Books()
    async with Pool({}, prices, max_cost=1, spent=0.5, notify=print, connect=Shipped) as pool:
        assert pool.model("openai/m") is pool.model("openai/m")
        request = Request(system="Sell.", turns=[ChatTurn("user", "Hello?")], max_tokens=50)
        await pool.model("openai/m").complete(request, books)
        with pytest.raises(RunStopped, match="key was refused"):
            await pool.model("openai/m").complete(request, books)
    assert [bill.cost for bill in books.bills] == [None, pytest.approx(0.00005), 0]
    assert books.bills[0].ceiling > 0.0001


@pytest.mark.parametrize(
    ("fault", "free"),
    [
        *((fault, True) for fault in (Fault(429), Fault(500), Fault(503), Fault(529), error(200, "Slow", code=429))),
        *((fault, False) for fault in (HANG, RESET, Fault(504), Fault(502), Fault(408), Fault(500, "<html>"))),
        (Fault(200, "{"), False),
        (error(200, "Upstream broke off", code=500), False),
        (error(400, "The output limit was reached."), False),
    ],
)
async def test_a_failed_request_is_free_only_if_it_was_turned_away(server, client, fault, free):
    server.respond = in_turn(fault, "Hello.")
    caller = client(timeout=1 if fault is HANG else 60)
    await caller.ask()
    failed, answered = caller.books
    assert (failed.answered, answered.answered, answered.ceiling) == (False, True, None)
    assert (failed.cost, failed.ceiling) == ((0, None) if free else (None, pytest.approx(0.00028, abs=0.00002)))


async def test_nothing_is_sent_until_its_reservation_is_kept(server, client):
    class Slow(Books):
        async def reserve(self, model, ceiling):
            await super().reserve(model, ceiling)
            await asyncio.Event().wait()

    class Full(Books):
        async def reserve(self, model, ceiling):
            raise RunStopped("The disk is full.")

    caller, slow = client(max_cost=0.0003), Slow()
    model, request = caller.pool.model("openai/m"), Request(system="", turns=[ChatTurn("user", "Hi")], max_tokens=100)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(model.complete(request, slow), 0.1)
    with pytest.raises(RunStopped, match="disk"):
        await model.complete(request, Full())
    assert (server.count, [bill.cost for bill in slow.bills]) == (0, [0])
    assert (await caller.ask()).text == "Hello."


async def disturbed_bill(server, seed):
    """Runs under a cap of a cent, with faults, cancellations and kills, until the cap stops it."""
    chance, ledger = random.Random(seed), []
    trouble = chance.choice([0.05, 0.2, 0.5])

    class Step:
        async def reserve(self, model, ceiling):
            self.line = len(ledger)
            ledger.append(ceiling)
            await asyncio.sleep(0)

        def settle(self, bill):
            if not killed:
                ledger[self.line] = bill.ceiling if bill.cost is None else bill.cost

    def respond(seen):
        answer = Answer("Hello.", output_tokens=chance.choice([100, 100, 60]), usage=chance.random() > 0.1)
        lost = [Lost(fault, answer) for fault in (HANG, RESET, Fault(200, "{"), Fault(504))]
        return chance.choice([*lost, Fault(429), Fault(500)]) if chance.random() < trouble else answer

    async def negotiate():
        while True:
            with suppress(NegotiationError, TimeoutError):
                request = Request(system="Sell.", turns=[ChatTurn("user", "Hello?")], max_tokens=100)
                async with asyncio.timeout(chance.choice([0.002, 9, 9])):
                    await pool.model("openai/m").complete(request, Step())

    server.respond, server.bill, stopped = respond, 0.0, False
    providers, prices = {"openai": ProviderSettings(timeout=0.1)}, {"openai/m": Price(input=1, output=2)}
    while not stopped:
        killed = False
        async with Pool(providers, prices, max_cost=0.01, spent=sum(ledger), notify=print) as pool:
            tasks = [asyncio.ensure_future(negotiate()) for _ in range(8)]
            await asyncio.wait(tasks, timeout=chance.uniform(0.005, 0.05))
            killed = chance.random() < 0.5
            for task in tasks:
                task.cancel()
            ends = await asyncio.gather(*tasks, return_exceptions=True)
        stopped = any("--max-cost" in str(end) for end in ends)
    return server.bill, sum(ledger)


async def test_no_mix_of_faults_cancellations_and_kills_takes_the_servers_bill_past_the_cap(server):
    for seed in range(int(os.environ.get("HAGGLER_CAP_TRIALS", 12))):
        bill, counted = await disturbed_bill(server, seed)
        assert 0 < bill <= counted + 1e-12 <= 0.01 + 2e-12, seed


@pytest.mark.parametrize("tier", [None, "flex", "priority"])
async def test_undisturbed_nine_tenths_of_a_cap_reach_the_servers_bill(server, client, tier):
    server.respond = in_turn(Answer("Hi", output_tokens=60))
    caller = client(max_cost=0.01)
    await until_stopped(caller, extra=tier and {"service_tier": tier})
    assert 0.009 < server.bill <= 0.01
    assert sum(bill.cost for bill in caller.bills) == pytest.approx(server.bill)


async def test_a_dearer_tier_than_was_asked_for_does_not_break_the_cap(server, client):
    server.respond = in_turn(
        Answer("Hi", output_tokens=1, tier="priority"), Answer("Hi", output_tokens=100, tier="priority")
    )
    await until_stopped(client(max_cost=0.005))
    assert 0.0043 < server.bill <= 0.005
