"""Replaces a node's copy of the project, its packages, its identity and what is attached."""

from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from nodes.batches.errand import Stop
from nodes.batches.sessions import as_root, inside
from nodes.groups import attachments
from nodes.models import Node
from nodes.provisioning import trees
from nodes.provisioning.models import Stage
from nodes.provisioning.steps import SEED, Step, say, store
from nodes.provisioning.supplies import supplies_of
from nodes.provisioning.trees import File, Tree
from nodes.software.runs import guest_script
from project.errors import Refused
from project.jobs.run import Failure

if TYPE_CHECKING:
    from nodes.ssh.client import Result, Session

MOST_SECONDS = 1800
MOST_MASKED_LINES = 2000


def steps(stop: Stop) -> list[Step]:
    return [Step("the files", "", partial(_seed, stop))]


async def _seed(stop: Stop) -> None:
    supplies = await supplies_of(stop.run)
    try:
        identity = identity_of(stop.node, supplies.identities)
    except Refused as fault:
        raise Failure(f"The identities: {fault}") from None
    own = trees.within("identity", identity) | _attached(stop)
    await _send(stop, supplies.archive, own)
    store(stop, Stage.SEED, versions=supplies.versions, files=supplies.files | trees.digests(own))
    store(stop, Stage.SEED, secrets=_telling_lines(own))
    for source, version in supplies.versions.items():
        say(stop, f"{source}: {version}")
    if supplies.identities and not identity:
        say(stop, f'The identities have no folder "{stop.node.name}", so it has got none.')


def identity_of(node: Node, identities: Tree) -> Tree:
    """The folder NAME@PROVIDER, or else NAME. One that could mean another node goes to neither."""
    for folder in (f"{node.name}@{node.provider.name}", node.name):
        if tree := trees.under(identities, folder):
            name, _, provider = folder.rpartition("@")
            others = node.network.nodes.exclude(id=node.id).exclude(status="leased")
            if others.filter(name=folder) | others.filter(name=name, provider__name=provider):
                raise Refused(
                    f'The folder "{folder}" fits several nodes, so none gets it. '
                    "Call it NAME@PROVIDER, or give the nodes different names."
                )
            return tree
    return {}


def _attached(stop: Stop) -> Tree:
    attached = attachments.of(stop.node)
    files = [(f"files/{name}", File(bytes(data))) for name, data in attached.files.items()]
    for key in attached.key_pairs:
        name = key.name.replace("/", "_").replace("\\", "_")
        files.append((f"keys/{name}.pub", File(f"{key.public_key.strip()}\n".encode())))
        if key.private_key:
            files.append((f"keys/{name}", File(key.private_key.encode())))
    return dict(files)


def _telling_lines(own: Tree) -> list[str]:
    """A dry run shows how each file would change, and so would show a key that it copies."""
    private = (file.data for path, file in own.items() if not path.startswith("files/"))
    texts = (
        data.decode(errors="replace") for data in sorted(private, key=len) if b"\0" not in data
    )
    lines = (line.strip() for text in texts for line in text.splitlines())
    return list(islice((line for line in lines if 8 <= len(line) <= 8000), MOST_MASKED_LINES))


async def _send(stop: Stop, shared: bytes, own: Tree) -> None:
    """By standard input, so that no archive of secrets is ever left on the node."""
    script = f"set -- {SEED}\n{guest_script(__file__, 'seed.sh')}"
    command = as_root(stop.door, script)

    def send(session: "Session") -> "Result":
        return session.run(command, stdin=shared + trees.pack(own))

    result = await inside(stop, send, stop.run.call, MOST_SECONDS)
    if result.exit_code:
        raise Failure(f"It keeps the seed that it had. {result.stderr.strip()}")
