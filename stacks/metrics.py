"""The metrics of stacks and nodes."""

from collections.abc import Iterator

from prometheus_client.core import Metric

from nodes.batches.models import Reachability
from nodes.models import Node
from project.operating.metrics import counted, gauge
from stacks.models import Stack


def of_stacks_and_nodes() -> Iterator[Metric]:
    stacks, nodes = Stack.objects.live(), Node.objects.all()
    yield counted("stacks", "Stacks that are not deleted.", stacks, status="status")
    yield gauge("stacks_drifted", "As last checked.", stacks.filter(drifted=True).count())
    yield counted("nodes", "Nodes.", nodes, driver="provider__driver", status="status")
    silent = Reachability.objects.filter(reachable=False)
    yield gauge("nodes_unreachable", "Nodes that failed their last check.", silent.count())
