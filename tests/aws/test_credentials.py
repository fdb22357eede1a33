"""New credentials for a provider that holds things."""

import pytest
from django.db import transaction

from nodes import actions, providers
from nodes.drivers.aws.driver import Aws
from nodes.drivers.contract import DriverError
from tests.fixtures.templates import volume
from tests.fixtures.yard import hot
from tests.labs.processes import free_port


@pytest.fixture
def change(yard, cloud):
    def change(**settings):
        yard.provider.refresh_from_db()
        providers.change(yard.access, yard.provider, settings)

    yard.deploy(hot({"data": volume("data")}))
    return change


def test_they_must_be_for_the_account_that_has_the_things(yard, moto, change):
    ours, theirs = yard.provider.settings["role_arn"], moto.settings()["role_arn"]
    words = f"things in account {ours.split(':')[4]}, but .* for account {theirs.split(':')[4]}"
    with pytest.raises(providers.BadSettings, match=words):
        change(role_arn=theirs)
    change(role_arn=f"{ours}-2", access_key_id="rotated")
    assert yard.network.providers.get(name="aws").settings["access_key_id"] == "rotated"


def test_an_emptied_provider_may_move_and_then_keeps_to_its_new_account(yard, moto, change):
    first = yard.provider.settings["role_arn"]
    yard.delete()
    change(role_arn=moto.settings()["role_arn"])
    yard.deploy(hot({"data": volume("data")}))
    with pytest.raises(providers.BadSettings, match="holds things in account"):
        change(role_arn=first)


def test_the_cloud_is_never_asked_while_others_wait_to_write(change):
    with pytest.raises(providers.BadSettings, match="on its own page"), transaction.atomic():
        change(access_key_id="rotated")


def test_a_listing_does_without_sts_and_keeps_the_account_that_it_knew(yard, change, monkeypatch):
    def refuse(self):
        raise DriverError("There is no STS here.")

    monkeypatch.setattr(Aws, "identity", refuse)
    assert not yard.finish(actions.list_offers(yard.access, yard.provider)).error
    yard.provider.refresh_from_db()
    assert yard.provider.offers["identity"].startswith("account ")


def test_only_new_credentials_need_the_cloud_to_answer(yard, change):
    yard.provider.refresh_from_db()
    yard.provider.settings["endpoint"] = f"http://127.0.0.1:{free_port()}"
    yard.provider.save()
    change(default_subnet="subnet-0a1b")
    with pytest.raises(providers.BadSettings, match=r"could not be confirmed.* cannot be reached"):
        change(access_key_id="rotated")
