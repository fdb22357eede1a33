"""Puts a backup in place. All that can be refused is refused before anything changes."""

import json
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import mkdtemp

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, connection
from django.utils import timezone

from project import vault
from project.errors import Refused
from project.networks import users
from project.networks.models import AuditRecord
from project.operating import archive, backup, databases
from project.site import keys, preparation, rotation
from project.version import VERSION


def restore(file: Path, replace: bool, say: Callable[[str], None]) -> None:
    manifest, database = archive.manifest_of(file), databases.current()
    _refuse_if_unfit(file, manifest)
    with ExitStack() as held:
        _hold_the_site(held)
        if (has_data := database.has_data()) and not replace:
            raise Refused(
                "This site already has a database. `--replace` restores over it, and keeps it "
                f"aside in {settings.HOME}."
            )
        folder = held.enter_context(backup.scratch(settings.HOME))
        archive.unpack(file, folder)
        theirs = keys.parse((folder / archive.ENCRYPTION).read_text(errors="replace"), str(file))
        secret = (folder / archive.SECRET).read_text(errors="replace").strip()
        # Under this site's key, the list of the backup's keys makes the database readable here
        # from the moment that it is in place, wherever the restore is cut short.
        token = vault.encrypt(json.dumps(theirs).encode())
        databases.of_sort(manifest.database).stage(copy := folder / archive.DATABASE, token)
        if has_data:
            say(f"What was here is kept in {_keep()}.")
        notes = _replace_with(copy, manifest) + _take_up(secret, theirs)
    AuditRecord.objects.create(actor=users.SHELL, action="site.restore", target=str(file))
    say(f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    for note in notes:
        say(note)
    say("What was made or removed at providers since then is not on record, and was not touched.")


def _refuse_if_unfit(file: Path, manifest: archive.Manifest) -> None:
    is_later = _numbers(manifest.version) > _numbers(VERSION)
    if is_later or set(manifest.migrations) - preparation.known_migrations():
        raise archive.too_new(file, manifest.version)
    if (manifest.database, connection.vendor) == ("postgresql", "sqlite"):
        raise Refused(f"{file} is from PostgreSQL, and cannot move to SQLite. Set DATABASE_URL.")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]


def _hold_the_site(held: ExitStack) -> None:
    with suppress(BlockingIOError):
        held.enter_context(settings.DATA.lock("use", wait=False))
        if not databases.current().has_other_users():
            return
    raise Refused(
        "Stackyard is running, or something else uses its database. Stop `up`, or every `web`, "
        "`worker` and `signals` on every machine, and let commands end."
    )


def _keep() -> Path:
    prefix = f"replaced-{timezone.now():%Y%m%d-%H%M%S}-"
    folder = Path(mkdtemp(prefix=prefix, dir=settings.HOME))
    try:
        return _keep_in(folder)
    except BaseException:
        shutil.rmtree(folder)  # Half a copy would pass for a whole one, and fill the disk.
        raise


def _keep_in(folder: Path) -> Path:
    """As a backup if it can be read, and otherwise as it lies."""
    try:
        backup.write(file := folder / "backup.tar.gz")
    except (Refused, DatabaseError, InvalidToken, ObjectDoesNotExist):
        databases.current().set_aside(folder)
        if isinstance(settings.KEYS, keys.KeyFiles):
            shutil.copytree(settings.DATA.secret_key.parent, folder / "keys")
        return folder
    return file


def _replace_with(copy: Path, manifest: archive.Manifest) -> list[str]:
    if manifest.database == connection.vendor:
        databases.current().replace_with(copy)
        return []
    from project.operating.moving import move  # Slow to import.

    notes = move(copy)
    if (old := settings.SQLITE["NAME"]).exists():
        notes.append(f"Without DATABASE_URL, commands would still use {old}. Remove it when sure.")
    return notes


def _take_up(secret: str, theirs: tuple[str, ...]) -> list[str]:
    notes = preparation.prepare()
    if isinstance(settings.KEYS, keys.KeyFiles):
        settings.KEYS.adopt(secret, theirs, preparation.rewrite_keys)
        return notes
    if theirs[0] != settings.KEYS.encryption()[0]:
        rotation.rotate()
        notes.append(f"Its secrets were encrypted again, with the key in {settings.KEYS.source}.")
    if secret != settings.KEYS.secret:
        notes.append(f"{keys.SECRET_VARIABLE} is not the backup's, so everybody is signed out.")
    return notes
