"""Files, keys and facts on real sshd hosts."""

import base64
import random

import pytest
from pydantic import ValidationError

from nodes.batches import fetched
from nodes.batches.facts import GatherFacts
from nodes.batches.files import Download, Upload
from nodes.batches.keys import Authorize, Revoke
from nodes.batches.models import Facts
from nodes.ssh import keys

DATA = random.Random(7).randbytes(3_000_000)


def upload(path, data=b"new", **more):
    return Upload(path=path, content=base64.b64encode(data).decode(), **more)


@pytest.mark.parametrize("data", [b"", DATA], ids=["empty", "binary"])
def test_a_file_goes_there_and_back(yard, hosts, run, data):
    assert run(upload("~/it's $new/", data, name="-x y"), "a").status == "succeeded"
    assert hosts[0].path("/home/ops/it's $new/-x y").read_bytes() == data
    job = run(Download(path="it's $new/-x y"), "a", "b")
    assert dict(fetched.all_of(yard.access, job)) == {"a/-x y": data}
    assert "There is no file" in job.of["b"].reason


def test_a_replaced_file_keeps_its_owner_and_mode(hosts, run):
    hosts[0].run("install -o guest -m 640 /dev/null /etc/app; ln -s app /etc/link")
    assert "Permission denied" in run(upload("/etc/app"), "a").error
    assert "Permission denied" in run(Download(path="/etc/app"), "a").error
    assert run(upload("/etc/link", root=True), "a").status == "succeeded"
    assert hosts[0].run("stat -c '%U %a' /etc/app; cat /etc/app") == "guest 640\nnew"


def test_a_download_past_the_limit_fails(hosts, run):
    hosts[0].run("truncate -s 1G /tmp/big")
    assert "larger than the limit" in run(Download(path="/tmp/big"), "a").error


@pytest.mark.parametrize("user", ["", "guest"])
def test_a_key_is_authorized_once_and_revoked(hosts, run, user):
    file = hosts[0].path(f"/home/{user or 'ops'}/.ssh/authorized_keys")
    file.write_text(before := file.read_text().strip())
    key = keys.generate().public + " it's me"
    for _ in range(2):
        assert run(Authorize(key=f"\ufeff{key}\r\n", user=user), "a").error == ""
    assert file.read_text() == f"{before}\n{key}\n"
    assert run(Revoke(key=key.removesuffix(" me"), user=user), "a").error == ""
    assert (file.read_text(), file.stat().st_uid) == (f"{before}\n", file.parent.stat().st_uid)


def test_a_key_is_revoked_behind_options_and_no_other_key_goes_with_it(hosts, run):
    key, other = keys.generate().public, keys.generate().public
    file = hosts[0].path("/home/ops/.ssh/authorized_keys")
    kept = f'{file.read_text()}# {key}\n{other} was {key}\ncommand="echo {key} x" {other}\n'
    file.write_text(kept)
    assert "Authorized" in run(Authorize(key=key), "a").of["a"].stdout
    with file.open("ab") as more:
        more.write(f' no-pty,command="a \\" #b",from="*"\t{key} J\xfcrg\r\n'.encode("latin-1"))
    hosts[0].run(f"su ops -c 'echo {key} > ~/.ssh/authorized_keys2'")
    assert "Revoked" in run(Revoke(key=key), "a").of["a"].stdout
    assert (file.read_text(), file.with_name("authorized_keys2").read_text()) == (kept, "")
    assert "does not have" in run(Revoke(key=key), "a").of["a"].stdout


def test_a_tilde_is_the_home_folder_and_an_error_spells_the_path_as_given(hosts, run):
    for path, name in (("~", "one"), ("~//two", "two"), ("~/~three", "~three")):
        assert run(upload(path, name="one"), "a").error == ""
        assert hosts[0].path(f"/home/ops/{name}").read_bytes() == b"new"
    assert "no file a\\cb, or" in run(Download(path="a\\cb"), "a").error


def test_stackyards_own_way_in_is_never_revoked(sshd, hosts, run):
    assert "signs in with this key" in run(Revoke(key=sshd.key.public), "a").error
    assert sshd.key.public in hosts[0].path("/home/ops/.ssh/authorized_keys").read_text()


def test_facts_are_gathered(hosts, run):
    assert run(GatherFacts(), "a").error == ""
    facts = Facts.objects.get().values
    assert (facts["hostname"], facts["cpus"]) == ("a", int(hosts[0].run("nproc")))
    assert facts["os"].startswith("Debian") and facts["memory_bytes"] > 2**28
    assert facts["addresses"]


@pytest.mark.parametrize(
    "wrong",
    [{"path": "a\nb"}, {"path": "~bob/a"}, {"mode": "rwx"}, {"name": "../x"}, {"content": "?"}],
)
def test_a_bad_upload_is_refused(wrong):
    with pytest.raises(ValidationError):
        Upload(**{"path": "a", "content": ""} | wrong)
