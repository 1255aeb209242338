"""With 15% of calls failing and ten kills at random moments, are the results those of an undisturbed run?"""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from measure import HAGGLER, MODEL, measure
from server import serving

import haggler

RUN = [*HAGGLER, "run", "emotions", "--model", MODEL, "--set", "sample=20", "--set", "repeats=1", "--out"]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        calm, rough = Path(scratch, "calm"), Path(scratch, "rough")
        with serving("--planted") as env:
            measure(*RUN, calm, env=env)
        with serving("--planted", "--faults", "0.15", "--latency", "0.05") as env:
            for _ in range(10):
                with subprocess.Popen([*RUN, rough], env=os.environ | env, stderr=subprocess.DEVNULL) as process:
                    time.sleep(random.uniform(1.2, 2.5))
                    assert process.poll() is None, "the run ended before it could be killed"
                    process.kill()
            print(f"{haggler.load(rough).negotiations.height} had ended after the last kill")
            print(f"the rest: {measure(*RUN, rough, env=env)}")
        a, b = haggler.load(calm), haggler.load(rough)
        same = a.negotiations.drop("cost_usd").equals(b.negotiations.drop("cost_usd")) and a.messages.equals(b.messages)
        print(f"{a.negotiations.height} negotiations, {a.messages.height} messages: {'same' if same else 'DIFFERENT'}")
        raise SystemExit(not same)


if __name__ == "__main__":
    main()
