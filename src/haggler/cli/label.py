import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import haggler
from haggler.cli.shared import MaxCost, RunFolder, Set, complain, overrides, resumable, show
from haggler.core.text import printable
from haggler.errors import InputError
lazy from haggler import report
lazy from haggler.api.labelling import check_emotions, disputes, sampled
lazy from haggler.core.events import Event
lazy from haggler.core.money import money
lazy from haggler.importers.cells import parse_money
lazy from haggler.runner.sample import PERSON, Exhibit, answer_label, price_label

_STATES = {"deal": "deal", "reject": "reject", "open": "deadlock"}
_INTRODUCTION = """\
deal: they agreed. reject: one side ended it with no deal. open: it stops with neither.
The first letters of an answer are enough. Enter skips a question, and q stops. Each answer is saved at once."""


def label(
    folder: RunFolder,
    sample: Annotated[int, typer.Option(metavar="N", min=1, help="How many negotiations to label.")] = 50,
    seed: Annotated[int, typer.Option(metavar="S", min=0, max=2**63, help="Chooses the sample.")] = 0,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Who labels, if several people do.")
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Have this model name the emotions instead.")
    ] = None,
    max_cost: MaxCost = None,
    set: Set = None,
    disputed: Annotated[bool, typer.Option("--disputed", help="Only list the turns that were read twice.")] = False,
) -> None:
    """Label a blind sample, and see how far the referee and the intended emotions agree with you."""
    if (model and disputed) or (not model and (set or max_cost is not None)):
        raise InputError("--max-cost and --set go with --model, and --disputed goes alone.")
    if name is not None and (model or disputed or not re.fullmatch(r"\w[\w .'-]{0,39}", name := name.strip())):
        raise InputError(
            "--name takes a person's name, of up to 40 characters, and goes without --model or --disputed."
        )
    if disputed:
        _list_disputes(folder)
        return
    problem, interrupted = None, False
    if model:
        with resumable():
            problem = check_emotions(folder, model, sample, seed, max_cost, overrides(set), complain)
    else:
        try:
            with suppress(EOFError):
                _interview(folder, sample, seed, name)
        except KeyboardInterrupt:
            interrupted = True
    _show_agreement(folder)
    if problem:
        complain(f"Incomplete: {problem}")
    raise typer.Exit(130 if interrupted else 1 if problem else 0)


def _interview(folder: Path, size: int, seed: int, person: str | None) -> None:
    with sampled(folder, size, seed, person.casefold() if person else PERSON) as sample:
        complain(_INTRODUCTION)
        emotion = partial(_choice, {name: name for name in sample.emotions})
        forms: dict[str, tuple[str, Callable[[str], str]]] = {
            "state": (f"How did it end? [{', '.join(_STATES)}]", partial(_choice, _STATES)),
            "price": ("At what price?", lambda text: price_label(parse_money(text))),
        }
        for name in sample.emotion_questions:
            side = name.removesuffix("_emotion")
            forms[name] = f"Which emotion did the {side} show? [{', '.join(sample.emotions)}]", emotion
        for name, (question, settings) in sample.judges.items():
            answers = list(map(answer_label, settings.answer))
            forms[name] = f"{question} [{', '.join(answers)}]", partial(_choice, {each: each for each in answers})
        private = {name for name, (_, settings) in sample.judges.items() if settings.private}
        for number, case in enumerate(sample.cases(), 1):
            if not any(_is_open(case, question) for question in case.expected):
                continue
            facts = [f"{number} of {len(sample)}", case.public.product]
            if retail := case.public.retail_price:
                facts.append(f"listed at {money(retail, case.public.currency)}")
            complain(f"\n--- {', '.join(filter(None, facts))} ---\n{_dialogue(case.messages)}\n")
            secrets = "\n".join(case.secrets)
            for question in sorted(case.expected, key=private.__contains__):
                if secrets and question in private and _is_open(case, question):  # Last, so the rest are blind.
                    complain(secrets)
                    secrets = ""
                if _is_open(case, question) and (answer := _ask(*forms[question])):
                    sample.keep(case, question, answer)


def _is_open(case: Exhibit, question: str) -> bool:
    """Whether the price is asked rests on the person's own answer, so it gives nothing away."""
    return question not in case.given and (question != "price" or case.given.get("state") == "deal")


def _ask(question: str, parse: Callable[[str], str]) -> str | None:
    while True:
        print(printable(question), end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line or not sys.stdin.isatty():
            complain("")
        if not line or (text := line.strip()).lower() in ("q", "quit"):
            raise EOFError
        try:
            return parse(text) if text else None
        except ValueError as error:
            complain(str(error))


def _choice(choices: Mapping[str, str], text: str) -> str:
    if (text := text.lower()) in choices.values():
        return text
    if len(fitting := [value for name, value in choices.items() if name.startswith(text)]) != 1:
        raise ValueError(f"Type one of: {', '.join(choices)}.")
    return fitting[0]


def _dialogue(messages: Iterable[Event]) -> str:
    """Later lines are indented, so that none can pass for the other side's."""
    return "\n".join(f"{message.actor}: " + "\n    ".join(message.text.splitlines()) for message in messages)


def _show_agreement(folder: Path) -> None:
    run = haggler.load(folder)
    if run.results.labels.is_empty():
        complain("There are no labels yet.")
        return
    show([report.all_tables([run.results])["labels"]])
    complain(f"Report: {run.write_report()}")


def _list_disputes(folder: Path) -> None:
    count = 0
    for dispute in disputes(folder):
        count += 1
        describe, ending = dispute.public.describe, dispute.ending
        lines = [f"--- {dispute.id}: {f'deal at {describe(ending.terms)}' if ending.terms else ending.outcome} ---"]
        lines.append(_dialogue(dispute.said))
        for reader, move in dispute.moves.items():
            lines.append(f"  {reader}: {f'{move.act} {describe(move.terms)}'.strip() if move else 'unread'}")
        print(printable("\n".join(lines)), end="\n\n")
    complain(f"Disputed turns: {count:,}.")
