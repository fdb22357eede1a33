"""The content of volumes and snapshots.

Each has a volume of the engine's, and so has each server, whose node sees it as /volumes. To attach
is to rename a folder from the one into the other, which works while the node runs.

A node's root writes the content, and may go on changing it. So nothing in it is ever run, a rename
follows no link, and whatever copies it sees no other volume.
"""

import os
from contextlib import suppress

from docker.errors import NotFound

from nodes.drivers.containers import errands, image
from nodes.drivers.containers.engine import Engine
from nodes.drivers.containers.records import AttachmentRecord, Record

IN_NODE = "/volumes"
CONTENT = "content"
# Enough to keep owners and modes. Without MKNOD, no copy makes a device.
CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "SETFCAP"]

COPY = """
source=/from/$1
[ -L "$source" ] || [ ! -d "$source" ] || cp -a --reflink=auto -T "$source" /to/content
"""
RENEW = """
cd /volume
[ -d content ] || exit 0
rm -rf fresh stale
cp -a --reflink=auto -T content fresh || { rm -rf fresh; exit 1; }
mv -T content stale
mv -T fresh content
"""
ATTACH = """
cd "$1"
rm -rf fresh stale
mkdir -p content
mv -T --backup=numbered content "$2"
"""
# "stale" is there without "content" only if the machine stopped in the midst of RENEW.
DETACH = """
cd "$1"
[ -e content ] || [ ! -e stale ] || mv -T stale content
[ -e content ] || [ ! -e "$2" ] || mv -T "$2" content
[ -d content ] && [ ! -L content ] || rm -f content
"""


def volume_name(thing_id: str) -> str:
    return f"stackyard-{thing_id}-data"


class Folders:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def copy(self, holder: str, folder: str, to: Record) -> None:
        binds = [f"{volume_name(holder)}:/from:ro", f"{volume_name(to.id)}:/to"]
        self._run(to, "The content could not be copied.", binds, COPY, folder)

    def renew(self, attachment: AttachmentRecord) -> None:
        """Swaps the content for a copy. A node that had it may still hold its files open."""
        binds = [f"{volume_name(attachment.spec.volume)}:/volume"]
        self._run(attachment, "The volume could not be taken from its last node.", binds, RENEW)

    def attach(self, attachment: AttachmentRecord) -> None:
        self._rename(attachment, ATTACH, "The volume could not be attached.")

    def detach(self, attachment: AttachmentRecord) -> None:
        self._rename(attachment, DETACH, "The volume could not be detached.")

    def remove(self, thing_id: str) -> None:
        with self.engine.calling() as api, suppress(NotFound):
            api.remove_volume(volume_name(thing_id))

    def _rename(self, attachment: AttachmentRecord, script: str, failure: str) -> None:
        """A rename cannot cross mounts, so the errand gets the folder that holds both ends."""
        with self.engine.calling() as api:
            ends = [
                api.create_volume(volume_name(end))["Mountpoint"]
                for end in (attachment.spec.volume, attachment.spec.server)
            ]
        both = os.path.commonpath(ends)
        home, node = (f"/both/{os.path.relpath(end, both)}" for end in ends)
        self._run(
            attachment, failure, [f"{both}:/both"], script, home, f"{node}/{attachment.folder}"
        )

    def _run(self, thing: Record, failure: str, binds: list[str], script: str, *words: str) -> None:
        image.ensure(self.engine, progress=lambda _: None)
        errands.run(
            self.engine,
            thing,
            ["sh", "-ec", script, "sh", *words],
            failure,
            binds=binds,
            cap_add=CAPABILITIES,
            security_opt=["label=disable"],  # SELinux keeps containers out of the engine's storage.
        )
