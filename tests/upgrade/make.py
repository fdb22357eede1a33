"""`python -m tests.upgrade.make` stores a data directory of this version, and what it answers."""

import json
import os
import socket
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from project.version import VERSION
from tests.labs import namespace
from tests.labs.installs import CHECKOUT
from tests.labs.processes import wait_until
from tests.labs.site import Site
from tests.upgrade import answers, calls, filling

STORED = Path(__file__).with_name("homes")
KEPT = ("home/stackyard.sqlite3", "home/keys/secret", "home/keys/encryption", "record.json")

EMPTY_MODELS = """
from django.apps import apps

for model in apps.get_models():
    if not (model.__module__.startswith(("django", "allauth")) or model._base_manager.exists()):
        print(model._meta.label)
"""
ONLY_DURING_WORK = {
    "groups.Bequest",
    "jobs.Worker",
    "nodes.AbandonedMarker",
    "provisioning.Hold",
    "states.Claim",
}
ONLY_OF_REAL_NODES = {
    "batches.Facts",
    "batches.Fetched",
    "control.Sighting",
    "machines.Lease",
    "nodes.HostKey",
}


def make(folder):
    with Site(folder, environment=calls.ENVIRONMENT) as site:
        credentials = filling.fill(site)
        wait_until(lambda: "Reachability" not in site.python(EMPTY_MODELS), "the chores")
    with answers.at_rest(site):
        said = {path: answers.ask(site, path) for path in answers.paths(site)}
    (folder / "record.json").write_text(json.dumps(credentials | {"answers": said}, indent=1))
    if empty := set(site.python(EMPTY_MODELS).split()) - ONLY_DURING_WORK - ONLY_OF_REAL_NODES:
        sys.exit(f"Nothing is stored in {', '.join(sorted(empty))}. Add that to filling.py.")
    with closing(sqlite3.connect(folder / KEPT[0])) as database:
        database.execute("VACUUM")  # Or deleted rows would stay, such as a worker's host name.


def store(folder):
    for name in KEPT:
        for trace in folder, CHECKOUT, sys.prefix, f"{socket.gethostname()}:":
            if os.fsencode(trace) in (folder / name).read_bytes():
                sys.exit(f"{name} tells of this machine: {trace}")
    STORED.mkdir(exist_ok=True)
    with tarfile.open(path := STORED / f"{VERSION}.tar.xz", "w:xz") as archive:
        for name in KEPT:
            archive.add(folder / name, name, filter=_ownerless)
    print(f"Wrote {path.relative_to(CHECKOUT)}, {path.stat().st_size // 1000} kB.")


def _ownerless(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    namespace.enter()
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        store(Path(scratch))
