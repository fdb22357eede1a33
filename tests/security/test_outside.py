"""What a member gives reads no file of the host, runs nothing there and reaches no service."""

import errno
import io
import socket
import stat
import subprocess
import tarfile
import zipfile
from contextlib import ExitStack
from functools import partial

import pytest

from nodes.drivers import DRIVERS, driver_class
from nodes.drivers.contract import DriverError
from nodes.machines.importing import Import
from nodes.provisioning import git, packages, supplies, trees
from nodes.provisioning.remotes import Remote
from nodes.reach import cloud
from project import outbound
from project.errors import Refused
from project.networks.models import Role
from stacks import fetching
from tests.pages.visitor import Visitor
from tests.security import outside
from tests.security.doors import Api, Pages
from tests.security.outside import OUTSIDE, Case
from tests.security.stand_ins import ELSEWHERE, StandIns


@pytest.fixture
def host(tmp_path, monkeypatch):
    really = outbound.is_elsewhere
    monkeypatch.setattr(outbound, "is_elsewhere", lambda at: at == ELSEWHERE or really(at))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with ExitStack() as stack:
        yield StandIns(tmp_path, stack)


@pytest.fixture(params=[Pages, Api])
def door(request, yard):
    return request.param(Visitor(yard, "owner", Role.ADMIN))


def hold(host, cases, give):
    unguarded = ""
    for case in cases:
        said = give(host.fill(case.given))
        assert host.touched(said) == [], case
        if host.fill(case.words) not in said:
            unguarded += f"{case} was met with: {said[-700:]}\n"
    assert not unguarded, unguarded


def every(fields):
    return [case for cases in fields.values() for case in cases]


def test_the_table_knows_every_field():
    models = {name: driver_class(name).settings_class for name in DRIVERS}
    tried = outside.SETTINGS | {"machines": outside.MACHINES, "repository": outside.REPOSITORY}
    for name, model in (models | {"machines": Import, "repository": Remote}).items():
        known = [*tried[name], *outside.NAME_NOTHING[name].split()]
        assert sorted(known) == sorted(model.model_fields), f"Judge the new field of {name}."


def test_the_stand_ins_notice(host):
    said = host.file.read_text()
    subprocess.run(host.fill("COMMAND").split(), check=True)
    with socket.create_connection(("127.0.0.1", host.port)) as connection:
        connection.recv(1)
    assert host.touched(said) == ["file", "command", "service"]


@pytest.mark.parametrize("driver", [name for name, each in outside.SETTINGS.items() if each])
def test_a_providers_settings(host, door, driver, monkeypatch):
    monkeypatch.setattr(cloud, "SSH_PORT", host.port)

    def give(settings):
        said = door.provider(driver, settings)
        saved = door.yard.network.providers.filter(driver=driver)
        if "jump_host" in settings and saved:
            with pytest.raises(DriverError) as refused:
                saved.get().connect()._connect("127.0.0.1")
            said = str(refused.value)
        saved.delete()
        return said

    hold(host, every(outside.SETTINGS[driver]), give)


@pytest.mark.parametrize("leave", ["allow_host", "host_credentials"])
def test_a_member_cannot_give_the_leave(host, door, leave):
    door.provider("aws", host.fill(outside.AWS | {"endpoint": "URL", leave: True}))
    door.repository(**host.fill({"git": "URL/a.git", "allow_host": True}))
    assert not any(each.settings.get(leave) for each in door.yard.network.providers.all())
    assert not door.yard.network.sources.filter(allow_host=True)
    assert host.touched() == []


def test_a_site_administrator_can(host, yard):
    root = Api(Visitor(yard, "root", is_superuser=True))
    root.machines(host.fill("HOST:PORT"))
    assert host.touched() == ["service"]


@pytest.mark.parametrize(
    ("driver", "usual"), [("aws", outside.AWS), ("openstack", outside.OPENSTACK)]
)
def test_the_address_that_a_cloud_gives_a_server(host, driver, usual, monkeypatch):
    monkeypatch.setattr(cloud, "SSH_PORT", host.port)
    made = driver_class(driver)
    with pytest.raises(outbound.Forbidden):
        made("a", made.settings_class(**host.fill(usual)))._connect("127.0.0.1")
    assert host.touched() == []


def test_lists_of_machines(host, door):
    def give(fields):
        said = door.machines(**fields)
        nodes = door.yard.network.nodes.all()
        for node in nodes:
            node.asset.delete()
        nodes.delete()
        return said

    hold(host, every(outside.MACHINES), give)


def test_a_machines_login(host, door):
    door.machines(host.fill("web ALIAS:PORT"))
    node = door.yard.network.nodes.get()
    hold(host, outside.LOGINS, lambda fields: door.login(node, **fields))


