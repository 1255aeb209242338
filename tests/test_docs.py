"""The manual's examples work as they are printed, and its links lead somewhere.

A block with a title is saved as that file. `python` and `sh` blocks are run, and `yaml` blocks checked as studies.
Commands in other blocks are too slow or need a person, so only their options are checked, unless they are dry runs.
A `text` block straight after an `sh` block is part of what that prints.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from fakes import refereeing
from typer.testing import CliRunner

import haggler
from haggler.cli import app
from haggler.study.document import parse_yaml

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    link = r'(?:\]\(|<img src=")(?!https?:)([^)#"]*)#?([^)"]*)'
    for path, anchor in re.findall(link, page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def commands(text):
    """Each command's arguments, and the exit status that its comment gives."""
    lines = (
        line.removeprefix("pip install uv && ").removeprefix("uv run ") for line in text.replace("\\\n", "").split("\n")
    )
    return [
        (shlex.split(line, comments=True)[1:], 1 if line.endswith("# exits with 1") else 0)
        for line in lines
        if line.startswith("haggler ")
    ]


def unwrapped(text):
    return " ".join(text.split())


@each_page
def test_examples(page, serve, tmp_path, monkeypatch):
    serve(refereeing)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy("examples/function_agent.py", "agent.py")
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    for _, title, text in blocks:
        if title:
            Path(title).write_text(text, encoding="utf-8")
    printed = None
    for language, title, text in blocks:
        if language == "text" and printed is not None:
            assert unwrapped(text) in unwrapped(printed)
        elif language == "python":
            exec(text, names := {})
            for test in (value for name, value in names.items() if name.startswith("test_")):
                test(tmp_path / "pytest")
        elif language == "yaml" and not title and "jobs" not in (study := parse_yaml(text, page.name).data):
            plays = "model" in study or "model" in study.get("seller", {})
            assert haggler.forecast(study, model=None if plays else "scripted/linear").planned
        printed = None
        for (name, *arguments), status in commands(text):
            if language == "sh" or "--dry-run" in arguments:
                result = CliRunner().invoke(app, [name, *arguments], catch_exceptions=False)
                assert result.exit_code == status, result.output
                printed = result.stdout if language == "sh" else None
            else:
                typer.main.get_command(app).commands[name].make_context(name, arguments)
