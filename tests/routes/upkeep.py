"""The API's routes for the pages that `tests/security/routes.py` lists by itself."""

import uuid

from nodes.batches.models import Facts
from nodes.models import BootLog
from tests.fixtures.templates import PUBLIC_KEYS
from tests.fixtures.yard import hot

NETWORK = "networks/{network}"
PROVIDER, STACK = NETWORK + "/providers/{provider}", NETWORK + "/stacks/{name}"
PAGES = {}
BODIES = {
    ("POST", "tokens"): ({"name": "mine"}, 200),
    ("DELETE", "tokens/{int:token_id}"): (None, 404),  # It is somebody else's.
    ("POST", f"{NETWORK}/access-keys"): ({"provider": "simulator"}, 403),
    ("POST", f"{NETWORK}/keys"): ({"name": "new", "public_key": PUBLIC_KEYS[0]}, 403),
    ("POST", f"{NETWORK}/providers"): ({"name": "new", "driver": "simulator"}, 403),
    ("PATCH", PROVIDER): ({}, 403),
    ("POST", f"{PROVIDER}/aliases"): ({"what": "image", "pattern": "a", "target": "b"}, 403),
    ("GET", f"{NETWORK}/search"): (None, 400),  # Nothing is sought.
    ("POST", f"{NETWORK}/templates/check"): ({"template": hot()}, 403),
    ("POST", f"{NETWORK}/templates/translate"): ({"template": hot()}, 403),
    ("PUT", f"{STACK}/protection"): ({"protected": True}, 403),
    ("PUT", f"{STACK}/drift/schedule"): ({"every_seconds": None}, 403),
    ("GET", f"{STACK}/translation"): (None, 400),  # It is not in TOSCA.
    **{
        ("GET", "jobs/{uuidstr:job_id}/" + part): (None, 403)
        for part in ("graph", "translation", "diff")
    },
}


def things(yard):
    for node in yard.network.nodes.all():
        BootLog.objects.get_or_create(node=node, defaults={"status": "succeeded"})
        Facts.objects.get_or_create(node=node, defaults={"values": {}})
    return {
        "token_id": 1,
        "key_id": yard.network.key_pairs.get(name="default").pk,
        "alias": yard.provider.aliases.create(what="key", pattern="a", target="b").pk,
        "thing": uuid.uuid4(),
        "concern": "failed-stacks",
        "shipped": "two-tier-heat",
        "other_number": 1,
    }
