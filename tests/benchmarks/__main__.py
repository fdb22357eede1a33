"""Times Stackyard beside its peers, and prints the method and a table for each benchmark."""

import argparse
import importlib
import inspect
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import pytest

from tests.benchmarks import peers
from tests.benchmarks.harness import Bench
from tests.labs import namespace

NAMES = (
    "engine",
    "waiting",
    "reading",
    "growth",
    "hosts",
    "pages",
    "watchers",
    "features",
    "commands",
    "idle",
)
PAGE = Path(__file__).parents[2] / "docs/performance.md"
# A lab that lacks something ends a benchmark as it would a test.
FAILURES = (Exception, pytest.skip.Exception, pytest.fail.Exception)


def section(module):
    heading, _, method = inspect.getdoc(module).partition("\n\n")
    with tempfile.TemporaryDirectory(prefix="bench") as folder, Bench(folder) as bench:
        module.run(bench)
    return f"## {heading.removesuffix('.')}\n\n{method}\n\n{bench.table()}\n"


def replaced(page, name, text):
    """The page with `text` between the marks of that benchmark."""
    start, end = f"<!-- ./run bench --write {name} -->\n", "<!-- end -->"
    place = re.search(f"{re.escape(start)}(.*?){end}", page, re.DOTALL)
    assert place, f"The page has no {start}"
    return page[: place.start(1)] + text + page[place.end(1) :]


def main():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--write", action="store_true", help=f"put the results in {PAGE.name}")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark is called {min(unknown)}. There are: {', '.join(NAMES)}")
    modules = {
        name: importlib.import_module(f"tests.benchmarks.{name}") for name in options.names or NAMES
    }
    for module in modules.values():
        for peer in getattr(module, "PEERS", ()):
            peers.install(peer)
    namespace.enter()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers stop too.
    status = 0
    for name, module in modules.items():
        print(f"{time.strftime('%X')} {name}", file=sys.stderr, flush=True)
        try:
            text = section(module)
        except FAILURES:  # The others are still worth their minutes.
            print(f"## {name}\n\n**Failed.**\n", flush=True)
            traceback.print_exc()
            status = 1
            continue
        print(text, flush=True)
        if options.write:
            PAGE.write_text(replaced(PAGE.read_text(), name, text))
    return status


if __name__ == "__main__":
    sys.exit(main())
