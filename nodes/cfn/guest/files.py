"""The sections `sources` and `files`. Each function says whether it changed anything."""

import base64
import errno
import hashlib
import io
import os
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import IO, Any

from . import common, mustache
from .common import Fault, as_text
from .downloads import download


def unpack(folder: str, url: str, logins: Any) -> bool:
    top = _absolute(folder)
    top.mkdir(parents=True, exist_ok=True)
    with download(url, logins) as file:
        digest = _digest(file)
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        try:
            (_unzip if is_zip else _untar)(file, top.resolve(), url)
        except (tarfile.TarError, zipfile.BadZipFile, EOFError):
            raise Fault("It is not a whole tar or zip archive.") from None
    note = common.STATE / f"source-{hashlib.sha256(folder.encode()).hexdigest()}"
    is_new = not note.exists() or note.read_text() != digest
    note.write_text(digest)
    return is_new


def _unzip(file: "IO[bytes]", top: Path, url: str) -> None:
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            entry.filename = _within(top, entry.filename, url) + "/" * entry.is_dir()
            path, mode = Path(archive.extract(entry, str(top))), entry.external_attr >> 16 & 0o777
            if mode and not entry.is_dir():
                path.chmod(mode)


def _untar(file: "IO[bytes]", top: Path, url: str) -> None:
    with tarfile.open(fileobj=file) as archive:
        archive.extraction_filter = lambda entry, _: entry  # Owners and modes are wanted.
        for entry in archive.getmembers():
            entry.name = _within(top, entry.name, url)
            if entry.islnk():
                entry.linkname = _within(top, entry.linkname, url)
            path = top / entry.name
            if not entry.isdir() and (path.is_symlink() or path.is_file()):
                path.unlink()  # It may be a program that is running.
            archive.extract(entry, str(top))


def _within(top: Path, name: str, url: str) -> str:
    if "github.com/" in url and ("/tarball" in url or "/zipball" in url):
        name = name.partition("/")[2] or "."  # Its one folder is named after the commit.
    folder = (top / name).parent.resolve()
    if ".." in Path(name).parts or not (top / name == top or top in (folder, *folder.parents)):
        raise Fault(f'The archive\'s "{name}" would land outside the folder.')
    return name


def write(name: str, wanted: Any, logins: Any) -> bool:
    path = _absolute(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = _mode(wanted, path)
    if stat.S_ISLNK(mode):
        return _link(path, wanted["content"])
    # It is private until it is whole and has its owner.
    with _content(wanted, logins) as content, tempfile.TemporaryDirectory(dir=path.parent) as aside:
        is_same, new = False, Path(aside, "new")
        if path.is_file():
            with path.open("rb") as old:
                is_same = _digest(old) == _digest(content)
        if not is_same:
            with new.open("wb") as file:
                shutil.copyfileobj(content, file)
        _own(path if is_same else new, wanted, mode)
        if not is_same:
            _replace(path, new)
    return not is_same


def _replace(path: Path, new: Path) -> None:
    try:
        new.replace(path)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        shutil.copyfile(new, path)  # In a container, /etc/hosts is a mount.


def _own(path: Path, wanted: Any, mode: int) -> None:
    owner, group = (wanted.get(key) for key in ("owner", "group"))
    owner, group = (int(x) if str(x).isdigit() else x for x in (owner, group))
    if owner is not None or group is not None:
        try:
            shutil.chown(path, owner, group)
        except LookupError as error:
            raise Fault(f"There is {error}.") from None
    path.chmod(stat.S_IMODE(mode))


def _mode(wanted: Any, path: Path) -> int:
    if "mode" not in wanted:
        return stat.S_IMODE(path.stat().st_mode) if path.is_file() else 0o644
    mode = wanted["mode"]
    if isinstance(mode, int) and _was_octal(mode):
        return mode
    try:
        return int(str(mode), 8)
    except ValueError:
        raise Fault('Its mode must be octal digits in quotes, such as "000644".') from None


def _was_octal(number: int) -> bool:
    """Without quotes, YAML reads 000644 as 420, which nobody would mean as octal digits."""
    if number <= 0o777:
        return number not in (400, 440, 444, 500)
    reads_as_digits = re.fullmatch("[0-7]+", str(number)) and _is_usual(int(str(number), 8))
    return number > 777 and _is_usual(number) and not reads_as_digits


def _is_usual(mode: int) -> bool:
    """The owner can read, and nobody can do more than those before."""
    owner, group, others = mode >> 6 & 7, mode >> 3 & 7, mode & 7
    return owner >= 4 and not (group & ~owner or others & ~group)


def _link(path: Path, target: str) -> bool:
    if path.is_symlink() and os.readlink(path) == target:  # noqa: PTH115
        return False
    if os.path.lexists(path):
        path.unlink()
    path.symlink_to(target)
    return True


def _content(wanted: Any, logins: Any) -> "IO[bytes]":
    encoding = wanted.get("encoding", "plain")
    if encoding not in ("plain", "base64"):
        raise Fault("Its encoding must be plain or base64.")
    if "content" in wanted:
        text = as_text(wanted["content"])
        file: IO[bytes] = io.BytesIO(
            base64.b64decode(text) if encoding == "base64" else text.encode()
        )
    elif "source" in wanted:
        file = download(wanted["source"], logins, wanted.get("authentication"))
    else:
        raise Fault("It needs a content or a source.")
    if "context" not in wanted:
        return file
    with file:
        return io.BytesIO(mustache.render(file.read().decode(), wanted["context"]).encode())


def _digest(file: "IO[bytes]") -> str:
    digest = hashlib.sha256()
    for chunk in iter(lambda: file.read(2**20), b""):
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()


def _absolute(name: str) -> Path:
    path = Path(name).expanduser()
    if not path.is_absolute():
        raise Fault("The path must start with /.")
    return path
