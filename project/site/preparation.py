"""Makes the database fit for use before a command runs. Once it is, two queries tell so."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import OperationalError, connection, transaction

from project import vault
from project.errors import Refused
from project.networks.models import Network
from project.site import storage
from project.site.models import Installation
from project.site.signals import prepared

ADMINISTRATOR = "admin"
DEFAULT_NETWORK = "default"
ADVISORY_LOCK = int.from_bytes(b"stkyard")


def prepare() -> list[str]:
    """Returns what there is to say, which is something only after a restore."""
    migrations = known_migrations()
    if _is_ready(migrations):
        return []
    with _alone():
        if _is_ready(migrations):
            return []
        _migrate()
        row = read_installation() or _install()
        _record_key(row)
        prepared.send(Installation)
        # Last, so that the next command takes up a preparation that was cut short.
        Installation.objects.update(migrations=sorted({*row.migrations, *migrations}))
        return _settle_restore() if row.just_restored else []


def _migrate() -> None:
    from django.db.migrations.exceptions import MigrationSchemaMissing  # Slow to import.

    try:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except MigrationSchemaMissing as error:  # The first write of all.
        cause = error.__context__ or error
        words = f"No table can be made in the database: {str(cause).splitlines()[0]}."
        raise Refused(storage.for_operators(cause) or words) from None


def _is_ready(migrations: set[str]) -> bool:
    installation = read_installation()
    if installation is None:
        return False
    if unknown := set(installation.migrations) - migrations:
        raise Refused(
            f"A newer Stackyard has used this database: it has {min(unknown)}. Upgrade, or go "
            "back to an older backup with `stackyard restore --replace FILE`."
        )
    return (
        not installation.just_restored
        and migrations <= set(installation.migrations)
        and settings.KEYS.encryption()[0] in installation.keys
    )


def known_migrations() -> set[str]:
    """Names alone, which is much quicker than Django's loader, since that imports them."""
    return {
        f"{app.label}.{module.name}"
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }


def read_installation() -> Installation | None:
    try:
        tables = connection.introspection.table_names()
    except OperationalError as error:
        if storage.is_full(error):
            raise
        raise Refused(f"The database cannot be opened: {error}") from None
    if Installation._meta.db_table not in tables:
        return None
    try:
        installation = Installation.objects.first()
    except InvalidToken:
        raise Refused(
            f"No key in {settings.KEYS.source} matches this database, so its secrets cannot be "
            "read. Put back the key that it was made with, or last rotated to."
        ) from None
    if installation:
        vault.also_decrypt_with(installation.keys)
    return installation


@transaction.atomic
def _install() -> Installation:
    if not User.objects.filter(username=ADMINISTRATOR).exists():
        User.objects.create_superuser(ADMINISTRATOR, password=None)
    Network.objects.get_or_create(name=DEFAULT_NETWORK)
    return Installation.objects.create(keys=[])


def _record_key(installation: Installation) -> None:
    key = settings.KEYS.encryption()[0]
    if key not in installation.keys:
        Installation.objects.update(keys=[key, *installation.keys])


def rewrite_keys() -> None:
    """Stores the list of keys again, under the key that is first now."""
    Installation.objects.update(keys=Installation.objects.get().keys)


@transaction.atomic
def _settle_restore() -> list[str]:
    from project.jobs.registry import registered  # Slow to import.

    Installation.objects.update(just_restored=False)
    return [note for settle in registered().restorers if (note := settle())]


@contextmanager
def _alone() -> Iterator[None]:
    """Exclude every other process that uses this database, on whichever machine."""
    if connection.vendor != "postgresql":
        with settings.DATA.lock("preparation"):
            yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
    try:
        yield
    finally:
        connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
