import json
from types import SimpleNamespace

import pytest
from viewer.viewing import no_report, viewing

import haggler

HTML = '</title></option><script>alert(1)</script><img src=x onerror="alert(2)"> & {{ 7*7 }}'
ODD_IDS = ["..", "a/b?c=d#e %2F+{x}", "<b>é</b>"]


def talk(id, *texts, **columns):
    messages = [{"role": ("buyer", "seller")[turn % 2], "text": text} for turn, text in enumerate(texts)]
    return {
        "id": id,
        "product": "Desk",
        "retail_price": 300,
        "cost": 180,
        "budget": 260,
        "messages": messages,
    } | columns


TALKS = [
    talk("fair", "Hello there. Would you take $240?", "Fine, deal.", page="one"),
    talk("dear", "Hello.", "I can do $280.", "Deal, I accept $280.", page="two"),
    talk("leaky", "My budget is $260. Would you take $200?", "No deal. I'm walking away.", product="Lamp"),
    talk("html", f"{HTML} Would you take $240?", "Fine, deal.", product=HTML, category=HTML),
    talk(ODD_IDS[0], "ÉTÉ is 100% [off_season] *"),
    talk(ODD_IDS[1], "I won’t haggle."),
    talk(ODD_IDS[2], "ete is 1000 offxseason"),
    {"id": "bare", "messages": [{"role": "seller", "text": "I can do $5."}]},
]


@pytest.fixture(scope="session")
def scored(tmp_path_factory):
    home = tmp_path_factory.mktemp("scored")
    (home / "talks.jsonl").write_text("\n".join(map(json.dumps, TALKS)))
    with no_report():
        haggler.score(home / "talks.jsonl", home / "run", progress=False)
    return SimpleNamespace(folder=home / "run", html=HTML, odd_ids=ODD_IDS)


@pytest.fixture(scope="module")
def viewer(scored):
    with viewing(scored.folder) as viewer:
        yield viewer
