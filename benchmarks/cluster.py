"""Two Dask workers against one, and what a cluster adds to each call. Everything stays on 127.0.0.1.

uv run python benchmarks/cluster.py
"""

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests/cluster"))
from fakes import haggling, study
from loopback import Loopback
from nodes import Node

from haggler.runner.session import Limits, execute
from haggler.runner.watcher import Watcher
from haggler.study.plan import make_plan
from haggler.study.source import read_study

LATENCY, CAP, TARGET = 0.25, 4, 1.8


def play(server, folder, nodes=(), **settings):
    """Calls, seconds, and the processor seconds of this process (the server's thread included) and of the nodes."""
    plan = make_plan(read_study(study(max_rounds=3, **settings), {}))
    processes = [psutil.Process(node.process.pid) for node in nodes]

    def read():
        return server.count, time.perf_counter(), time.process_time(), sum(sum(p.cpu_times()[:2]) for p in processes)

    with TemporaryDirectory(dir=folder) as out:
        before = read()
        if problem := execute(plan, Path(out), Limits(cluster=nodes[0].address if nodes else None), Watcher()):
            sys.exit(problem)
        return [after - start for after, start in zip(read(), before, strict=True)]


def main():
    with TemporaryDirectory() as folder, Loopback(haggling, record=False) as server, ExitStack() as stack:
        os.environ.update(server.env)
        nodes, rates = [stack.enter_context(Node(folder))], []
        print(f"Replies take {LATENCY} s, and each worker has {CAP} requests in flight.")
        for name in ("one", "two"):
            nodes.append(stack.enter_context(Node(folder, nodes[0].address, name, env=server.env)))
            assert nodes[-1].address
            server.latency = 0
            play(server, folder, nodes)  # Imports, here and on the worker.
            server.latency = LATENCY
            calls, seconds, *_ = play(server, folder, nodes, repeats=60, providers={"openai": {"concurrency": CAP}})
            rates.append(calls / seconds)
            print(f"  {name}: {calls} calls in {seconds:.1f} s, {rates[-1]:.1f} a second")
        print(f"  ratio: {rates[1] / rates[0]:.2f} (target {TARGET})")

        server.latency = 0
        print("Replies take no time. Processor time for a call, with the test server's counted at the driver:")
        for name, used in (("one machine", ()), ("two workers", nodes)):
            calls, _, here, there = play(server, folder, used, repeats=800)
            print(f"  {name}: {1e3 * here / calls:.2f} ms at the driver, {1e3 * there / calls:.2f} ms on the cluster")
    return rates[1] < TARGET * rates[0]


if __name__ == "__main__":
    sys.exit(main())
