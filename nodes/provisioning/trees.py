"""The files of a source, and the archive in which they are stored and sent."""

import gzip
import hashlib
import io
import json
import posixpath
import stat
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from nodes.provisioning import tars
from project.documents import limits
from project.documents.document import decode
from project.documents.uploads import is_zip, locate, unpack
from project.errors import Refused

LINK = 0o120000
"""In place of a mode, as git has it. The data is then where the link leads."""


class File(NamedTuple):
    data: bytes
    mode: int = 0o644

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"%o %b" % (self.mode, self.data)).hexdigest()


Tree: TypeAlias = dict[str, File]


def gather(files: Iterable[tuple[str, File]]) -> Tree:
    """Refuses what is too much, or could lead out of the folder that it is unpacked in."""
    tree: Tree = {}
    size = 0
    for count, (name, file) in enumerate(files, 1):
        size += len(file.data)
        _check(name, len(file.data))
        if size > limits.BUNDLE_BYTES:
            raise Refused(limits.BUNDLE_TOO_LARGE)
        if count > limits.BUNDLE_FILES:
            raise Refused(limits.TOO_MANY_FILES)
        if not (path := path_of(name)):
            raise Refused(f'The name "{name}" leads outside its folder.')
        tree[path] = _link(path, file) if file.mode == LINK else file
    for path in tree:
        folder = path
        while folder := posixpath.dirname(folder):
            if folder in tree:
                raise Refused(f'"{folder}" is both a file and a folder.')
    return tree


def path_of(name: str) -> str | None:
    return locate(name) if "://" not in name and name.isprintable() else None


def _check(name: str, size: int) -> None:
    if not name.isprintable():
        raise Refused(f"The name {name!r} holds a character that cannot be printed. Rename it.")
    if size > limits.FILE_BYTES:
        raise Refused(f"{name}: {limits.TOO_LARGE}")


def _link(path: str, file: File) -> File:
    """With every `..` at its start, it cannot climb out by way of another link."""
    target = posixpath.normpath(file.data.decode(errors="replace"))
    if not path_of(posixpath.join(posixpath.dirname(path), target, "x")):
        raise Refused(f'The link "{path}" leads outside its folder.')
    return File(target.encode(), LINK)


def under(tree: Tree, folder: str) -> Tree:
    parts = ((path.partition("/"), file) for path, file in tree.items())
    return gather((rest, file) for (top, _, rest), file in parts if top == folder and rest)


def within(folder: str, tree: Tree) -> Tree:
    return {f"{folder}/{path}": file for path, file in tree.items()}


def mode_of(mode: int) -> int:
    return LINK if stat.S_ISLNK(mode) else 0o755 if mode & stat.S_IXUSR else 0o644


def tops(tree: Tree) -> list[str]:
    """What is at the top. A folder ends with a slash."""
    return sorted({"".join(path.partition("/")[:2]) for path in tree})


def from_uploads(uploads: Mapping[str, bytes], wrapper: str | None = None) -> Tree:
    """An upload that is one archive is opened, less the one folder that may hold all of it.
    Where that folder could mean something, `wrapper` is the only name under which it goes."""
    (name, data), *others = uploads.items()
    if others or not (is_zip(data) or name.endswith((".tar", ".tar.gz", ".tgz"))):
        return gather((path, _plain(data)) for path, data in uploads.items())
    tree = gather(_zipped(name, data) if is_zip(data) else _tarred(name, data))
    top = tops(tree)
    is_wrapped = len(top) == 1 and top[0].endswith("/") and wrapper in (None, top[0][:-1])
    return under(tree, top[0][:-1]) if is_wrapped else tree


def _plain(data: bytes) -> File:
    return File(data, 0o755 if data.startswith((b"#!", b"\x7fELF")) else 0o644)


def _zipped(name: str, data: bytes) -> Iterator[tuple[str, File]]:
    return ((path, _plain(each)) for path, each in unpack({name: data}, unwrap=False).items())


def _tarred(name: str, data: bytes) -> Iterator[tuple[str, File]]:
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(2 * limits.BUNDLE_BYTES + 1)
        if len(data) > 2 * limits.BUNDLE_BYTES:
            raise Refused(limits.BUNDLE_TOO_LARGE)
        with tars.Archive(data) as archive:
            yield from _members(archive)
            archive.check_end()
    except (*tars.FAULTS, zlib.error):
        raise Refused(f"{name}: The archive is damaged.") from None


def _members(archive: tars.Archive) -> Iterator[tuple[str, File]]:
    earlier: dict[str, tarfile.TarInfo] = {}  # For hard links. `tarfile` would search for each.
    for member in archive:
        holder = earlier[posixpath.normpath(member.linkname)] if member.islnk() else member
        earlier[posixpath.normpath(member.name)] = holder
        is_clutter = "/.git/" in f"/{member.name}" or "/._" in f"/{member.name}"
        if member.isdir() or member.type == tars.LABEL or is_clutter:
            continue
        _check(member.name, holder.size)
        if holder.issym():
            yield member.name, File(holder.linkname.encode(errors="replace"), LINK)
        elif opened := archive.extractfile(holder):
            yield member.name, File(opened.read(), mode_of(member.mode))
        else:
            raise Refused(f'"{member.name}" is no file, folder or link.')


def pack(tree: Tree, *, is_last: bool = True) -> bytes:
    """A tar.gz. One that is not the last lacks its end, so that another can be appended."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path, file in sorted(tree.items()):
            member = tarfile.TarInfo(path)
            if file.mode == LINK:
                member.type, member.linkname = tarfile.SYMTYPE, file.data.decode()
            else:
                member.size, member.mode = len(file.data), file.mode
            archive.addfile(member, io.BytesIO(file.data))
        length = None if is_last else buffer.tell()
    return gzip.compress(buffer.getvalue()[:length], 1, mtime=0)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def digests(tree: Tree) -> dict[str, str]:
    return {path: file.digest for path, file in tree.items()}


def as_text(name: str, data: bytes) -> str:
    """However it was saved."""
    return decode(name, data).replace("\r\n", "\n")


def unpacked(archive: bytes) -> Tree:
    return dict(_tarred("The stored upload", archive))
