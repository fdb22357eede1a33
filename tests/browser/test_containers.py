"""From the browser to real nodes, through Redis and a Celery worker."""

import socket
from pathlib import Path

import paramiko
import pytest
from playwright.sync_api import expect

from nodes.drivers.containers import host
from nodes.drivers.containers.engine import Engine
from nodes.ssh.keys import fingerprint
from tests.browser.steps import delete, deploy, follow, press, reaches, upload
from tests.labs import containers
from tests.labs.site import Site

CORPUS = Path(__file__).parents[3] / "shared/corpus"
WAIT_CONDITION = CORPUS / "hot/openstack+heat-templates/hot/native_waitcondition.yaml"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), containers=True) as site:
        assert "redis" in site.pids()
        yield site


@pytest.fixture
def engine(site, settings):
    settings.HOME = site.home
    return Engine(host.socket_path("private"))


def files_of(site, container_ids):
    return [
        path for path in site.home.rglob("*") if any(each in path.name for each in container_ids)
    ]


def fact(page, name):
    return page.locator(f"dt:text-is('{name}') + dd").inner_text().split()[0]


def over_ssh(page, key_file, command):
    """On the node whose page is open, which must have the host key that the page shows."""
    with paramiko.Transport((fact(page, "Address"), 22)) as transport:
        key = paramiko.Ed25519Key.from_private_key_file(key_file)
        transport.connect(username=fact(page, "User"), pkey=key)
        host_key = transport.get_remote_server_key()
        assert fingerprint(f"{host_key.get_name()} {host_key.get_base64()}") == fact(
            page, "Host key"
        )
        channel = transport.open_session()
        channel.exec_command(command)
        return channel.makefile().read().decode()


@pytest.mark.parametrize(
    "title", ["Two nodes, in Heat", pytest.param("in CloudFormation", marks=pytest.mark.longest)]
)
def test_a_catalog_template_runs_on_real_nodes_and_leaves_nothing(page, site, engine, title):
    interfaces = socket.if_nameindex()
    follow(page, "Keys")
    with page.expect_download() as download:
        press(page, "Download private key")
    follow(page, "Stacks")
    follow(page, "New stack")
    page.get_by_role("button", name=title).click()
    page.locator("select[name*=key i]").select_option("default")
    deploy(page, "shop", "local")
    reaches(page, "CREATE_COMPLETE")

    web = page.locator("#nodes tr", has=page.get_by_role("link", name=":80", exact=True))
    with page.context.expect_page() as opened:
        web.get_by_role("link", name=":80", exact=True).click()
    expect(opened.value.get_by_text("Hello from the data node")).to_be_visible()
    assert page.context.cookies(opened.value.url) == []

    data_address = page.locator("#nodes tbody tr", has_not_text=":80").locator("td .mono").first
    data_address = data_address.inner_text()
    web.get_by_role("link").first.click()
    # The web node gets an answer from this port, so only the firewall keeps us from it.
    asked = f"curl -s --noproxy '*' http://{data_address}:8000/message"
    assert "Hello" in over_ssh(page, download.value.path(), asked)
    with pytest.raises(OSError, match=r"timed out|refused"):
        socket.create_connection((data_address, 8000), timeout=1)

    follow(page, "shop")
    ids = [container.id for container in engine.containers()]
    assert files_of(site, ids)
    delete(page)
    assert containers.leftovers(engine) == []
    assert files_of(site, ids) == []
    assert socket.if_nameindex() == interfaces


@pytest.mark.skipif(not WAIT_CONDITION.exists(), reason="The corpus is not here.")
def test_heats_own_example_completes_by_its_nodes_signals(page):
    upload(page, WAIT_CONDITION)
    expect(page.get_by_label("image")).to_contain_text("(not on this provider)")
    page.get_by_label("image").select_option("debian")
    page.get_by_label("key_name").select_option("default")
    deploy(page, "signals", "local")
    reaches(page, "CREATE_COMPLETE")
    expect(page.locator("#outputs")).to_contain_text("data3")
    delete(page)
