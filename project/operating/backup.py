"""Writes a backup, whether the site runs or not."""

import hashlib
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from project.errors import Refused
from project.networks import users
from project.networks.models import AuditRecord
from project.operating import archive, databases
from project.site import preparation, storage
from project.site.models import Installation
from project.version import VERSION


def back_up(file: Path) -> None:
    try:
        _refuse_to_overwrite(file)
        with settings.DATA.lock("use", shared=True), settings.DATA.lock("backup"):
            if not preparation.read_installation():  # An older one is saved before it is migrated.
                preparation.prepare()
            write(file.resolve())
    except OSError as error:
        cause = "the disk is full" if storage.is_full(error) else error.strerror
        raise Refused(f"{file} was not written: {cause}.") from None
    with suppress(DatabaseError):  # A site whose disk is full needs its backup most.
        AuditRecord.objects.create(actor=users.SHELL, action="site.backup", target=str(file))


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """Also removes what a killed command of this home left. The caller keeps running ones out."""
    here = hashlib.sha256(socket.gethostname().encode() + bytes(settings.HOME)).hexdigest()
    prefix = f".stackyard-{here[:12]}-"
    for left in parent.glob(f"{prefix}*"):
        shutil.rmtree(left, ignore_errors=True)
    with TemporaryDirectory(prefix=prefix, dir=parent) as name:
        yield Path(name)


def write(file: Path) -> None:
    with scratch(file.parent) as folder:
        databases.current().copy_to(folder / archive.DATABASE)
        # After the copy, so that a rotation meanwhile leaves no value without its key.
        recorded = Installation.objects.values_list("keys", flat=True).get()
        keys = dict.fromkeys([*settings.KEYS.encryption(), *recorded])
        (folder / archive.ENCRYPTION).write_text("\n".join(keys) + "\n")
        (folder / archive.SECRET).write_text(settings.KEYS.secret + "\n")
        (folder / archive.MANIFEST).write_text(_manifest().model_dump_json(indent=2))
        archive.pack(folder, file)


def _manifest() -> archive.Manifest:
    return archive.Manifest.model_validate(
        {
            "program": "stackyard",
            "format": archive.FORMAT,
            "version": VERSION,
            "made_at": timezone.now(),
            "founded_at": databases.founded_at(),
            "database": connection.vendor,
            "migrations": sorted(databases.applied_migrations()),
        }
    )


def _refuse_to_overwrite(file: Path) -> None:
    """This site's earlier backup is replaced. A slip of the hand must not cost any other file."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    earlier = None
    with suppress(Refused):
        earlier = archive.manifest_of(file) if file.is_file() else None
    if earlier is None:
        raise Refused(f"{file} is there already, and is not a backup. Name another file.")
    if earlier.founded_at != databases.founded_at():  # Perhaps this site's is lost, and made anew.
        raise Refused(
            f"{file} is a backup of another site than the one in {settings.HOME}, so it was kept. "
            "Check STACKYARD_HOME and DATABASE_URL, or name another file."
        )
