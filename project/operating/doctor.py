"""Checks an installation, and changes nothing. A check that breaks stops no other."""

import os
from collections.abc import Callable, Iterator
from typing import TypeAlias
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.db import connection
from django.template.defaultfilters import filesizeformat
from django.utils.module_loading import import_string

from project.db import DATABASE_AWAY
from project.errors import Refused
from project.operating import databases, processes
from project.operating.findings import Finding, fault, ok, skipped, warning
from project.site import preparation, storage

Check: TypeAlias = Callable[[], Iterator[Finding]]

LEAST_FREE, LITTLE_FREE = 50 * 2**20, 2**30
LOOPBACK = ("127.0.0.1", "localhost", "::1")
RESTORE = "`stackyard restore --replace FILE`"


def examine(providers: bool) -> Iterator[tuple[str, Finding]]:
    yield from _run(home=home, space=space, tls=tls, broker=processes.broker)
    yield from _run(processes=processes.reported, signals=processes.signal_listener)
    yield from _run(containers=import_string(settings.DOCTOR["containers"]))
    # Each of the first three is of use only if those before it have passed.
    later: dict[str, Check] = {"database": database, "migrations": migrations, "keys": keys}
    later |= {"clock": processes.clock, "workers": processes.workers, "jobs": processes.jobs}
    if providers:
        later["providers"] = import_string(settings.DOCTOR["providers"])
    hindrance = ""
    for name, check in later.items():
        found = [(name, skipped(hindrance))] if hindrance else list(_run(**{name: check}))
        yield from found
        if check in (database, migrations, keys) and found[0][1].status != "ok":
            hindrance = hindrance or f"The check of the {name} must pass first."


def _run(**named: Check) -> Iterator[tuple[str, Finding]]:
    for name, check in named.items():
        try:
            yield from ((name, finding) for finding in check())
        except Exception as error:
            words = storage.for_operators(error) or f"The check itself failed: {error}"
            yield name, fault(words, "Mend that, and run the doctor again.")


def home() -> Iterator[Finding]:
    data = settings.DATA
    private = [data.path, data.secret_key.parent, data.secret_key, data.encryption_keys]
    exposed = [path for path in private if path.exists() and path.stat().st_mode & 0o077]
    ours = [*private, *data.path.glob("*.sqlite3*"), *data.path.glob("*.lock")]
    barred = [p for p in ours if p.exists() and not os.access(p, os.R_OK | os.W_OK)]
    for path in exposed:
        yield fault(f"Other users have rights to {path}.", f"chmod go= {path}")
    for path in barred:
        yield fault(f"This user cannot write {path}.", "Give it to the user who runs Stackyard.")
    if not (exposed or barred):
        yield ok(f"{data.path} is private.")


def space() -> Iterator[Finding]:
    free = storage.free_bytes()
    words = f"{filesizeformat(free)} is free for the data directory.".replace("\xa0", " ")
    mend = "Free some space on its disk, or enlarge it. Leave the database's own files alone."
    if free >= LITTLE_FREE:
        yield ok(words)
    else:
        yield (fault if free < LEAST_FREE else warning)(words, mend)


def database() -> Iterator[Finding]:
    used = databases.current()
    try:
        has_data = used.has_data()
        used.try_writing()
    except DATABASE_AWAY as error:
        mend = "See that PostgreSQL runs and has room on its disk, and check DATABASE_URL."
        yield fault(storage.for_operators(error), mend)
        return
    if not has_data:
        yield warning("It has not been made yet.", "`stackyard up` makes it.")
    elif damage := used.damage():
        yield fault(f"It is damaged: {damage}.", f"Go back to a backup with {RESTORE}.")
    elif connection.vendor == "sqlite":
        yield ok("SQLite's integrity check passes.")
    else:
        yield ok("PostgreSQL answers, and takes a write.")


def migrations() -> Iterator[Finding]:
    applied = databases.applied_migrations()
    known = preparation.known_migrations()
    if unknown := applied - known:
        words = f"A newer Stackyard has used this database: it has {min(unknown)}."
        yield fault(words, f"Upgrade, or go back to an older backup with {RESTORE}.")
    elif missing := known - applied:
        mend = "Make sure that you have a backup. The next start applies them."
        yield warning(f"Not applied yet: {', '.join(sorted(missing))}.", mend)
    else:
        yield ok(f"All {len(known)} are applied.")


def keys() -> Iterator[Finding]:
    try:
        preparation.read_installation()
    except Refused:
        words = f"No key in {settings.KEYS.source} matches the database."
        yield fault(words, "Put the right key back. A backup has it: `tar -xOf FILE encryption`.")
    else:
        yield ok(f"{settings.KEYS.source} opens the database's secrets.")


def tls() -> Iterator[Finding]:
    url, host = urlsplit(settings.SITE_URL), settings.DATA.state().get("host", "127.0.0.1")
    if url.scheme == "https":
        found = checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True)
        found = [each for each in found if not each.is_silenced()]
        yield from (warning(each.msg, f"See Django's check {each.id}.") for each in found)
        if not found:
            yield ok(f"{url.geturl()} has secure cookies and HSTS.")
    elif url.hostname in LOOPBACK and host in LOOPBACK:
        yield ok("The dashboard is for this machine alone, so it needs none.")
    else:
        mend = "Put a proxy with TLS in front, and set STACKYARD_URL to its https address."
        yield warning("Passwords and tokens cross the network in clear.", mend)
