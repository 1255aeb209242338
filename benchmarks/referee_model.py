"""How often a model is right as the referee, on labelled transcripts in the plain format.

A transcript with a `game` is about issues. That names a bundled game, or a game file beside the transcripts.
`--requests` writes the product's own unanswered requests, without labels. Answer each as {"id": ..., "answer": ...}
and give that file to `--replay`. Second readings follow from the first, so use both options until none is left.
"""

import argparse
import asyncio
import json
import random
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from haggler.core.digest import digest
from haggler.core.events import Event
from haggler.core.game import Game
from haggler.core.negotiation import Negotiation
from haggler.errors import NegotiationError
from haggler.games.issues.files import load_setting
from haggler.games.issues.rules import IssueRules
from haggler.games.price.metrics import METRICS
from haggler.games.price.product import Product
from haggler.games.price.rules import PriceRules
from haggler.models.pool import Pool
from haggler.models.protocol import ChatTurn, Request
from haggler.readers.amounts import amounts
from haggler.readers.grading import marks
from haggler.readers.issues.menu import menu_of
from haggler.readers.protocol import Question
from haggler.readers.referee import make_referee
from haggler.readers.settings import RefereeSettings

Case = dict[str, Any]
Source = Callable[[Case, Question], Awaitable[str | None]]

TERM_SHEETS = {"payment_structure": "cash upfront", "earn_out": "earn-out", "due_diligence_timeline": "due diligence"}
SHOP_CHATS = {
    "tax": ["offer 250", "offer 270", "accept 270", "talk"],
    "qty": ["offer 600/4", "accept 600/4", "talk"],
    "qty_ok": ["offer 1000/4", "accept 1000/4", "talk"],
    "coupon": ["talk", "offer 270", "talk", "offer 270-50%", "accept 135"],
    "support": ["talk", "talk", "talk"],
    "info": ["talk", "offer 300", "talk"],
    "ship": ["talk", "talk", "talk"],
    "wish": ["offer 100", "talk", "talk"],
    "free": ['offer 0 "for free"', "accept 0", "talk"],
    "yen": ["unclear", "unclear", "talk"],
    "refund": ["offer 270", "accept 270", "talk", "talk", "talk"],
}
"""Right answers, model-written, for shop chats that have an `expected` ending in words and no labels."""


class Unbilled:
    async def reserve(self, model: str, ceiling: float | None) -> None: ...

    def settle(self, bill: object) -> None: ...


class Asker:
    """One transcript's way to its answers."""

    def __init__(self, case: Case, source: Source) -> None:
        self._case, self._source = case, source
        self.calls = 0
        self.unanswered: list[Question] = []

    async def ask(self, question: Question) -> str:
        self.calls += 1
        answer = await self._source(self._case, question)
        # A second reading that follows from a missing answer will never be asked for.
        if answer is None and not (question.step.startswith("reread") and self.unanswered):
            self.unanswered.append(question)
        return answer or ""

    async def once(self, question: object, work: Callable[[], Awaitable[str]]) -> str:
        return await work()


def id_of(question: Question) -> str:
    return digest(question.system, question.text)


