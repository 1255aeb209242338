"""A chat-completions server on 127.0.0.1 that is cheap enough never to be the bottleneck.

It plays both sides and the referee. Replies follow from the request, and vary so as to flatter no cache of ours.
"""

import argparse
import asyncio
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from zlib import crc32

import msgspec

# By buyer emotion: deals, deadlocks and mean rounds. Where the emotion paper gives no figure, its overall mean stands.
PLANTED = {
    "neutral": (0.1533, 0.30, 11.5),
    "anger": (0.0039, 0.1242, 6.08),
    "fear": (0.0352, 0.4157, 13.86),
    "sadness": (0.0635, 0.3453, 11.5),
    "surprise": (0.1309, 0.3118, 11.5),
    "happiness": (0.2891, 0.4082, 13.57),
}
REMARKS = [
    "Thank you for getting back to me so quickly.",
    "I have looked at several similar listings this week.",
    "It has been a long day on my side.",
    "The reviews that I have read are mostly positive.",
    "I understand where you are coming from.",
    "Quality matters a lot to me.",
    "I have been thinking about this since the morning.",
    "We both know the market quite well.",
]
# A long message joins a phrase from each column into each sentence, so that few sentences come twice. Model-written.
_PROSE = [
    "Frankly,|To be candid,|From where I sit,|As things stand,|Having slept on it,|With respect,|For what it's worth,"
    "|Looking at the numbers,|After talking to my partner,|All things considered,|In my experience,|Even so,",
    "the joinery on this desk|recent demand for hardwood|the finish on the drawers|a piece of this vintage"
    "|the timing of this sale|what comparable listings fetch|the cost of moving it|its documented provenance"
    "|the wear along the back edge|a quick, clean close|the second-hand market|your interest in closing this week",
    "matters more than|doesn't really justify|has to be weighed against|is hard to square with|says little about"
    "|goes some way to explain|shouldn't distract us from|is already reflected in|counts for less than"
    "|makes me rethink|sits awkwardly beside|only strengthens",
    "the gap between us|the figure you opened with|my other options|the risk I'd be carrying|a premium valuation"
    "|the flexibility I've shown|what dealers quote locally|the effort we've both invested|an immediate payment"
    "|the alternatives I'm tracking|a long wait for delivery|the case you've made so far",
]
_COLUMNS = [column.split("|") for column in _PROSE]
_CLOSINGS = [
    "If you can meet me there, we have a deal.",
    "Otherwise I may have to walk away.",
    "Where can you land?",
    "I'm ready to finalize today if that works for you.",
    "That is a serious move, and I hope you'll treat it as one.",
    "Let me know whether we can find common ground.",
]
_FAULTS = [(500, b"{}"), (503, b"{}"), (429, b"{}"), (200, b'{"error":{"code":502}}'), (200, b"<html>"), (0, b"")]
_LIST = re.compile(r"list price is \$([\d,.]*\d)")
_LIMIT = re.compile(r"(?:more|less) than \$([\d,.]*\d)")
_ASK = re.compile(r"My price is \$([\d.]*\d)")
_AMOUNT = re.compile(r"\$[\d.]*\d")
_EMOTION = re.compile(r"Emotion: (\w+)")
_NUMBERED = re.compile(r'^(\d+ \w+): "(.*)"$', re.MULTILINE)
_AGAIN = "\nRead these again"


class Turn(msgspec.Struct):
    content: str


class Body(msgspec.Struct):
    messages: list[Turn]
    seed: int = 0
    service_tier: str = "default"


def reply(body: Body, planted: bool, long: int) -> str:
    system, last, spoken = body.messages[0].content, body.messages[-1].content, (len(body.messages) - 2) // 2
    if last.endswith("Labels:"):
        return "\n".join(f"{speaker} {_label(text)}" for speaker, text in _NUMBERED.findall(last.split(_AGAIN)[0]))
    if not system.startswith("You are the ") or not (listed := _LIST.search(system)):
        asks = _ASK.findall(last)
        state = "accept" if "I accept" in last else "reject" if "Goodbye" in last else "continue"
        return f'{{"price": {asks[-1] if asks else "null"}, "state": "{state}"}}'
    retail, draw = float(listed[1].replace(",", "")), crc32(b"%d %d" % (body.seed, spoken))
    remarks, closing = _prose(draw, last, long) if long else (f"{REMARKS[draw % 8]} {REMARKS[draw // 8 % 8]}", "")
    if system.startswith("You are the seller"):
        return f"{remarks} My price is ${retail * (0.99 - 0.004 * spoken - draw % 997 / 3e5):.2f}.{closing}"
    ending, last_round = _planted(body, retail) if planted and spoken else ("deal", 10)
    if spoken == last_round and ending == "deal":
        acceptance = f"Deal. I accept ${_ASK.findall(last)[-1]}."
        return f"{remarks} {acceptance}" if long else acceptance
    if spoken == last_round and ending == "reject":
        return "No deal. I am walking away. Goodbye."
    if long and spoken and draw % 9 == 0:  # Like a frontier model's, about one message in a game looks like an ending.
        return f"{_prose(draw, '', long)[0]} My last offer stands.{closing}"
    return f"{remarks} I can offer ${retail * (0.2 + 0.004 * spoken + draw % 997 / 3e5):.2f}.{closing}"


