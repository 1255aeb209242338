"""Times each command that reads a run, and its Python twin, on the folders given. With none, those that need no run.

uv run benchmarks/commands.py [RUN...]
"""

import sys
import tempfile
from pathlib import Path

from measure import HAGGLER, MODEL, measure


def python(code: str, *arguments: object) -> list[object]:
    return [sys.executable, "-c", f"import sys, haggler; {code}", *arguments]


def on_a_run(run: str, scratch: Path) -> dict[str, list[object]]:
    export = [*HAGGLER, "export", run]
    return {
        "report": [*HAGGLER, "report", run, "--output", scratch / "report.html"],
        "compare": [*HAGGLER, "compare", run, run],
        "export negotiations, jsonl": export,
        "export negotiations, parquet": [*export, "--output", scratch / "out.parquet"],
        "export messages, csv": [*export, "--table", "messages", "--format", "csv"],
        "export calls, csv": [*export, "--table", "calls", "--format", "csv"],
        "load().negotiations": python("haggler.load(sys.argv[1]).negotiations", run),
        "load().summary()": python("haggler.load(sys.argv[1]).summary()", run),
    }


def from_nothing(scratch: Path) -> dict[str, list[object]]:
    rows = (f"Product {n},{100 + n},{70 + n // 2},category {n % 20}\n" for n in range(100_000))
    (catalogue := scratch / "large.csv").write_text("name,retail_price,cost,category\n" + "".join(rows))
    issue = "{options: [a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11], prefers_last: %s}"
    issues = "".join(f"  topic {name}: {issue % ('one', 'two')[n % 2]}\n" for n, name in enumerate("ABCDEFGHIJ"))
    (game := scratch / "ten.yaml").write_text(f"description: Ten.\nparties: [One, Two]\nissues:\n{issues}")
    (study := scratch / "study.yaml").write_text(f"game: {game.name}\nmodel: scripted/linear\nrepeats: 250\n")
    dry = [*HAGGLER, "run", "emotions", "--model", MODEL, "--dry-run"]
    axes = ["--set", "agents.temperature=[0,0.2,0.4,0.6,0.8,1]", "--set", f"max_rounds={list(range(1, 21))}"]
    return {
        "--help": [*HAGGLER, "--help"],
        "list": [*HAGGLER, "list"],
        "dry run of emotions": dry,
        "dry run, 8,640 conditions": [*dry, *axes],
        "dry run, 100,000 products": [*dry, "--set", f"products={catalogue}"],
        "run scripted-demo": [*HAGGLER, "run", "scripted-demo", "--out", scratch / "a"],
        "haggler.run(scripted-demo)": python("haggler.run('scripted-demo', sys.argv[1])", scratch / "b"),
        "500 ten-issue games": [*HAGGLER, "run", study, "--out", scratch / "c"],
        "audit scripted/boulware": [*HAGGLER, "audit", "scripted/boulware", "--role", "buyer", "--out", scratch / "d"],
    }


if __name__ == "__main__":
    for run in sys.argv[1:] or [""]:
        with tempfile.TemporaryDirectory() as scratch:
            print(run)
            for name, command in (on_a_run(run, Path(scratch)) if run else from_nothing(Path(scratch))).items():
                print(f"  {name:30}{measure(*command)}", flush=True)
