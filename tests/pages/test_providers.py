import pytest
from pydantic import Field, SecretStr

from nodes.drivers.contract import DriverError
from nodes.drivers.simulator.driver import Simulator
from tests.fixtures.templates import volume
from tests.fixtures.yard import hot
from tests.pages.visitor import Visitor

EDIT = "providers/simulator/edit/"
USUAL = {"name": "simulator", "setting-answer_signals": "on"}


class CloudLike(Simulator.settings_class):
    endpoint: str = ""
    file: SecretStr | None = Field(default=None, json_schema_extra={"lines": True})
    allow_host: bool = Field(default=False, json_schema_extra={"site_admin": True})

    def place(self):
        return {"endpoint": self.endpoint}


@pytest.fixture
def stored(yard, monkeypatch):
    monkeypatch.setattr(Simulator, "settings_class", CloudLike)
    return lambda name: yard.network.providers.get().settings.get(name)


def test_only_a_site_administrator_lets_a_provider_reach_the_host_or_changes_it_then(
    yard, admin, stored
):
    admin.post(EDIT, USUAL | {"setting-allow_host": "on"})
    assert not stored("allow_host")
    Visitor(yard, "root", is_superuser=True).post(EDIT, USUAL | {"setting-allow_host": "on"})
    assert stored("allow_host")
    admin.post(EDIT, USUAL | {"setting-endpoint": "elsewhere"})
    assert (admin.response.status_code, stored("endpoint")) == (403, None)


def test_a_pasted_secret_is_kept_unseen_until_it_is_removed(admin, stored):
    admin.post(EDIT, USUAL | {"setting-file": "a: planted\r\nb: 2"})
    admin.post(EDIT, USUAL)
    admin.post(EDIT, USUAL | {"setting-file": "planted again", "setting-least_delay": "-1"})
    assert "greater than or equal to 0" in admin.text
    assert "planted" not in admin.html
    assert stored("file") == "a: planted\nb: 2"
    admin.post(EDIT, USUAL | {"forget-file": "on"})
    assert stored("file") is None


def test_a_provider_cannot_be_pointed_away_from_its_things(yard, admin, stored):
    yard.deploy(hot({"data": volume("data")}))
    assert "cannot change while" in admin.post(EDIT, USUAL | {"setting-endpoint": "elsewhere"})
    yard.delete()
    admin.post(EDIT, USUAL | {"setting-endpoint": "elsewhere"})
    assert stored("endpoint") == "elsewhere"


def test_the_connection_is_tested_in_plain_words(admin, monkeypatch):
    admin.post(EDIT, USUAL | {"test": ""})
    assert "The connection works." in admin.settle()

    def refuse(self):
        raise DriverError("The password is wrong.")

    monkeypatch.setattr(Simulator, "offers", refuse)
    admin.post(EDIT, USUAL)
    assert "The last test of the connection failed: The password is wrong." in admin.settle()
