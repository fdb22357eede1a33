import io
import stat
import zipfile

import pytest

from project.documents.diagnostics import Refusal
from project.documents.uploads import locate, unpack


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def link():
    member = zipfile.ZipInfo("link")
    member.external_attr = stat.S_IFLNK << 16
    return member


def test_a_zip_loses_its_top_folder_and_its_junk():
    data = zipped({"app/": "", "app/a.yaml": "a", "app\\lib\\b": "b", "__MACOSX/app/._a": "x"})
    assert unpack({"app.zip": data, "./env.yaml": b"e"}) == {
        "a.yaml": b"a",
        "lib/b": b"b",
        "env.yaml": b"e",
    }


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: zipped({"../a": ""}), "outside the bundle"),
        (lambda: zipped({"/etc/a": ""}), "outside the bundle"),
        (lambda: zipped({"C:\\a": ""}), "outside the bundle"),
        (lambda: zipped({link(): "target"}), "symbolic link"),
        (lambda: zipped({"a": bytes(11 << 20)}), "10 MB"),
        (lambda: zipped({f"{n}": bytes(9 << 20) for n in range(6)}), "50 MB"),
        (lambda: zipped({f"{n}": "" for n in range(5001)}), "5,000"),
        (lambda: zipped({"a": "x"}, zipfile.ZIP_BZIP2), "deflate"),
        (lambda: zipped({"a": "x"})[:40], "damaged"),
    ],
)
def test_a_bad_zip_is_refused_with_its_cause(make, words):
    with pytest.raises(Refusal, match=words):
        unpack({"a.zip": make()})


@pytest.mark.parametrize(
    ("name", "beside", "key"),
    [
        ("../b/./c.yaml", "a/t.yaml", "b/c.yaml"),
        ("../../c.yaml", "a/t.yaml", None),
        ("/etc/passwd", "t.yaml", None),
        ("file:///etc/passwd", "a/t.yaml", None),
        ("c.yaml", "https://example.org/a/t.yaml", "https://example.org/a/c.yaml"),
        ("file:///etc/passwd", "https://example.org/t.yaml", None),
    ],
)
def test_a_name_is_relative_to_its_file_and_never_leaves_the_bundle(name, beside, key):
    assert locate(name, beside) == key
