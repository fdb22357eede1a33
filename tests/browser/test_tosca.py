"""A CSAR and a scaling group, from the browser."""

import json
import shutil
from importlib.resources import files

import pytest
import requests
import yaml
from playwright.sync_api import expect

from stacks import catalog
from tests.browser.steps import delete, deploy, follow, press, reaches, upload
from tests.labs.site import Site
from tests.software.test_scaling import template

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), containers=True) as site:
        yield site


def runs(site):
    return site.python(
        "from nodes.models import Asset; from tests.fixtures.ssh import run_over\n"
        "for node in Asset.objects.filter(kind='server').order_by('label'):\n"
        "    key = node.provider.network.key_pairs.get(is_management=True).private_key\n"
        "    print(run_over(node.provider.connect().dial(node.outside_id), user='stackyard',"
        " host_key=node.facts['host_key'], private_key=key, timeout=20,"
        " command='sudo find /var/lib/stackyard/runs -name status | wc -l').stdout)"
    ).split()


def test_the_catalog_csar_serves_a_row_and_an_input_reruns_only_what_reads_it(page, site):
    follow(page, "New stack")
    page.get_by_role("button", name="in TOSCA").click()
    deploy(page, "shop", "local")
    reaches(page, "CREATE_COMPLETE")
    url = page.locator("#outputs a").inner_text()
    assert (
        requests.get(url, timeout=10).text == "<h1>Guest book</h1><p>Hello from the data node</p>"
    )
    expect(page.locator("#resources tbody", has_text="app_create_deploy")).to_contain_text(
        "app_database_connect_deploy"
    )
    assert runs(site) == ["2", "4"]

    follow(page, "Update")
    follow(page, "Change only the parameters")
    page.get_by_label("message").fill("It's <new>")
    press(page, "Show the plan")
    expect(page.locator("main")).to_contain_text("database_configure_deploy")
    expect(page.locator("main")).not_to_contain_text("app_")
    press(page, "Deploy")
    reaches(page, "UPDATE_COMPLETE")
    assert "It&#x27;s &lt;new&gt;" in requests.get(url, timeout=10).text
    assert runs(site) == ["3", "4"]

    follow(page, "Events")
    expect(page.locator("pre", has_text="PLAY RECAP")).to_be_visible()
    follow(page, "Translation")
    with page.expect_download() as download:
        follow(page, "Download")
    resources = yaml.safe_load(download.value.path().read_text())["resources"]
    assert resources.keys() == {
        each["name"] for each in site.json("stack", "show", "shop")["resources"]
    }
    follow(page, "Overview")
    delete(page)


def test_an_uploaded_csar_shows_its_translation_before_it_is_deployed(page, tmp_path):
    archive = shutil.make_archive(tmp_path / "shop", "zip", files(catalog) / "three-tier-tosca")
    upload(page, shutil.move(archive, tmp_path / "shop.csar"))
    page.get_by_label("Stack name").fill("unseen")
    press(page, "Show the plan")
    follow(page, "Translation")
    expect(page.locator("pre")).to_contain_text("flavor: m1.tiny")


def test_a_group_is_scaled_by_a_policy_and_to_a_size(page, tmp_path):
    (file := tmp_path / "pool.json").write_text(json.dumps(template()))
    upload(page, file)
    deploy(page, "pool")
    reaches(page, "CREATE_COMPLETE")
    press(page, "up (+2)")
    press(page, "Deploy")
    expect(page.locator("#scaling")).to_contain_text("3 members")
    page.get_by_label("New size of pool").fill("2")
    press(page, "Scale")
    press(page, "Deploy")
    expect(page.locator("#scaling")).to_contain_text("2 members")
