"""Hands over the files that a batch downloaded."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from django.shortcuts import get_object_or_404

from project.errors import Refused
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role


def one_of(access: Access, job: Job, node_id: UUID) -> tuple[str, bytes]:
    access.require(Role.OPERATOR)
    file = get_object_or_404(job.fetched, node_id=node_id)
    access.audit("batch.file", job.title, str(job.results.get(node_id=node_id).name))
    return file.name, file.data


def all_of(access: Access, job: Job) -> Iterator[tuple[str, bytes]]:
    """Each as NODE/NAME. Nodes that share a name are told apart by their ids."""
    access.require(Role.OPERATOR)
    access.audit("batch.file", job.title)
    names = {node: _plain(name) for node, name in job.results.values_list("node_id", "name")}
    counts = Counter(names.values())
    for file in job.fetched.iterator(chunk_size=4):
        name = names[file.node_id]
        folder = name if counts[name] == 1 else f"{name}-{file.node_id}"
        yield f"{folder}/{file.name}", file.data


def _plain(name: str) -> str:
    return re.sub(r"^\.|[^\w.@-]", "_", name)[:100]


def save(path: Path, data: bytes) -> Path:
    """Private to the user, and under a numbered name if its own is taken."""
    names = (path.with_name(f"{path.name}.{n}") if n else path for n in itertools.count())
    free = next(each for each in names if not os.path.lexists(each))
    try:
        free.parent.mkdir(parents=True, exist_ok=True)
        free.touch(0o600, exist_ok=False)
        free.write_bytes(data)
    except OSError as error:
        raise Refused(f"{free} cannot be written: {error.strerror}.") from None
    return free