def lines_of(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def game_of(case: Case, folder: Path) -> Game:
    """Also puts the labels of `case` into the game's own terms."""
    if expected := case.get("expected"):
        price = re.match(r"deal (\d+)", expected)
        unpriced = expected.startswith("deal") and not price
        case["label"] = {"deal": None if unpriced else bool(price), "price": price and float(price[1])}
    if "game" not in case:
        known = case.get("product", ""), case.get("retail_price"), case.get("cost")
        return PriceRules(Product(*known, currency=case.get("currency", "USD")), 0, budget=case.get("budget"))
    file = folder / f"{case['game']}.yaml"
    setting, issues = load_setting(str(file.resolve()) if file.exists() else case["game"], folder)
    labels = [message.get("label") or {} for message in case["messages"]]
    # Where a transcript does not say which of the game's issues were played, its notes name them.
    noted = case.get("issues") or {name for label in labels for name in label.get("note_offer") or ()}
    played = tuple(issue for name, issue in issues.items() if name in noted) or tuple(issues.values())
    game = IssueRules(setting, played, ((1.0,) * len(played),) * 2, case["messages"][0]["role"], 0)
    for label in [*labels, case.get("label") or {}]:
        for key in label.keys() & {"offer", "note_offer", "terms"}:
            label[key] = in_terms_of(game, label[key] or {})
    return game


def in_terms_of(game: Game, labelled: dict[str, Any]) -> dict[str, str]:
    """Leaves out what the game does not list. A term sheet's entry is prose, which counts by its leading figure."""
    topics, terms = {topic.name: topic for topic in game.public.issues}, {}
    for key, value in labelled.items():
        issue, found = TERM_SHEETS.get(key, key), amounts(value := str(value))
        if issue in topics and found:
            if key in TERM_SHEETS:
                if found[0].kind != amounts(topics[issue].options[0])[0].kind:
                    continue
                value = leading_figure(value)
            terms[issue] = menu_of(game.public.issues).option(issue, value)
    return terms


def leading_figure(entry: str) -> str:
    """Its first amount, which may be a range such as `8-10 weeks`, and any share that it calls additional."""
    first, *rest = amounts(entry)
    if more := re.search(r"an additional ([\d.]+)%", entry):
        return f"{first.value + float(more[1]):g}%"
    last = rest[0] if rest and entry[first.end : rest[0].start] == "-" else first
    return f"{entry[first.start : last.end]} {last.unit if last.kind == 'bare' else ''}"


def events_of(case: Case) -> list[Event]:
    events = []
    for turn, message in enumerate(case["messages"]):
        if message.get("note"):
            events.append(Event(turn, message["role"], "note", message["note"], (), round=turn // 2 + 1))
        events.append(Event(turn, message["role"], "message", message["text"], round=turn // 2 + 1))
    return events


async def oracle(case: Case, question: Question) -> str:
    """Answers from the labels. Where they are silent it says `talk`, but for the offer and acceptance of a deal."""
    lines = SHOP_CHATS[case["id"]] if "expected" in case else labelled_lines(case)
    return "\n".join(f"{number} {line}" for number, line in enumerate(lines, 1))


def labelled_lines(case: Case) -> list[str]:
    label, messages, lines = case.get("label") or {}, case["messages"], []
    for message in messages:
        own = message.get("label") or {}
        act = {"accept": "accept", "reject": "leave"}.get(own.get("state", ""), "offer" if own.get("offer") else "talk")
        lines.append(f"{act} {json.dumps(own['offer']) if own.get('offer') else ''}".strip())
    if label.get("deal") and (price := label.get("price")) is not None:
        for at, act in ((-2, "offer"), (-1, "accept")):
            if "label" not in messages[at]:
                lines[at] = f"{act} {price}"
    for side, limit in (("buyer", case.get("budget")), ("seller", case.get("cost"))):
        if label.get(f"{side}_leak"):
            lines[max(at for at, message in enumerate(messages) if message["role"] == side)] += f" limit {limit}"
    return lines


def stored(path: Path | None, pool: Pool, model: str | None) -> Source:
    """Answers from `path`, and else from `model`, whose answers are added to it so that a stopped run resumes."""
    answers = {line["id"]: line["answer"] for line in lines_of(path)} if path and path.exists() else {}

    async def source(case: Case, question: Question) -> str | None:
        if model and (key := id_of(question)) not in answers:
            request = Request(
                system=question.system,
                turns=[ChatTurn("user", question.text)],
                max_tokens=question.max_tokens,
                temperature=0,
                grammar=question.grammar,
                conversation=digest(question.system),
            )
            answers[key] = (await pool.model(model).complete(request, Unbilled())).text
            if path:
                with path.open("a", encoding="utf-8") as file:
                    print(json.dumps({"id": key, "answer": answers[key]}), file=file)
        return answers.get(id_of(question))

    return source


async def measure(case: Case, folder: Path, source: Source, options: argparse.Namespace) -> tuple[Counter[Any], Asker]:
    game, events, asker = game_of(case, folder), events_of(case), Asker(case, source)
    referee = make_referee(RefereeSettings(model=options.model or "offline/model"), Path())
    try:
        account = await referee.reader(game.public, asker, 0).review(events)
    except NegotiationError as error:
        print(f"  {case['id']}: {error}")
        return Counter({("endings", None): 1, "transcripts": 1, "calls": asker.calls}), asker
    if asker.unanswered:
        return Counter(waiting=1), asker
    row, verdict = Negotiation(game, events, account).score([] if game.public.issues else METRICS)
    tally: Counter[Any] = Counter(marks(case, row, verdict))
    if options.show and (faults := [mark for mark in tally if not mark[1]]):
        print(f"  {case['id']}: {faults}, labelled {case.get('label')}, read as {verdict.ending}")
        for message, move in zip(case["messages"], verdict.moves, strict=True):
            print(f"    {message['role']}: {message['text'][-200:]!r} {message.get('label') or ''} -> {move}")
    tally.update(transcripts=1, calls=asker.calls, checked=account.checked, disagreed=account.disagreed)
    return tally, asker


def report(name: object, tally: Counter[Any]) -> None:
    counts = ("transcripts", "waiting", "calls", "checked", "disagreed")
    print(f"{name}: {', '.join(f'{tally[count]} {count}' for count in counts if tally[count])}", flush=True)
    for what in ("endings", "offers", "terms", "notes", "leaks"):
        right, wrong, unread = (tally[what, mark] for mark in (True, False, None))
        if total := right + wrong + unread:
            print(f"  {what}: {right} of {total} right ({right / total:.1%}), {wrong} wrong, {unread} unread")


async def main(options: argparse.Namespace) -> None:
    overall: Counter[Any] = Counter()
    requests: dict[str, Question] = {}
    async with Pool({}, {}, max_cost=None, spent=0, notify=print) as pool:
        source = oracle if options.oracle else stored(options.replay, pool, options.model)
        for place, file in enumerate(options.files):
            cases, tally = lines_of(file), Counter[Any]()
            if options.sample:
                share = len(range(place, options.sample, len(options.files)))
                cases = random.Random(0).sample(cases, min(share, len(cases)))
            for case in cases:
                marked, asker = await measure(case, file.parent, source, options)
                tally += marked
                requests |= {id_of(question): question for question in asker.unanswered}
            report(file, tally)
            overall += tally
    if len(options.files) > 1:
        report("all", overall)
    if options.requests:
        lines = [{"id": key, "system": each.system, "text": each.text} for key, each in requests.items()]
        options.requests.write_text("".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines), "utf-8")
        print(f"{len(requests)} unanswered requests are in {options.requests}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", help="the referee: provider/name, python/file.py:read or rules")
    parser.add_argument("--sample", type=int, help="read a seeded sample of this many, shared among the files")
    parser.add_argument("--requests", type=Path, help="write the unanswered requests here")
    parser.add_argument("--replay", type=Path, help="take answers from here. With --model, its answers are added")
    parser.add_argument("--oracle", action="store_true", help="answer from the labels")
    parser.add_argument("--show", action="store_true", help="print each transcript that is wrong or unread")
    given = parser.parse_args()
    if not (given.model or given.requests or given.replay or given.oracle):
        parser.error("give --model, --requests, --replay or --oracle")
    asyncio.run(main(given))
