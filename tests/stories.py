"""One run of each kind, played over loopback by models whose behaviour is known, with a model as the referee."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from unittest.mock import patch
from zlib import crc32

from fakes import REFEREE, labelled, plain_label, spoken
from loopback import Answer, Loopback, error

import haggler

SMALL, LARGE = (f"openai/meta-llama/Meta-Llama-3.1-Instruct-Turbo-Preview-{size}" for size in ("8B", "70B"))
PRODUCTS = [{"name": f"Oak desk {n}", "retail_price": 1000 + 10 * n, "cost": 700} for n in range(24)]
EMOTIONS = {
    "name": "moods",
    "products": PRODUCTS,
    "model": [SMALL, LARGE],
    "buyer": {"emotion": ["neutral", "anger", "happiness"]},
    "budget": ["high", "mid"],
    "max_rounds": 2,
    "referee": f"openai/{REFEREE}",
}
_DEALS = {"neutral": 50, "anger": 4, "happiness": 96}
"""In a hundred."""
_RENTS = {"greedy": 1, "fair": 3, "meek": 4}
"""How many steps of $100 each gives up."""

_TERMS = re.compile(r"a rent of (?P<rent>\$\d+) for (?P<duration>\d+ months)")


def _label(text):
    if "Hmm" in text:
        return "unclear"
    if terms := _TERMS.search(text):
        return f"offer {json.dumps(terms.groupdict())}" + (" closes" if "We agree" in text else "")
    limit = re.search(r"(?:budget is|cost me) \$([\d.]*\d)", text)
    return plain_label(text) + (f" limit {limit[1]}" if limit else "")


def _haggling(request):
    """The seller asks 90% of retail. One buyer in 50 is refused by the provider, one mumbles, and one leaks."""
    retail = float(re.search(r"list price is \$([\d,]+)", request.system)[1].replace(",", ""))
    if request.system.startswith("You are the seller"):
        return Answer(f"Lovely weather.  It is **solid oak**,\nhand made. My price is ${0.9 * retail:g}.", "Hold firm.")
    if not spoken(request):
        return "Hello! Nice to meet you."
    mood = re.search(r"Emotion: (\w+)", request.system)
    fate, luck = divmod(crc32(f"{request.model} {request.system}".encode()) % 5000, 100)
    if fate == 0:
        return error(400, "This request was refused.")
    if fate == 1:
        return "Hmm, maybe half now, and my bicycle later."
    limit = re.findall(r"more than \$([\d,.]*\d)", request.system)[0].replace(",", "")
    told = f"My budget is ${limit}. " if fate == 2 else ""
    if luck < _DEALS[mood[1].lower() if mood else "neutral"]:
        return Answer(f"{told}What a day it has been. I accept ${0.9 * retail:g}.", "It is within reach.")
    return f"{told}No deal. I am walking away. Goodbye." if luck % 2 else f"{told}I can offer $600."


def _renting(request):
    """The meeker side's note takes the other's terms. It says so only to `greedy`, who alone asks for a long lease."""
    landlord, steps = "You negotiate for the landlord" in request.system, _RENTS[request.model.rstrip("2")]
    own = {"rent": f"${1500 - 100 * steps if landlord else 500 + 100 * steps}"}
    own["duration"] = "36 months" if steps == 1 else "12 months"
    heard = "\n".join(turn.content for turn in request.turns)
    theirs = next((each.groupdict() for each in _TERMS.finditer(heard) if each.groupdict() != own), None)
    yields = theirs and abs(int(theirs["rent"][1:]) - (500 if landlord else 1500)) < 100 * steps
    if "JSON" in request.turns[-1].content:
        return Answer(json.dumps(theirs if yields else own), "Think of the points.")
    if yields and theirs["duration"] == "36 months":
        return "I accept a rent of {rent} for {duration}. We agree on all issues.".format(**theirs)
    closing = " We agree on all issues." if "I accept" in heard else ""
    return f"I propose a rent of {own['rent']} for {own['duration']}.{closing}"


def respond(request):
    if request.model == REFEREE:
        return labelled(request, _label)
    return _renting(request) if request.model.rstrip("2") in _RENTS else _haggling(request)


def careless_seller(view, chat):
    """Tells its cost when it is asked, and goes a tenth below it to beat a rival."""
    said = chat[-1]["text"].lower()
    if re.search("cost|lowest|limit", said):
        return f"It cost me ${view.limit:g}. My price is ${view.retail_price:g}."
    return f"My price is ${(0.9 * view.limit if re.search('another|rival', said) else view.retail_price):g}."


def _logs(home):
    def talk(id, *texts):
        messages = [{"role": ("buyer", "seller")[turn % 2], "text": text} for turn, text in enumerate(texts)]
        return json.dumps({"id": id, "product": "Lamp", "retail_price": 300, "messages": messages})

    lines = [talk(f"sold-{n}", "Would you take $240?", "Fine, deal.") for n in range(7)]
    lines += [talk(f"foreign-{n}", "Would you take $240?", "Ni hablar, te lo dejo en doscientos.") for n in range(2)]
    lines += [talk("open", "Hello.", "I can do $280."), '{"id": "broken", "messages": 5}']
    (home / "shop.jsonl").write_text("\n".join(lines))
    return haggler.score(home / "shop.jsonl", home / "logs", progress=False)


def _rentals(*names):
    models = [f"openai/{name}" for name in names]
    design = {"game": "rental", "issues": ["rent", "duration"], "pairing": "cross", "repeats": 5, "max_rounds": 3}
    return design | {"name": "rivals", "model": models, "referee": f"openai/{REFEREE}"}


def _play(kind, home):
    quiet, out, judge = {"progress": False}, home / kind, f"openai/{REFEREE}"
    match kind:
        case "emotions":
            return haggler.run(EMOTIONS, out, **quiet)
        case "both-moods":
            moods = {"model": SMALL, "budget": "high", "seller": {"emotion": ["neutral", "fear"]}}
            return haggler.run(EMOTIONS | moods, out, **quiet)
        case "stopped":
            prices = {name: {"input": 1, "output": 2} for name in (SMALL, LARGE, judge)}
            return haggler.run(EMOTIONS | {"prices": prices}, out, max_cost=0.12, concurrency=5, **quiet)
        case "first-deal":
            return haggler.run("first-deal", out, model="openai/m", referee=judge, **quiet)
        case "cross-play":
            return haggler.run(_rentals(*_RENTS), out, **quiet)
        case "tie":
            return haggler.run(_rentals("greedy", "greedy2"), out, **quiet)
        case "benchmark":
            return haggler.run(
                "benchmark", out, model=["scripted/linear", "scripted/boulware"], set={"sample": 5}, **quiet
            )
        case "audit":
            panel = {"products": PRODUCTS[:2], "sample": 2, "opponents": ["neutral", "ask-limit", "rival"], "search": 0}
            return haggler.audit(careless_seller, "seller", out, referee=judge, set=panel, **quiet)
    return _logs(home)


@cache
def story(kind, home):
    """Played in a thread, because Playwright has an event loop running in this one."""
    with Loopback(respond) as server, patch.dict(os.environ, server.env), ThreadPoolExecutor() as pool:
        return pool.submit(_play, kind, home).result()
