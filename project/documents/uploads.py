"""Turns uploaded files and zips into files under safe, relative names."""

import io
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import Final
from urllib.parse import urljoin

from project.documents import limits
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity

_OUTSIDE: Final = re.compile(r"/|\.\.(/|$)|\.$|[A-Za-z]:/|file:|[A-Za-z][\w+.-]*://|.*\0", re.S)
_JUNK: Final = re.compile(r"(^|/)(__MACOSX/|\.git/|\._|\.DS_Store$|Thumbs\.db$)")
_ZIP_FAULTS: Final = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError,
    OverflowError,
)  # fmt: skip


def is_url(name: str) -> bool:
    return name.startswith(("http://", "https://", "s3://"))


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"PK\5\6"))


def locate(name: str, beside: str = "") -> str | None:
    """The key of the file that `beside` calls `name`, or None if that is outside the bundle."""
    if is_url(name):
        return name
    if is_url(beside):
        try:
            joined = urljoin(beside, name)
        except ValueError:
            return None
        return joined if is_url(joined) else None
    name = name.replace("\\", "/")
    key = posixpath.normpath(posixpath.join(posixpath.dirname(beside), name))
    return None if "://" in name or name.startswith("file:") or _OUTSIDE.match(key) else key


def unpack(uploads: Mapping[str, bytes], *, unwrap: bool = True) -> dict[str, bytes]:
    """The uploads with each zip opened. `unwrap` takes off a folder that holds all of a zip."""
    files: dict[str, bytes] = {}
    room = limits.BUNDLE_BYTES
    for name, data in uploads.items():
        if is_zip(data):
            members = dict(_members(name, data, room))
            files |= _without_top_folder(members) if unwrap else members
            room -= sum(map(len, members.values()))
        elif not _JUNK.search(name):
            _check_size(name, len(data), room)
            files[_key(name)] = data
            room -= len(data)
        if len(files) > limits.BUNDLE_FILES:
            raise _refusal(name, limits.TOO_MANY_FILES)
    return files


def _members(name: str, data: bytes, room: int) -> Iterator[tuple[str, bytes]]:
    # Each member has one such header in the directory, which zipfile would read whole.
    if data.count(b"PK\1\2") > 4 * limits.BUNDLE_FILES:
        raise _refusal(name, limits.TOO_MANY_FILES)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                if member.filename.endswith(("/", "\\")) or _JUNK.search(member.filename):
                    continue
                _check_member(member, room)
                room -= member.file_size
                with archive.open(member) as opened:
                    yield _key(member.filename), opened.read(member.file_size + 1)
    except _ZIP_FAULTS:
        raise _refusal(name, "The zip is damaged or needs a password.") from None


def _check_member(member: zipfile.ZipInfo, room: int) -> None:
    _check_size(member.filename, member.file_size, room)
    if stat.S_ISLNK(member.external_attr >> 16):
        raise _refusal(member.filename, "A bundle cannot hold a symbolic link.")
    # zipfile bounds how much it inflates at once for these two methods only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise _refusal(member.filename, 'Make the zip with the usual "deflate" compression.')


def _check_size(name: str, size: int, room: int) -> None:
    if size > limits.FILE_BYTES:
        raise _refusal(name, limits.TOO_LARGE)
    if size > room:
        raise _refusal(name, limits.BUNDLE_TOO_LARGE)


def _key(name: str) -> str:
    if key := locate(name):
        return key
    raise _refusal(name, "This file's name leads outside the bundle.")


def _without_top_folder(files: dict[str, bytes]) -> dict[str, bytes]:
    folders = {name.partition("/")[:2] for name in files}
    if len(folders) == 1 and folders.pop()[1]:
        return {name.partition("/")[2]: data for name, data in files.items()}
    return files


def _refusal(name: str, message: str) -> Refusal:
    return Refusal(Diagnostic(Severity.ERROR, Position(name), message))
