"""The node's tools, in this process and on scratch folders."""

import ast
import io
import json
import stat
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from nodes.cfn import kit
from nodes.cfn.guest import common, downloads, hup, init, mustache
from nodes.cfn.guest.common import Fault


@pytest.fixture(autouse=True)
def node(tmp_path, monkeypatch):
    for name in ("STATE", "LOGS"):
        monkeypatch.setattr(common, name, tmp_path)
    monkeypatch.setattr(hup, "FOLDER", str(tmp_path))


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as it:
        threading.Thread(target=it.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{it.server_port}"
        it.shutdown()


def apply(**config):
    init.apply({init.INIT: {"config": config}}, ["default"])


def test_python_3_6_can_read_the_tools():
    for module in kit.GUEST.glob("*.py"):
        assert ast.parse(module.read_text(), feature_version=(3, 6)).body


def test_config_sets_nest_and_keep_their_order():
    sets = {"default": ["a", {"ConfigSet": "more"}], "more": ["c", "b"], "one": "a"}
    given = {"configSets": sets, "a": {}, "b": {}, "c": {}}
    assert init.configs_of(given, ["default", "one"]) == ["a", "c", "b", "a"]
    sets["more"].append({"ConfigSet": "default"})
    with pytest.raises(Fault, match='"default" includes itself'):
        init.configs_of(given, ["default"])


@pytest.mark.parametrize(
    ("wanted", "content", "mode"),
    [
        ({"content": "é\n"}, "é\n", 0o644),
        ({"content": {"a": [1]}, "mode": "000600"}, '{"a": [1]}', 0o600),
        ({"content": "aGk=\n", "encoding": "base64", "mode": 755}, "hi", 0o755),
        ({"content": "{{a}}", "context": {"a": "b"}, "mode": 0o400}, "b", 0o400),
        ({"content": "", "mode": 400}, "", 0o400),
        *(({"content": "", "mode": x}, "", x) for x in (0o770, 0o777, 0o1777, 0o2775, 0o4755)),
        *(({"content": "", "mode": x}, "", int(str(x), 8)) for x in (604, 777, 1777, 2775)),
    ],
)
def test_a_file_is_written(tmp_path, wanted, content, mode):
    path = tmp_path / "new/file"
    apply(files={str(path): wanted})
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (content, mode)
    assert list(path.parent.iterdir()) == [path]


def test_a_link_takes_a_files_place(tmp_path):
    (path := tmp_path / "link").write_text("old")
    apply(files={str(path): {"content": "/elsewhere", "mode": "120644"}})
    assert str(path.readlink()) == "/elsewhere"


def test_a_download_that_fails_leaves_the_file_and_hides_the_query(tmp_path, web):
    (path := tmp_path / "kept").write_text("old")
    with pytest.raises(Fault, match="/none could not be fetched: HTTP Error 404"):
        apply(files={str(path): {"source": f"{web}/none?key=secret"}})
    assert path.read_text() == "old"


def pack(folder, name):
    with zipfile.ZipFile(folder / "zip", "w") as archive:
        archive.writestr(name, "hi")
    with tarfile.open(folder / "tgz", "w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = 2
        archive.addfile(entry, io.BytesIO(b"hi"))


@pytest.mark.parametrize("archive", ["zip", "tgz"])
def test_a_source_is_unpacked_only_within_its_folder(tmp_path, web, archive):
    sources = {str(tmp_path / "app"): f"{web}/{archive}"}
    pack(tmp_path, "./bin/run")
    apply(sources=sources)
    assert (tmp_path / "app/bin/run").read_text() == "hi"
    pack(tmp_path, "../run")
    with pytest.raises(Fault, match="would land outside"):
        apply(sources=sources)


def test_commands_run_by_name_until_one_fails(tmp_path):
    commands = {
        "e": {"command": "echo never >>out"},
        "d": {"command": "echo the cause; exit 3"},
        "c": {"command": ["sh", "-c", 'echo "$0" >>out; false', "$A"], "ignoreErrors": "true"},
        "b": {"command": "echo skipped >>out", "test": "test ! -e out"},
        "a": {"command": "echo $A$HOME >>out\r\n", "env": {"A": 1}},
    }
    with pytest.raises(Fault, match=r"command d: It ended with status 3.\nthe cause"):
        apply(commands={name: each | {"cwd": str(tmp_path)} for name, each in commands.items()})
    assert (tmp_path / "out").read_text() == "1\n$A\n"


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{a}} {{{a}}} {{& a}} {{none}}{{! no }}", "&lt; < < "),
        ("x\n  {{#list}}\n{{.}}{{map.b}}\n{{/list}}\ny", "x\n1c\n2c\ny"),
        ("{{^none}}no{{/none}}{{#map}}{{b}}{{/map}}{{#none}}x{{/none}}", "noc"),
    ],
)
def test_mustache(template, text):
    assert mustache.render(template, {"a": "<", "list": [1, 2], "map": {"b": "c"}}) == text


def test_s3_is_signed_as_botocore_does():
    url, keys = "https://b.s3.eu-west-1.amazonaws.com/a%20b/c.zip?versionId=1", ("id", "key", "t")
    request = AWSRequest("GET", url)
    S3SigV4Auth(Credentials(*keys), "s3", "eu-west-1").add_auth(request)
    ours = downloads.signed(url, keys, "eu-west-1", request.headers["X-Amz-Date"])
    assert ours["Authorization"] == request.headers["Authorization"]


@pytest.mark.parametrize(
    ("new", "ran"),
    [
        ({"a.b": 2, "c": 1}, "update 1 2\n"),
        ({"a.b": 1, "c": 2}, ""),
        ({"c": 1}, "remove 1\n"),
    ],
)
def test_a_hook_runs_once_when_its_path_changes(tmp_path, new, ran):
    (out := tmp_path / "out").touch()
    hooks = (
        f"[{what}]\r\ntriggers=post.{what}\r\npath=Resources.Web.Metadata.a\\.b\r\n"
        f"action=echo {what} $CFN_OLD_METADATA $CFN_NEW_METADATA >>{out}\r\n"
        for what in ("update", "remove")
    )
    (tmp_path / "hooks.conf").write_text("".join(hooks), "utf-8-sig")
    for file, metadata in (("before.json", {"a.b": 1, "c": 1}), ("stack.json", new)):
        (tmp_path / file).write_text(json.dumps({"metadata": {"Web": metadata}}))
    hup.run_hooks()
    hup.run_hooks()
    assert out.read_text() == ran
