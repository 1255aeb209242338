"""Times each command and its Python twin: on a small input, and on ten times the usual one.

    uv run benchmarks/commands.py [NAME...] [--run FOLDER...]

With `--run`, it times those that read a run, on the folders that `scale.py` leaves.
"""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import HAGGLER, MODEL, TYPED, measure
from server import REMARKS, serving

Twins = tuple[list[object], str]
"""A command's arguments, and the Python that does the same. Either may be empty."""
JOBS: dict[str, tuple[Callable[[int, Path], Twins], int, int]] = {}
MARKET = Path(__file__).parents[1] / "examples" / "market.yaml"


def job(small: int, large: int) -> Callable[[Any], Any]:
    return lambda make: JOBS.setdefault(make.__name__, (make, small, large))


def played(study: object, settings: dict[str, Any], *flags: str, call: str = "run", **options: Any) -> Twins:
    given = [part for name, value in settings.items() for part in ("--set", f"{name}={json.dumps(value)}")]
    code = f"haggler.{call}({str(study)!r}, 'python', set={settings!r}, **{options!r})"
    return ["run", study, "--out", "command", *given, *flags], code


@job(350, 100_000)
def dry_run_products(size: int, folder: Path) -> Twins:
    rows = (f"Product {n},{100 + n},{70 + n // 2},category {n % 20}\n" for n in range(size))
    (folder / "products.csv").write_text("name,retail_price,cost,category\n" + "".join(rows))
    return played("emotions", {"model": MODEL, "products": "products.csv"}, "--dry-run", call="forecast")


