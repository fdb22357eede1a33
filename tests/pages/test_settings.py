"""Providers, keys, members and the admin site."""

import pytest
from django.contrib import admin as admin_site
from django.urls import reverse
from pydantic import SecretStr

from nodes.drivers.contract import Settings
from nodes.drivers.simulator.driver import Simulator
from project.networks.models import AuditRecord, Role
from tests.fixtures.templates import PUBLIC_KEYS, server
from tests.fixtures.yard import hot
from tests.pages.visitor import Visitor

EDIT = "providers/simulator/edit/"


@pytest.fixture
def root(yard):
    return Visitor(yard, "root", is_superuser=True, is_staff=True)


def last_audit():
    return str(AuditRecord.objects.first())


def test_a_provider_is_added_with_its_drivers_settings(admin, yard):
    form = {"name": "slow", "setting-least_delay": "-1", "setting-faults": '[{"call": "eat"}]'}
    page = admin.post("providers/~new/simulator/", form)
    assert "greater than or equal to 0" in page
    assert "At 0.call" in page
    admin.post(data=form | {"setting-least_delay": "2", "setting-faults": "[]"})
    assert yard.network.providers.get(name="slow").settings["least_delay"] == 2
    assert last_audit() == "owner provider.add slow"


def test_a_secret_setting_is_never_shown_and_kept_when_blank(admin, yard, monkeypatch):
    class WithPassword(Settings):
        password: SecretStr

    monkeypatch.setattr(Simulator, "settings_class", WithPassword)
    yard.simulate(password="planted")
    admin.get(EDIT)
    assert "planted" not in admin.html
    admin.post(EDIT, {"name": "renamed", "setting-password": ""})
    assert yard.network.providers.get(name="renamed").settings == {"password": "planted"}


def test_a_driver_that_reaches_the_host_needs_a_site_administrator(admin, root, yard):
    yard.network.providers.create(name="local", driver="containers")
    for page in ("providers/~new/containers/", "providers/local/edit/", "providers/local/remove/"):
        assert "needs a site administrator" in admin.post(page, {"name": "mine"})
    assert "Subnet" in root.get("providers/local/edit/")


def test_a_provider_in_use_is_not_removed(admin, yard):
    yard.deploy(hot({"web": server("web")}))
    assert "still has stacks" in admin.post("providers/simulator/remove/")
    yard.delete()
    assert "is removed" in admin.post("providers/simulator/remove/")


def test_the_private_key_is_downloaded_but_never_the_management_key(operator, yard):
    pair, management = (yard.network.key_pairs.get(is_management=flag) for flag in (False, True))
    assert operator.client.post(f"/n/test/keys/{pair.pk}/download/").text == pair.private_key
    assert last_audit() == "operator key.download default"
    assert operator.client.post(f"/n/test/keys/{management.pk}/download/").status_code == 404
    assert operator.get("keys/").count("SHA256:") == 1


def test_a_public_key_is_added_and_a_private_one_is_not_echoed(operator, yard):
    private = yard.network.key_pairs.first().private_key
    assert "This is a private key" in operator.post("keys/", {"name": "a", "public_key": private})
    assert "BEGIN" not in operator.html
    assert "can now be chosen" in operator.post(data={"name": "a", "public_key": PUBLIC_KEYS[0]})
    assert "already has" in operator.post(data={"name": "a", "public_key": PUBLIC_KEYS[1]})


def test_an_admin_changes_roles_but_not_their_own(admin, viewer):
    admin.post("members/", {"username": "viewer", "role": Role.OPERATOR})
    assert "New stack" in viewer.get("stacks/")
    assert "Another admin" in admin.post("members/", {"username": "owner", "role": Role.VIEWER})
    assert "no active user" in admin.post("members/", {"username": "nobody", "role": Role.VIEWER})
    assert "owner member.set viewer operator" in admin.get("audit/")


def test_every_list_and_form_of_the_admin_site_opens(root, admin):
    admin_site.autodiscover()
    assert admin_site.site.check(None) == []  # `./run check` may look before they are loaded.
    for model in admin_site.site._registry:
        url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert root.client.get(url).status_code == 200
        assert root.client.get(f"{url}add/").status_code in (200, 403)
        assert admin.client.get(url).status_code == 302
