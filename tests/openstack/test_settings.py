"""What people paste, and what the driver makes of it."""

import subprocess
import sys

import pytest
from pydantic import ValidationError

from nodes.drivers import kinds
from nodes.drivers.openstack.driver import OpenStack
from nodes.drivers.openstack.settings import OpenStackSettings

HORIZON = """\ufeff# This is a clouds.yaml file.\r
clouds:\r
  openstack:\r
    auth:\r
      auth_url: https://cloud.test:5000\r
      username: "demo"\r
      project_id: 00123\r
      project_name: "demo"\r
      user_domain_name: "Users"\r
    regions:\r
    - RegionOne\r
    interface: "internal"\r
    identity_api_version: 3\r
"""
SEVERAL = """
clouds:
  one: &usual
    auth: {auth_url: "https://one.test/v3", username: a, password: 0123, tenant_name: p}
    verify: false
  two:
    <<: *usual
    auth_type: v3applicationcredential
    auth:
      auth_url: https://two.test/v3
      application_credential_id: abc
      application_credential_secret: hunter2
      project_name: not allowed with a credential
"""


def login(text, **more):
    return OpenStackSettings(clouds_yaml=text, **more).login()


def test_horizons_download_works_with_a_password_given_apart():
    found = login(HORIZON, password="hunter2")
    assert (found.region, found.options) == ("RegionOne", {"interface": "internal"})
    assert found.auth == {
        "username": "demo",
        "password": "hunter2",
        "user_domain_name": "Users",
        "project_id": "00123",
        "project_name": "demo",
        "project_domain_id": "default",
    }
    assert found.verify
    assert "hunter2" not in repr(found)


def test_one_of_several_clouds_is_chosen_by_name():
    assert login(SEVERAL, cloud="one").auth["password"] == "0123"
    two = login(SEVERAL, cloud="two")
    assert two.auth.keys() == {"application_credential_id", "application_credential_secret"}
    assert not two.verify


@pytest.mark.parametrize(
    ("text", "more", "words"),
    [
        (None, {}, "Paste a clouds.yaml"),
        (None, {"auth_url": "https://cloud.test"}, "id and secret"),
        (HORIZON, {"password": None}, "no password"),
        (HORIZON.replace("- RegionOne", "- A\n    - name: B"), {}, "regions: A, B"),
        (SEVERAL, {}, "clouds: one, two"),
        (HORIZON, {"cloud": "other"}, "clouds: openstack"),
        ("clouds:\n  a: [hunter2\n", {}, "not valid YAML, at line 3"),
        (HORIZON.replace("  openstack", "\topenstack"), {}, "at line 3. It has a tab"),
        (HORIZON.replace("username: ", "username:\xa0"), {}, "has a non-breaking space"),
        ("```yaml\n" + SEVERAL + "```", {}, "has a Markdown fence"),
        (HORIZON.replace('"internal"', "Internal"), {}, "interface must be"),
        ("[" * 5000, {}, "not valid YAML"),
        ("export OS_PASSWORD=hunter2", {}, 'no cloud under "clouds:"'),
        (HORIZON + "    cacert: ca.pem", {}, "Paste that file's text"),
        (HORIZON + "    cert: client.pem", {}, "Client certificates"),
        (HORIZON + "    auth_type: v3oidcpassword", {}, "auth_type must be"),
        (HORIZON.replace("https://", ""), {}, "auth URL must be like"),
        ("clouds: {a: {profile: vendor}}", {}, "no auth_url"),
        (HORIZON, {"ca_certificate": "hunter2"}, "Paste a certificate"),
        ("#" * 70_000, {}, "at most 65536"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_no_secret(text, more, words):
    with pytest.raises(ValidationError) as refused:
        OpenStackSettings(clouds_yaml=text, **{"password": "hunter2"} | more)
    assert words in str(refused.value)
    assert "hunter2" not in str(refused.value)


def objections(spec, privileges=("member",), **settings):
    driver = OpenStack("", OpenStackSettings(clouds_yaml=SEVERAL, cloud="one", **settings))
    driver.privileges = privileges
    return [each.field for each in driver.handlers[spec.kind].objections(spec)]


@pytest.mark.parametrize(
    "spec",
    [
        kinds.Flavor(name="f", size=kinds.Size(ram=1, vcpus=1, disk=1)),
        kinds.User(name="u"),
        kinds.AccessKey(user="u"),
        kinds.Network(name="n", shared=True),
        kinds.PublicAddress(address="203.0.113.9"),
        kinds.Router(name="r", translates=False),
    ],
    ids=lambda spec: spec.kind,
)
def test_only_a_member_is_stopped_at_an_administrators_work(spec):
    assert objections(spec)
    assert not objections(spec, ("member", "admin"))
    assert not objections(spec, privileged=True)


def test_what_openstack_cannot_do_is_objected_to():
    def route(destination, via):
        return objections(kinds.Route(table="t", destination=destination, via=via, target="x"))

    assert route("0.0.0.0/0", "nat_gateway") == []
    assert route("0.0.0.0/0", "server") == ["via"]
    assert route("10.0.0.0/8", "internet_gateway") == ["destination"]
    encrypted = kinds.Volume(name="v", size=1, encrypted=True)
    assert objections(encrypted) == ["encrypted"]
    assert objections(encrypted, encrypted_volume_type="luks") == []
    server = kinds.Server(name="s", image="i", flavor="f", tags={"a/b": ""}, user_data="x" * 50_000)
    assert objections(server) == ["tags", "user_data"]
    assert objections(kinds.Network(name="n", tags={"a=b": "c"})) == ["tags"]


def test_making_the_driver_imports_no_sdk():
    code = f"""
import sys, django
django.setup()
from nodes.drivers.openstack.driver import OpenStack
OpenStack("", OpenStack.settings_class(clouds_yaml={SEVERAL!r}, cloud="one"))
assert not {{"openstack", "keystoneauth1"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
