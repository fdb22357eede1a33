from types import ModuleType

from tests.benchmarks import shapes
from tests.benchmarks.__main__ import NAMES, PAGE, replaced, section
from tests.benchmarks.waiting import critical_path

SECTION = """\
## Sorting

Once each.

| Work | Stackyard | Peer | Ratio | Target | Result |
| --- | --- | --- | --- | --- | --- |
| Short | 250 ms | Hare: 1.50 s | 6.00× | at least 5× | met |
| Long | 2.00 s | Hare: 3.00 s | 1.50× | at least 5× | **missed** |
| Long | 2.00 s | Tortoise: missing |  | at least 2× | **not measured** |
| Memory | 1,200 MB |  |  | at most 400 MB | **missed** |
"""


def test_a_section_tells_met_from_missed_and_from_missing():
    def run(bench):
        bench.compare("Short", 0.25, "Hare", 1.5, times=5)
        bench.compare("Long", 2.0, "Hare", 3.0, times=5)
        bench.compare("Long", 2.0, "Tortoise", bench.program("no-such-tortoise"), times=2)
        bench.limit("Memory", 1200.4, 400, "MB")

    module = ModuleType("sorting", "Sorting.\n\nOnce each.\n")
    module.run = run
    assert section(module) == SECTION


def test_writing_replaces_only_the_section_of_that_benchmark():
    page = PAGE.read_text()
    for name in NAMES:
        page = replaced(replaced(page, name, "stale \\1\n"), name, f"fresh {name}\n")
    assert "stale" not in page
    assert all(page.count(f"-->\nfresh {name}\n<!--") == 1 for name in NAMES)
    assert page.startswith("# Performance\n") and "## Measured by hand" in page


def test_the_critical_path_is_the_slowest_way_through():
    graph = {"a": [], "b": [], "c": ["a", "b"], "d": ["a"]}
    assert critical_path(graph, {"a": 1, "b": 4, "c": 2, "d": 3}.get) == 6
    assert critical_path(shapes.layers(200, width=20), lambda name: 1) == 10
    assert critical_path(shapes.chain(100), lambda name: 1) == 100
