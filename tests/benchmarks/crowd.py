"""Fills a site for `pages`. A few stacks are really deployed, and the rest are their copies."""

import copy
import json
import re
import uuid
from collections import defaultdict
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from nodes.batches.models import Reachability, Result
from nodes.groups.models import Group, Layer, Membership
from nodes.models import Asset, BootLog, Node
from project.jobs.models import Event, Step
from project.networks.models import AuditRecord
from tests.fixtures.templates import attachment, server, two_tier, volume
from tests.fixtures.yard import hot

STACKS, NODES_A_STACK, JOBS_A_STACK = 1000, 10, 5
LONG_LOG, USUAL_LOG, STEPS = 200_000, 160, 1000
TREE = {f"setting{n}": {"port": n, "name": f"value {n}"} for n in range(10)}


def large():
    """A template of 500 resources."""
    resources = {}
    for n in range(125):
        resources |= {name: server(name) for name in (f"web{n}", f"db{n}")}
        resources[f"data{n}"] = volume(f"data{n}")
        resources[f"mount{n}"] = attachment(f"data{n}", f"db{n}")
    return hot(resources)


def deploy(yard):
    """`app` is what the other stacks will be like."""
    for template in (hot(), large()):
        yard.deploy(template, name="large")
    yard.deploy(two_tier(**{f"app{n}": server(f"app{n}") for n in range(6)}))


@transaction.atomic
def grow(yard, batch, stacks):
    """Until there are so many stacks, with everything else in proportion."""
    network = yard.network
    _stacks(network.stacks.get(name="app"), range(network.stacks.count(), stacks))
    _lone_nodes(yard, range(network.nodes.count(), stacks * NODES_A_STACK))
    nodes = list(network.nodes.filter(memberships=None).only("name", "network"))
    _settle(network, nodes)
    _results(batch, nodes)
    AuditRecord.objects.bulk_create(
        AuditRecord(network=network, actor=f"user{n % 40}", action="stack.deploy", target=f"s{n}")
        for n in range(network.audit_records.count(), stacks * 50)
    )
    _events(network, stacks / STACKS)


def _like(row, **changes):
    twin = copy.copy(row)
    twin.pk = uuid.uuid4() if isinstance(row.pk, uuid.UUID) else None
    vars(twin).update(changes)
    return twin


def _stacks(usual, numbers):
    assets, nodes = list(Asset.objects.filter(owner=usual.key)), list(usual.nodes)
    resources, job, rows = list(usual.resources.all()), usual.jobs.first(), defaultdict(list)
    outside = re.compile("|".join(re.escape(each.outside_id) for each in assets))
    for n in numbers:

        def own(value, n=n):
            return json.loads(outside.sub(rf"\g<0>-{n}", json.dumps(value)))

        status = "UPDATE_FAILED" if n % 10 == 0 else usual.status
        stack = _like(usual, name=f"service-{n}", status=status, drifted=n % 70 == 0)
        made = {
            each.id: _like(
                each,
                owner=stack.key,
                outside_id=own(each.outside_id),
                wanted=own(each.wanted),
                facts=own(each.facts),
            )
            for each in assets
        }
        for row in (
            stack,
            *made.values(),
            *(_like(each, stack_id=stack.id) for each in resources),
            *(
                _like(each, owner=stack.key, asset_id=made[each.asset_id].id, name=f"{each}-{n}")
                for each in nodes
            ),
            *(_like(job, subject=stack.key, title=f"Deploy {stack}") for _ in range(JOBS_A_STACK)),
        ):
            row._state.fields_cache = {}
            rows[type(row)].append(row)
    for model, found in rows.items():
        model.objects.bulk_create(found)


def _lone_nodes(yard, numbers):
    Node.objects.bulk_create(
        Node(network=yard.network, provider=yard.provider, name=f"lone{n}", status="stopped")
        for n in numbers
    )


def nest_groups(network):
    """`front` holds ten groups, each of which holds ten more, which share all the nodes."""
    teams, roles = (
        Group.objects.bulk_create(Group(network=network, name=f"{word}{n}") for n in range(count))
        for word, count in (("team", 10), ("role", 100))
    )
    network.node_groups.get(name="front").holds.add(*teams)
    for n, team in enumerate(teams):
        team.holds.add(*roles[n::10])
    Layer.objects.bulk_create(
        Layer(network=network, group=each, tree=TREE) for each in teams + roles
    )


def _settle(network, nodes):
    roles = list(network.node_groups.filter(name__startswith="role"))
    Membership.objects.bulk_create(
        Membership(node=node, group=roles[(n + k) % 100], position=k + 1)
        for n, node in enumerate(nodes)
        for k in range(2)
    )
    Layer.objects.bulk_create(Layer(network=network, node=each, tree=TREE) for each in nodes[::10])
    Reachability.objects.bulk_create(
        Reachability(node=each, reachable=n % 40 > 0, checked_at=timezone.now() + timedelta(days=1))
        for n, each in enumerate(nodes)
    )
    BootLog.objects.bulk_create(
        (
            BootLog(node=each, status="succeeded" if n % 90 else "failed", text="Setting up\n" * 50)
            for n, each in enumerate(nodes)
        ),
        ignore_conflicts=True,
    )


def _results(batch, nodes):
    output = {"stdout": ["up 3 days\n", 10]}
    Result.objects.bulk_create(
        Result(
            job_id=batch,
            position=n + 1,
            node_id=each.id,
            name=each.name,
            status="succeeded",
            exit_code=0,
            output=output,
            likeness=str(n % 20),
        )
        for n, each in enumerate(nodes)
    )


def _events(network, share):
    long = network.stacks.get(name="large").jobs.first()
    others = network.jobs.filter(kind="deploy").exclude(subject=long.subject)
    now, second = timezone.now(), timedelta(seconds=1)
    Step.objects.bulk_create(
        Step(
            job=long,
            name=f"step{n}",
            status="succeeded",
            started_at=now + n // 20 * second,
            finished_at=now + (n // 20 + 1) * second,
        )
        for n in range(long.steps.count(), int(STEPS * share))
    )
    counts = dict.fromkeys(others.filter(events=None).values_list("id", flat=True), USUAL_LOG)
    counts[long.id] = int(LONG_LOG * share) - long.events.count()
    with connection.cursor() as cursor:  # The ORM would take a minute.
        for job, count in counts.items():
            cursor.execute(
                "WITH RECURSIVE line(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM line WHERE n < %s)"
                f" INSERT INTO {Event._meta.db_table} (job_id, at, level, about, status, message)"
                " SELECT %s, %s, 'output', 'web' || (n / 50), '',"
                " 'Unpacking package-' || n || ' (1.2.3-4) over (1.2.3-3) ...' FROM line",
                [count, job.hex, now.replace(tzinfo=None).isoformat(" ")],
            )
