"""Tar files whose headers lie, and ordinary ones that must not be taken for such."""

import base64
import io
import tarfile

import pytest

from nodes.provisioning import trees
from project.documents import limits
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
    "the same, in the padding": (
        member("x", b"6 a=b\n20 GNU.sparse.map=,\n", tarfile.XHDTYPE, size=6) + member(),
        "sparse",
    ),
    "a name that is no UTF-8": (member("caf\udce9", sort=tarfile.FIFOTYPE), r"caf\\udce9' holds"),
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


def test_the_attributes_that_macos_gives_each_download_are_read_past():
    attributes = {
        "provenance": "\1\2\0abcdefgh",
        "quarantine": "0083;65a1b2c3;Safari;0A1B2C3D-1111-2222-3333-444455556666",
        "macl": "\0" * 72,
        "metadata:kMDItemWhereFroms": "bplist00" + "https://example.org/a" * 15,
    }
    headers = {"mtime": "1700000000.123456789"}
    for name, text in attributes.items():
        headers[f"LIBARCHIVE.xattr.com.apple.{name}"] = base64.b64encode(text.encode()).decode()
        headers[f"SCHILY.xattr.com.apple.{name}"] = text
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for number in range(limits.BUNDLE_FILES):
            (header := tarfile.TarInfo(str(number))).pax_headers = headers
            archive.addfile(header)
    assert len(read(buffer.getvalue())) == limits.BUNDLE_FILES


def test_a_first_name_that_starts_as_a_zip_does_is_no_zip():
    assert read(member("PKGBUILD", b"a")) == {"PKGBUILD": trees.File(b"a")}


def test_the_label_of_an_archive_is_no_file():
    assert read(member("Monday", sort=b"V") + member()).keys() == {"a"}


def test_what_is_left_out_may_be_larger_than_a_file():
    pack = member(".git/pack", b"\0" * (limits.FILE_BYTES + 1))
    assert read(pack + member()).keys() == {"a"}
    with pytest.raises(Refused, match="larger than"):
        read(pack + member(sort=tarfile.LNKTYPE, link=".git/pack"))
