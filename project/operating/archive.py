"""A backup's file: a gzipped tar of a manifest, the keys and the database, in that order."""

import gzip
import os
import shutil
import tarfile
import zlib
from datetime import datetime
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, ValidationError

from project.errors import Refused
from project.site.home import put_in_place

FORMAT = 1
MANIFEST, SECRET, ENCRYPTION, DATABASE = "manifest.json", "secret", "encryption", "database"
MOST_TEXT = 2**20


class _Head(BaseModel):
    """What every format will have."""

    program: Literal["stackyard"]
    format: int
    version: str


class Manifest(_Head):
    made_at: datetime
    founded_at: datetime
    database: Literal["sqlite", "postgresql"]
    migrations: list[str]


def pack(folder: Path, target: Path) -> None:
    """The folder has a file for each member, and is on the target's file system."""
    (draft := folder / "draft").touch(mode=0o600)
    with tarfile.open(draft, "w:gz", compresslevel=1) as tar:
        for name in (MANIFEST, SECRET, ENCRYPTION, DATABASE):
            (folder / name).chmod(0o600)
            tar.add(folder / name, name)
    put_in_place(draft, target)


def manifest_of(file: Path) -> Manifest:
    """Reads only the file's start, so that a foreign one is refused at once."""
    try:
        with tarfile.open(file, "r|gz") as tar:
            text = _next(tar, MANIFEST).read(MOST_TEXT)
        head = _Head.model_validate_json(text)
        if head.format > FORMAT:
            raise too_new(file, head.version)
        return Manifest.model_validate_json(text)
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}.") from None
    except (tarfile.TarError, ValidationError, TypeError):  # The last, for half a gzip header.
        raise Refused(f"{file} is not a backup of Stackyard, or its start is damaged.") from None


def unpack(file: Path, folder: Path) -> None:
    """No name from the archive is used as a path."""
    try:
        with gzip.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for name in (MANIFEST, SECRET, ENCRYPTION, DATABASE):
                (folder / name).touch(mode=0o600)
                with (folder / name).open("wb") as copy:
                    shutil.copyfileobj(_next(tar, name), copy)
            stream.seek(0, os.SEEK_END)  # The checksum of it all is at the very end.
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise Refused(f"{file} is cut short or damaged ({error}). Use another backup.") from None


def too_new(file: Path, version: str) -> Refused:
    return Refused(f"{file} is from a newer Stackyard ({version}). Upgrade, then restore it.")


def _next(tar: tarfile.TarFile, name: str) -> IO[bytes]:
    member = tar.next()
    if member and member.name == name and member.isfile() and (data := tar.extractfile(member)):
        return data
    raise tarfile.ReadError(f'"{name}" is missing')
