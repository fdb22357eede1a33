"""Resources that take time

200 volumes are created on the simulator, each in 0.2 to 2 s. The critical path is the longest sum
of those times along the dependencies, which no engine can beat. In the layers each volume depends
on two of the layer before. Of 3 rounds, the one with the median excess is shown.
"""

from functools import partial

from nodes.drivers.simulator.settings import SimulatorSettings
from tests.benchmarks import shapes, work
from tests.benchmarks.harness import duration, figure, verdict

DELAYS = {"least_delay": 0.2, "most_delay": 2}
SHAPES = {
    "200 independent": partial(shapes.independent, 200),
    "10 layers of 20": partial(shapes.layers, 200, width=20),
}
MOST_PERCENT = 5


def critical_path(graph, delay_of):
    ends = {}
    for name, reads in graph.items():
        ends[name] = max((ends[each] for each in reads), default=0) + delay_of(name)
    return max(ends.values())


def one_round(bench, graph):
    seconds = work.deploy_volumes(bench, graph)
    least = critical_path(graph, SimulatorSettings(**DELAYS).delay_of)
    assert seconds >= least, "The simulator did not take its time."
    return 100 * (seconds / least - 1), seconds, least


def run(bench):
    work.deploy_volumes(bench, shapes.chain(3))
    bench.job("PATCH", f"{work.NETWORK}/providers/simulator", {"settings": DELAYS})
    for title, graph in SHAPES.items():
        _, (excess, seconds, least), _ = sorted(one_round(bench, graph()) for _ in range(3))
        bench.row(
            title,
            duration(seconds),
            f"The critical path: {duration(least)}",
            f"{figure(excess, '%')} over",
            f"within {MOST_PERCENT}%",
            verdict(excess <= MOST_PERCENT),
        )