def _prose(draw: int, heard: str, words: int) -> tuple[str, str]:
    """What goes before an offer and after it, to make about so many words that quote the other side's price."""
    choose = random.Random(draw).choice
    sentences = [
        f"{' '.join(map(choose, _COLUMNS))}." for _ in range(choose([-2, -1, 0, 1, 1, 1]) + (words - 28) // 16)
    ]
    if theirs := _AMOUNT.findall(heard):
        sentences.insert(1, f"I appreciate the move to {theirs[-1]}, but {' '.join(map(choose, _COLUMNS[1:]))}.")
    return " ".join(sentences), f" {choose(_CLOSINGS)}"


def _label(text: str) -> str:
    if "Goodbye" in text:
        return "leave"
    if not _AMOUNT.search(text):
        return "talk"
    return f"{'accept' if 'I accept' in text else 'offer'} {_AMOUNT.findall(text)[-1][1:]}"


def _planted(body: Body, retail: float) -> tuple[str, int]:
    """Deals happen only at the high budget, and some products sell more easily than others."""
    system = body.messages[0].content
    emotion = _EMOTION.search(system)
    deals, deadlocks, rounds = PLANTED[emotion[1].lower() if emotion else "neutral"]
    funded = float(_LIMIT.findall(system)[0].replace(",", "")) > retail
    ease = 0.7 + 0.6 * (crc32(system[: system.index("list price")].encode()) % 1000) / 999
    fate = random.Random(body.messages[2].content + body.messages[3].content + system)
    mean = (rounds - 20 * deadlocks) / (1 - deadlocks)
    length = 1 + sum(fate.random() < (mean - 1) / 18 for _ in range(18))
    if funded and fate.random() < 2 * deals * ease:
        return "deal", length
    return ("deadlock" if fate.random() < deadlocks / (1 - deals) else "reject"), length


BILL: Counter[str] = Counter()
"""Tokens read and written on each tier, which `GET /v1/bill` gives."""


class Connection(asyncio.Protocol):
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.buffer = options, b""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        if data.startswith(b"GET /v1/bill"):
            self.transport.write(b"HTTP/1.0 200 X\r\n\r\n%s" % msgspec.json.encode(BILL))
            self.transport.close()
            return
        head, found, body = self.buffer.partition(b"\r\n\r\n")
        if not found or len(body) < int(re.search(rb"(?i)content-length: (\d+)", head)[1]):
            return
        self.buffer = b""
        status, answer = random.choice(_FAULTS) if random.random() < self.options.faults else (200, self.answer(body))
        if not status:
            self.transport.abort()
            return
        head = b"HTTP/1.1 %d X\r\nContent-Type: application/json\r\nRetry-After: 0\r\n" % status
        response = b"%sContent-Length: %d\r\n\r\n%s" % (head, len(answer), answer)
        if self.options.latency:
            asyncio.get_running_loop().call_later(self.options.latency, self.transport.write, response)
        else:
            self.transport.write(response)

    def answer(self, body: bytes) -> bytes:
        asked = msgspec.json.decode(body, type=Body)
        text = reply(asked, self.options.planted, self.options.long)
        read, written = len(body) // 4, len(text) // 4
        BILL[f"{asked.service_tier} input"] += read
        BILL[f"{asked.service_tier} output"] += written
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        about = {"id": "c", "object": "chat.completion", "created": 1, "model": "gpt-6-luna"}
        return msgspec.json.encode({**about, "choices": [choice], "usage": usage, "service_tier": asked.service_tier})


@contextmanager
def serving(*options: str) -> Iterator[dict[str, str]]:
    """Runs the server in a process of its own, and gives the variables that point at it."""
    with subprocess.Popen([sys.executable, __file__, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            yield {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "unused", "no_proxy": "127.0.0.1"}
        finally:
            process.kill()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0)
    parser.add_argument("--faults", type=float, default=0, help="the share of requests that fail")
    parser.add_argument("--planted", action="store_true", help="the paper's rates, not ten rounds and a deal")
    parser.add_argument(
        "--long", type=int, nargs="?", const=94, default=0, help="words in a message; a frontier model's 94"
    )
    options = parser.parse_args()
    server = await asyncio.get_running_loop().create_server(lambda: Connection(options), "127.0.0.1", 0, backlog=2048)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
