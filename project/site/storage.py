"""Puts a full disk, or a database that is away, into words."""

import errno
import logging
import shutil

from django.conf import settings

from project.db import DATABASE_AWAY

NEARLY_NOTHING = 2**20
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
NO_SPACE_TO_CONNECT = ("No space left on device", "could not write init file")
DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
SAFE = "What was stored is safe, and jobs go on by themselves"


def is_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in NO_SPACE
    if not isinstance(error, DATABASE_AWAY):
        return False
    if name := _sqlite_code(error):
        # With no room for the files beside the database, SQLite says only that it cannot use them.
        is_vague = name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN"))
        return name == "SQLITE_FULL" or (is_vague and free_bytes() < NEARLY_NOTHING)
    if _is_unreachable(error):
        return any(words in str(error) for words in NO_SPACE_TO_CONNECT)
    return getattr(error.__cause__, "sqlstate", "") == "53100"  # PostgreSQL's disk_full


def free_bytes() -> int:
    return shutil.disk_usage(settings.HOME).free


def for_visitors(error: BaseException | None) -> str:
    """With no path or host. Empty if the error is of another sort."""
    if is_full(error):
        return f"Stackyard's disk is full. {SAFE} once an administrator has freed some space."
    if isinstance(error, DATABASE_AWAY):
        return f"Stackyard cannot use its database just now. {SAFE} when it is back."
    return ""


def for_operators(error: BaseException) -> str:
    """Empty if the error is of another sort."""
    if is_full(error):
        return f"The disk is full ({_detail(error)}). {SAFE} once you have freed some space."
    if _sqlite_code(error).startswith(DAMAGED):
        return f"The database is damaged ({error}). `stackyard doctor` says what to do."
    if isinstance(error, DATABASE_AWAY):
        return f"The database cannot be used: {' '.join(str(error).split())}"
    return ""


def in_one_line(record: logging.LogRecord) -> bool:
    """A filter for the log, which may be on the full disk itself."""
    error = record.exc_info[1] if record.exc_info else None
    if error and (is_full(error) or _is_unreachable(error)):
        record.msg, record.args, record.exc_info = for_operators(error), (), None
    return True


def _is_unreachable(error: BaseException) -> bool:
    """PostgreSQL's client has no code for a connection that was refused or lost."""
    return isinstance(error, DATABASE_AWAY) and getattr(error.__cause__, "sqlstate", "") is None


def _sqlite_code(error: BaseException) -> str:
    return getattr(error.__cause__, "sqlite_errorname", "")


def _detail(error: BaseException) -> str:
    if isinstance(error, OSError):
        return f"cannot write {error.filename or 'a file'}"
    in_home = settings.DATABASES["default"]["ENGINE"].endswith("sqlite3")
    return f"the database is in {settings.HOME}" if in_home else "on the database's server"
