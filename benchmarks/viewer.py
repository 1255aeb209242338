"""How long each kind of viewer page takes on a run, beside the time to load that run once, which is what a viewer
without an index would spend on every page. Exits with 1 if a page takes 300 ms or more.

    uv run python benchmarks/viewer.py DIR
"""

import html
import re
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from haggler.store.results import load_results

MOST_SECONDS = 0.3
TRIES = 7


def get(server, path):
    start = time.perf_counter()
    server.request("GET", path)
    response = server.getresponse()
    text = response.read().decode()
    assert response.status == 200, (path, response.status)
    return time.perf_counter() - start, text


def links(text, prefix):
    return [html.unescape(link).partition("#")[0] for link in re.findall(f'href="({re.escape(prefix)}[^"]*)"', text)]


def kinds(server):
    """Each try is another address where it can be, so that no search has been made before."""
    cells = sorted(links(get(server, "/")[1], "/list?"), key=len) or ["/list"]
    return {
        "tables": ["/"] * TRIES,
        "list": ["/list"] * TRIES,
        "last page": ["/list?page=999999"] * TRIES,
        "a table's cell": cells[-TRIES:],
        "any risk": ["/list?risk=any"] * TRIES,
        "one negotiation": links(get(server, "/list")[1], "/n/")[:TRIES],
        "search, common": [f"/list?q={word}" for word in ("offer", "price", "can", "the", "you", "I", "e")],
        "search, absent": [f"/list?q=xylophone{number}" for number in range(TRIES)],
        "list during searches": ["/list"] * TRIES,
    }


def main(folder):
    start = time.perf_counter()
    size = load_results(folder).negotiations.height
    baseline = time.perf_counter() - start
    print(f"{size:,} negotiations; loading them takes {baseline:.2f} s")
    start, slowest = time.perf_counter(), 0
    with subprocess.Popen([sys.executable, "-m", "haggler", "view", folder], stdout=subprocess.PIPE, text=True) as view:
        try:
            server = HTTPConnection(urlsplit(view.stdout.readline().strip()).netloc)
            print(f"ready after {time.perf_counter() - start:.1f} s")
            for kind, paths in kinds(server).items():
                times = [get(server, path)[0] for path in paths]
                middle, slowest = median(times), max(slowest, *times)
                print(f"{kind:22}median {middle:.3f} s ({middle / baseline:.1%} of a load), most {max(times):.3f} s")
            start = time.perf_counter()
            while 'id="partial"' in get(server, "/list?q=quagga")[1]:
                time.sleep(0.2)
            print(f"a search for an absent word is complete after {time.perf_counter() - start:.1f} s")
        finally:
            view.terminate()
    return slowest >= MOST_SECONDS


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
