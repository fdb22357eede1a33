"""Growth

Each work has a fresh `up`, is warmed at 10 resources, and is then timed at 100, 1,000 and 10,000:
medians of 7, 5 and 3 rounds, but one round of 10,000 volumes. The ratios are from one size to the
next. The templates are like those above. In the funnel one value reads all the others, volumes take
no time, and TOSCA counts by its translation, in which two nodes are seven resources.

Memory is the sum of the peak resident sizes of all of `up`'s processes. So it includes what they
hold when idle, and counts a shared page once for each.
"""

import itertools
import statistics

from tests.benchmarks import shapes, usage, work
from tests.benchmarks.harness import Bench, duration, figure, verdict

SIZES, ROUNDS, MOST = (100, 1000, 10_000), (7, 5, 3), 12


def deploying(deploy, shape):
    return lambda bench, size: deploy(bench, shape(size))


WORKS = {
    "Create independent values": (deploying(work.deploy_values, shapes.independent), ROUNDS),
    "Create layers of 50": (deploying(work.deploy_values, shapes.layers), ROUNDS),
    "Create a chain": (deploying(work.deploy_values, shapes.chain), ROUNDS),
    "Create a funnel": (deploying(work.deploy_values, shapes.funnel), ROUNDS),
    "Create volumes": (deploying(work.deploy_volumes, shapes.independent), (7, 5, 1)),
    "Check CloudFormation": (work.check, ROUNDS),
    "Translate TOSCA": (lambda bench, size: work.translate(bench, size // 7 * 2), ROUNDS),
}


def report(bench, title, values, show):
    ratios = [larger / smaller for smaller, larger in itertools.pairwise(values)]
    bench.row(
        title,
        " → ".join(map(show, values)),
        ratio=", ".join(figure(each, "×") for each in ratios),
        target=f"at most {MOST}×",
        result=verdict(max(ratios) <= MOST),
    )


def run(bench):
    for title, (one_round, rounds) in WORKS.items():
        times, peaks = [], []
        with Bench(bench.folder / shapes.unique()) as fresh:
            one_round(fresh, 10)
            for size, count in zip(SIZES, rounds, strict=True):
                times.append(statistics.median(one_round(fresh, size) for _ in range(count)))
                peaks.append(usage.megabytes(fresh.site, "VmHWM"))
        report(bench, f"{title}: time", times, duration)
        report(bench, f"{title}: memory", peaks, lambda each: figure(each, "MB"))
