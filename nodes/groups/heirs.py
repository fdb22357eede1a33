"""Hands a server's groups, settings and attachments to the one that its stack puts in its place.

They pass when the server leaves the stack, so a rollback finds the old one untouched. The heir has
the same owner and label. Where there is none yet they wait, until a job of that stack succeeds.
"""

from base64 import b64decode, b64encode
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef, Q

from nodes.groups.actions import join
from nodes.groups.layers import Merged, layer_of
from nodes.groups.models import Attachment, Bequest, Group
from nodes.models import Asset, KeyPair, Node, is_in_no_stack
from project.jobs.models import Job, Status
from project.jobs.run import Run

_LAPSED = Exists(
    Job.objects.filter(
        subject=OuterRef("owner"), status=Status.SUCCEEDED, created_at__gte=OuterRef("since")
    )
)


def bequeath(run: Run, server: Asset) -> None:
    """In the commit in which the server leaves."""
    if not is_in_no_stack(server.owner) and (node := _if_given_anything(server)):
        left = Bequest(
            network_id=node.network_id,
            owner=server.owner,
            label=server.label,
            given=_given(node),
            since=run.job.created_at,
        )
        run.ledger.then(left.save)
        run.ledger.then(partial(_hand_over, server.owner, server.label))


def inherit(run: Run, server: Asset) -> None:
    """In the commit that first stores the server."""
    if not is_in_no_stack(server.owner):
        run.ledger.then(partial(_claim, server.owner, server.label))


def drop_lapsed() -> None:
    if lapsed := list(Bequest.objects.filter(_LAPSED).values_list("id", flat=True)):
        Bequest.objects.filter(id__in=lapsed).delete()


def _if_given_anything(server: Asset) -> Node | None:
    return Node.objects.filter(
        Q(memberships__isnull=False) | Q(layer__isnull=False) | Q(attachments__isnull=False),
        id=server.id,
    ).first()


def _given(node: Node) -> dict[str, Any]:
    attached = node.attachments.all()
    return {
        "groups": list(node.memberships.values_list("group", flat=True)),
        "settings": layer_of(node).tree,
        "files": {a.name: b64encode(a.data).decode() for a in attached if not a.key_pair_id},
        "keys": {a.name: str(a.key_pair_id) for a in attached if a.key_pair_id},
    }


def _claim(owner: str, label: str) -> None:
    if Bequest.objects.filter(owner=owner, label=label).exists():
        drop_lapsed()
        _hand_over(owner, label)


def _hand_over(owner: str, label: str) -> None:
    waiting = Bequest.objects.filter(owner=owner, label=label)
    if heir := Node.objects.filter(owner=owner, asset__label=label).order_by("created_at").last():
        for bequest in waiting.order_by("-id"):
            _give(heir, bequest.given)
        waiting.delete()


def _give(heir: Node, given: dict[str, Any]) -> None:
    """What the heir has been given itself wins. A group or key that is gone stays gone."""
    groups = Group.objects.in_bulk(given["groups"])
    own = list(heir.memberships.values_list("group__name", flat=True))
    names = [groups[each].name for each in given["groups"] if each in groups]
    heir.memberships.all().delete()
    join(heir, [name for name in names if name not in own] + own)
    if given["settings"]:
        layer = layer_of(heir)
        layer.tree = Merged([(heir, given["settings"]), (heir, layer.tree)]).tree
        layer.version += 1
        layer.save()
    attachment = partial(Attachment, network_id=heir.network_id, node=heir)
    files = {name: b64decode(text) for name, text in given["files"].items()}
    rows = [attachment(name=name, data=data, size=len(data)) for name, data in files.items()]
    for name, key_id in given["keys"].items():
        rows += [attachment(name=name, key_pair=key) for key in KeyPair.objects.filter(id=key_id)]
    Attachment.objects.bulk_create(rows, ignore_conflicts=True)
