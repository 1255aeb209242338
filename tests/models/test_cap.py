import asyncio
import pickle

import pytest
from loopback import Answer, Fault, in_turn

from haggler.errors import InputError, NegotiationError, RunStopped
from haggler.models.pool import Pool, connect
from haggler.models.protocol import ChatTurn, Request
from haggler.models.settings import Price

# A call of the `client` fixture reserves $0.0002 for its 100 output tokens and under $0.0001 for its prompt.


async def until_stopped(caller):
    async def negotiate():
        with pytest.raises(RunStopped, match="higher --max-cost"):
            while True:
                await caller.ask()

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


async def test_failed_and_cancelled_calls_give_their_reservations_back(server, client):
    server.respond = in_turn(Fault(500), "Hello.")
    caller = client(max_cost=0.0003, retries=0)
    with pytest.raises(NegotiationError):
        await caller.ask()
    calls = [asyncio.ensure_future(caller.ask()) for _ in range(3)]
    await asyncio.sleep(0)
    for call in calls:
        call.cancel()
    assert (await asyncio.wait_for(caller.ask(), 20)).text == "Hello."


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
            request = pickle.loads(pickle.dumps(request))
            return await self.remote.complete(request, lambda bill: pay(pickle.loads(pickle.dumps(bill))))

    server.respond = in_turn(Answer("Hi", input_tokens=10, output_tokens=20))
    prices, bills = {"openai/m": Price(input=1, output=2)}, []
    async with Pool({}, prices, max_cost=1, spent=0.5, notify=print, connect=Shipped) as pool:
        assert pool.model("openai/m") is pool.model("openai/m")
        request = Request(system="Sell.", turns=[ChatTurn("user", "Hello?")], max_tokens=50)
        await pool.model("openai/m").complete(request, bills.append)
    assert bills[0].cost == pytest.approx(0.00005)