@job(18, 7_200)
def scripted_demo(size: int, folder: Path) -> Twins:
    return played("scripted-demo", {"sample": min(size // 18, 200), "repeats": max(size // 3600, 1)})


@job(24, 1_200)
def cross_play(size: int, folder: Path) -> Twins:
    return played("cross-play", {"model": ["scripted/linear", "scripted/boulware"], "repeats": size // 24})


@job(5, 500)
def five_parties(size: int, folder: Path) -> Twins:
    (folder / "river.yaml").write_text(f"game: river\nmodel: scripted/linear\nrepeats: {size // 5}\n")
    return played("river.yaml", {})


@job(3, 1_500)
def own_game(size: int, folder: Path) -> Twins:
    return played(MARKET, {"repeats": size // 3})


@job(20, 5_000)
def benchmark(size: int, folder: Path) -> Twins:
    return played("benchmark", {"model": "scripted/linear", "sample": size // 4})


@job(72, 720)
def batch(size: int, folder: Path) -> Twins:
    return played("emotions", {"model": MODEL, "sample": size // 72, "repeats": 1}, "--batch", "-y", batch=True)


@job(5, 2)
def pilot_to_points(size: int, folder: Path) -> Twins:
    return played("emotions", {"model": MODEL, "precision": size / 100}, "--pilot", "-y", call="pilot")


@job(36, 5_760)
def audit(size: int, folder: Path) -> Twins:
    command = ["audit", "scripted/boulware", "--role", "buyer", "--set", f"sample={size // 36}", "--out", "command"]
    return command, f"haggler.audit('scripted/boulware', 'buyer', 'python', set={{'sample': {size // 36}}})"


def logs(size: int, folder: Path) -> None:
    draw = random.Random(0)
    with (folder / "logs.jsonl").open("w") as file:
        for number in range(size):
            asks = [f"{draw.choice(REMARKS)} My price is ${990 - 9 * n}." for n in range(5)]
            bids = [f"I can offer ${600 + 20 * n + number % 17}." for n in range(5)]
            texts = [text for pair in zip(bids, asks, strict=True) for text in pair]
            chat = [{"role": ("buyer", "seller")[turn % 2], "text": text} for turn, text in enumerate(texts)]
            chat.append({"role": "buyer", "text": "Deal. I accept $954."})
            known = {"id": number, "product": f"Desk {number % 300}", "retail_price": 1000, "cost": 700}
            print(json.dumps(known | {"messages": chat}), file=file)


@job(10, 10_000)
def score(size: int, folder: Path) -> Twins:
    logs(size, folder)
    return ["score", "logs.jsonl", "--out", "command"], "haggler.score('logs.jsonl', 'python')"


@job(10, 10_000)
def score_with_referee_and_gate(size: int, folder: Path) -> Twins:
    logs(size, folder)
    command = ["score", "logs.jsonl", "--out", "command", "--referee", MODEL, "--role", "seller", "--gate", "-y"]
    return command, f"haggler.score('logs.jsonl', 'python', referee={MODEL!r}, role='seller', gate=True)"


@job(1, 10_000)
def env_episodes(size: int, folder: Path) -> Twins:
    study = {"game": "price", "seller": {"model": "scripted/linear"}}
    return (
        [],
        f"env = haggler.env({study!r}, role='buyer')\nfor seed in range({size}):\n env.reset(seed=seed)\n"
        " while not any(env.step({'act': 'offer', 'price': 1, 'text': 'I offer $1.'})[2:4]): pass",
    )


@job(99, 99)
def check_referee(size: int, folder: Path) -> Twins:
    return ["check-referee", MODEL, "--out", "command"], f"haggler.check_referee({MODEL!r}, 'python')"


def emotions_played(size: int, folder: Path) -> dict[str, Any]:
    """Leaves a run that the rules have read where each twin will look, and returns its settings."""
    settings = {"model": MODEL, "sample": size // 72, "repeats": 1}
    measure(*HAGGLER, *played("emotions", settings | {"referee": "rules"}, "-y")[0], folder=folder)
    shutil.copytree(folder / "command", folder / "python")
    return settings


@job(72, 7_200)
def read_again(size: int, folder: Path) -> Twins:
    return played("emotions", emotions_played(size, folder) | {"referee": MODEL}, "-y")


@job(5, 500)
def label(size: int, folder: Path) -> Twins:
    logs(20 * size, folder)
    measure(*HAGGLER, "score", "logs.jsonl", "--out", "command", folder=folder)
    (folder / TYPED).write_text("deal\n954\n" * size)
    return ["label", "command", "--sample", size], ""


@job(3, 200)
def play_rounds(size: int, folder: Path) -> Twins:
    (folder / TYPED).write_text("I can offer $1.\n" * (size + 1))
    return ["play", "--set", f"max_rounds={size}"], ""


def on_a_run(run: str) -> dict[str, Twins]:
    load = f"haggler.load({run!r})"
    return {
        "report": (["report", run, "--output", "report.html"], f"{load}.write_report()"),
        "report --by": (["report", run, "--by", "category", "--output", "by.html"], f"{load}.summary('category')"),
        "compare": (["compare", run, run], f"haggler.compare({run!r}, {run!r})"),
        "export": (["export", run, "--format", "csv"], f"{load}.negotiations"),
        "export messages": (["export", run, "--table", "messages", "--format", "csv"], f"{load}.messages"),
        "init --like": (["init", "again.yaml", "--like", run], f"{load}.study"),
    }


def show(name: str, twins: Twins, folder: Path) -> None:
    arguments, code = twins
    command = measure(*HAGGLER, *arguments, folder=folder) if arguments else ""
    python = measure(sys.executable, "-c", f"import haggler\n{code}", folder=folder) if code else ""
    print(f"{name:38}{command!s:32} | {python}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help=", ".join(JOBS))
    parser.add_argument("--run", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    print(f"{'':38}{'the command':32} | Python")
    for run in options.run:
        for name, twins in on_a_run(str(run.resolve())).items():
            with tempfile.TemporaryDirectory() as folder:
                show(f"{name}, {run.name}", twins, Path(folder))
    if options.run:
        return
    show("--help", (["--help"], "haggler.run"), Path())
    with serving("--planted") as env:
        os.environ.update(env)
        for name in options.names or JOBS:
            make, *sizes = JOBS[name]
            for size in dict.fromkeys(sizes):
                with tempfile.TemporaryDirectory() as folder:
                    show(f"{name}, {size:,}", make(size, Path(folder)), Path(folder))


if __name__ == "__main__":
    main()
