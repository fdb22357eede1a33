"""Tar files whose headers lie."""

import tarfile

import pytest

from nodes.provisioning import trees
from project.errors import Refused


def member(name="a", data=b"", sort=tarfile.REGTYPE, size=0, link=""):
    header = tarfile.TarInfo(name)
    header.type, header.size, header.linkname = sort, size or len(data), link
    return header.tobuf(tarfile.GNU_FORMAT) + data + b"\0" * (-len(data) % tarfile.BLOCKSIZE)


def extended(record, sort=tarfile.XHDTYPE):
    return member("x", record, sort)


def read(data):
    return trees.from_uploads({"a.tar": data + b"\0" * 1024})


LIES = {
    "a length past any index": (extended(b"9" * 30 + b" a=b\n") + member(), "damaged"),
    "a size that leads back": (member("z") + member(size=-512), "damaged"),
    "the same, extended": (member("z") + extended(b"14 size=-1536\n") + member(), "damaged"),
    "a header for a header, and so on": (extended(b"6 a=b\n") * 2000 + member(), "damaged"),
    "a link to itself": (member(sort=tarfile.LNKTYPE, link="a"), "damaged"),
    "a spoilt second header": (member() + b"?" + member("b")[1:] + member("c"), "damaged"),
    "a million digits": (extended(b"1" * 10**6) + member(), "too long"),
    "a sparse map": (extended(b"20 GNU.sparse.map=,\n") + member(), "sparse"),
    "an old sparse file": (member(sort=tarfile.GNUTYPE_SPARSE), "sparse"),
}


@pytest.mark.parametrize("lie", LIES)
def test_it_is_refused(lie):
    data, words = LIES[lie]
    with pytest.raises(Refused, match=words):
        read(data)


def test_hard_links_and_extended_names_are_read():
    links = (member(name, sort=tarfile.LNKTYPE, link=to) for name, to in ("ba", "cb"))
    tree = read(extended(b"12 path=./a\n") + member("short", b"text") + b"".join(links))
    assert tree == dict.fromkeys("abc", trees.File(b"text"))
