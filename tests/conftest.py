import sys
from contextlib import ExitStack
from functools import partial
from itertools import count

import pytest
from loopback import Loopback

import haggler


@pytest.fixture(autouse=True)
def own_imports(monkeypatch, tmp_path_factory):
    """Loading an agent puts its folder on the path, where its `agents.py` would hide a library from later tests."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = set(sys.modules)
    yield
    for name in sys.modules.keys() - before:
        if str(vars(sys.modules[name]).get("__file__")).startswith(str(tmp_path_factory.getbasetemp())):
            del sys.modules[name]


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """Gives the run of one of the kinds in `stories`, which is played once."""
    from stories import story

    return partial(story, home=tmp_path_factory.mktemp("stories"))


@pytest.fixture
def serve(monkeypatch):
    """Starts a loopback model server and points every provider at it."""
    with ExitStack() as stack:

        def start(respond, **options):
            server = stack.enter_context(Loopback(respond, **options))
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def play(tmp_path, monkeypatch):
    """`haggler.run`, quietly, in a folder of the test's own, and without drawing the report."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(haggler.Run, "write_report", lambda run: None)
    numbers = count()
    return lambda study, out=None, **options: haggler.run(
        study, out or f"run-{next(numbers)}", **{"progress": False} | options
    )
