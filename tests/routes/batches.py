from nodes.batches.models import KIND, Fetched, Result
from nodes.ssh import keys
from project.jobs.control import submit
from project.networks.models import Role

PAGES = {
    "batches": (Role.VIEWER, None, ""),
    "batch-new": (Role.OPERATOR, Role.OPERATOR, ""),
    "batch": (Role.VIEWER, None, "batch"),
    "batch-again": (None, Role.OPERATOR, "batch"),
    "batch-output": (Role.VIEWER, None, "batch batch_node"),
    "batch-file": (None, Role.OPERATOR, "batch batch_node"),
}
BATCHES = "networks/{network}/batches"
KEY = {"key": keys.generate().public}
FIELDS = {
    "command": {"command": "true"},
    "script": {"text": "true"},
    "upload": {"path": "file", "content": ""},
    "download": {"path": "file"},
    "authorize": KEY,
    "revoke": KEY,
    "facts": {},
}
BODIES = {
    **{
        ("POST", f"{BATCHES}/{kind}"): ({"references": ["all"], **fields}, 403)
        for kind, fields in FIELDS.items()
    },
    ("GET", BATCHES + "/{uuidstr:batch}/files/{uuidstr:batch_node}"): (None, 403),
}


def things(yard):
    job = submit(yard.network, KIND, "Download motd: web", {})
    Result.objects.create(job=job, position=0, node_id=job.id, name="web", status="succeeded")
    Fetched.objects.create(job=job, node_id=job.id, name="motd", data=b"hello")
    return {"batch": job.id, "batch_node": job.id}