def fetched(source):
    with pytest.raises(Refused) as refused:
        git.fetch(source, source.revision)
    return str(refused.value)


def test_repositories(host, door):
    def give(remote):
        (sources := door.yard.network.sources.all()).delete()
        said = door.repository(**remote)
        return fetched(sources.get()) if sources.exists() else said

    hold(host, every(outside.REPOSITORY), give)


def test_the_packages_and_run_lists_of_a_project(host, door):
    def give(text):
        (sources := door.yard.network.sources.all()).delete()
        said = door.source(packages.FILE, text.encode())
        if not sources.exists():
            return said
        [listed] = packages.listed_in(trees.unpacked(sources.get().archive))
        return fetched(supplies._package(listed, {}))

    hold(host, outside.PACKAGES, give)
    hold(host, [Case(x, "no path inside") for x in ("FILE", "../FILE")], door.run_list)


def test_the_files_that_a_template_names(host, door):
    for name in ("FILE", "../../../../../../../..FILE", "file://FILE", "URL/a.yaml"):
        spelt = name.replace("..FILE", f"..{host.file}")
        words = "URL/a.yaml" if name.startswith("URL") else OUTSIDE
        texts = [(each,) for each in outside.NAMING_A_FILE] + [outside.ENVIRONMENT]
        cases = [Case([x.replace("NAME", spelt) for x in each], words) for each in texts]
        hold(host, cases, lambda given: door.template(*given))
    hold(host, outside.TEMPLATES, door.template)


def test_a_url_that_a_member_asks_to_have_fetched(host, yard, monkeypatch):
    door = Pages(Visitor(yard, "owner", Role.ADMIN))

    def give(url):
        door.template(outside.NAMING_A_FILE[0].replace("NAME", url))
        return door.visitor.post(data={"fetch": "0"})

    hold(host, [Case(x, "not public") for x in ("URL/a", "https://ALIAS:PORT/a")], give)
    monkeypatch.setattr(fetching, "fetch", partial(fetching.fetch, allowed=ELSEWHERE.__eq__))
    hold(host, [Case("CLOUD/redirect", "not public")], give)


def zipped(name, text, mode=stat.S_IFREG):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        (member := zipfile.ZipInfo(name)).external_attr = mode << 16
        archive.writestr(member, text)
    return buffer.getvalue()


def tarred(name, target, kind):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.type, member.linkname = kind, target
        archive.addfile(member)
    return buffer.getvalue()


def test_archives(host, door):
    zips = [
        Case([str(host.marker), "a"], OUTSIDE),
        Case([f"../../../../../../../..{host.marker}", "a"], OUTSIDE),
        Case(["a.yaml", "FILE", stat.S_IFLNK], "symbolic link"),
    ]
    csar = Case(["TOSCA-Metadata/TOSCA.meta", "Entry-Definitions: FILE"], "template")
    hold(host, [*zips, csar], lambda given: door.archive(zipped(*given)))
    hold(host, zips, lambda given: door.source("a.zip", zipped(*given)))
    tars = [
        Case([str(host.marker), "", tarfile.REGTYPE], OUTSIDE),
        Case(["a", "FILE", tarfile.SYMTYPE], OUTSIDE),
        Case(["a", "FILE", tarfile.LNKTYPE], "damaged"),
    ]
    hold(host, tars, lambda given: door.source("a.tar", tarred(*given)))


def test_state_files(host, door):
    hold(host, outside.STATES, door.states)


def test_a_networks_definition(host, door):
    door.yard.network.providers.create(name="engine", driver="containers")
    hold(host, outside.DEFINITIONS, lambda sections: door.define(**sections))


NO_MACHINE = """169.254.1.1 fe80::1 224.0.0.1 ff02::1 fd00:ec2::254 fd20:ce::254 100.100.100.200
    168.63.129.16 :: ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::7f00:1 2002:7f00:1:: 2001::80ff:fffe
    2001:db8::1%lo fd00:ec2::254%1"""


@pytest.mark.parametrize("address", NO_MACHINE.split())
def test_the_rule_gives_no_leave_for_what_is_no_machine(address):
    assert not outbound.is_a_machine(address)
    assert not outbound.is_elsewhere(address)


def test_the_rule_tells_this_machine_from_others():
    here, others = ["127.0.0.1", "127.9.9.9", "0.0.0.0", "::1"], ["192.0.2.1", "2001:db8::1"]
    assert list(filter(outbound.is_elsewhere, here + others)) == others


def test_the_rule_refuses_where_it_cannot_tell(monkeypatch):
    def exhausted(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(socket, "socket", exhausted)
    assert not outbound.is_elsewhere("192.0.2.1")


def test_a_name_that_cannot_be_looked_up_is_a_plain_fault():
    with pytest.raises(OSError, match="not a host's name"):
        outbound.connect("a..b", 22, 1)
