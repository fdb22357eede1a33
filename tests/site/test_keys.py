from unittest.mock import Mock

import pytest
from cryptography.fernet import Fernet
from django.db import connection

from nodes.models import Provider
from project import vault
from project.errors import Refused
from project.networks.models import Network
from project.site import keys, rotation
from project.site.home import Home
from project.site.preparation import prepare
from tests.labs import site

pytestmark = pytest.mark.django_db(transaction=True)
OLD, NEW = keys.new_encryption_key(), keys.new_encryption_key()
PROVIDERS = {f"p{number}": {"password": number} for number in range(rotation.PAGE + 5)}


@pytest.fixture
def start_with(settings):
    """Does what a process does when it starts with these keys."""

    def start(*given):
        settings.KEYS = keys.GivenKeys(settings.SECRET_KEY, given)
        vault.also_decrypt_with([])
        prepare()

    yield start
    vault.also_decrypt_with([])


def add_providers():
    network = Network.objects.get(name="default")
    Provider.objects.bulk_create(
        Provider(network=network, name=name, driver="test", settings=secret)
        for name, secret in PROVIDERS.items()
    )


def providers():
    return dict(Provider.objects.filter(driver="test").values_list("name", "settings"))


def count_all_under(key):
    """Finds tokens by their looks, in every table, so as not to share the rotation's mistakes."""
    count = 0
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            cells = [cell for row in cursor.fetchall() for cell in row]
            count += sum(bool(Fernet(key).decrypt(c)) for c in cells if str(c).startswith("gAAAAA"))
    return count


def test_a_process_with_another_key_refuses_to_start(start_with):
    start_with(OLD)
    with pytest.raises(Refused, match="No key in STACKYARD_ENCRYPTION_KEYS matches this database"):
        start_with(NEW)


def test_rotation_moves_every_value_to_the_new_key_and_shuts_the_old_one_out(start_with):
    start_with(OLD)
    add_providers()
    count = count_all_under(OLD)
    start_with(NEW, OLD)
    rotation.rotate()
    assert count_all_under(NEW) == count > len(PROVIDERS)
    start_with(NEW)
    assert providers() == PROVIDERS
    with pytest.raises(Refused):
        start_with(OLD)


def test_a_rotation_that_is_cut_short_loses_nothing(start_with, settings, tmp_path, monkeypatch):
    settings.KEYS = keys.KeyFiles(Home(tmp_path))
    prepare()
    add_providers()
    with monkeypatch.context() as crashing:
        crashing.setattr(vault, "is_current", Mock(side_effect=[False] * 20 + [SystemExit]))
        with pytest.raises(SystemExit):
            rotation.rotate()
    assert providers() == PROVIDERS
    rotation.rotate()
    assert count_all_under(settings.KEYS.encryption()[0]) > len(PROVIDERS)
    assert providers() == PROVIDERS


def test_a_write_during_a_rotation_is_not_undone(start_with, monkeypatch):
    start_with(OLD)
    add_providers()
    start_with(NEW, OLD)
    decrypt = vault.decrypt

    def meanwhile(token):
        data = decrypt(token)
        if data == b'{"password": 7}':
            Provider.objects.filter(name="p7").update(settings={"password": "changed"})
        return data

    monkeypatch.setattr(vault, "decrypt", meanwhile)
    rotation.rotate()
    assert providers() == PROVIDERS | {"p7": {"password": "changed"}}


def test_what_a_forgotten_process_writes_with_the_old_key_stays_readable(start_with, settings):
    start_with(OLD)
    forgotten = settings.KEYS
    start_with(NEW, OLD)
    rotation.rotate()
    settings.KEYS = forgotten
    add_providers()
    start_with(NEW)
    assert providers() == PROVIDERS


def test_a_running_process_encrypts_with_a_key_that_another_added(settings, tmp_path):
    settings.KEYS = keys.KeyFiles(Home(tmp_path))
    earlier = vault.encrypt(b"earlier")
    keys.KeyFiles(Home(tmp_path)).add()
    newest = Home(tmp_path).encryption_keys.read_text().split()[0]
    assert Fernet(newest).decrypt(vault.encrypt(b"later")) == b"later"
    assert vault.decrypt(earlier) == b"earlier"


def test_keys_can_be_generated_where_they_are_lacking(tmp_path):
    fresh = site.Installation(tmp_path, {"DATABASE_URL": "postgresql://%2Fabsent/stackyard"})
    given = dict(line.split("=", 1) for line in fresh.command("keys", "generate").stdout.split())
    result = fresh.command("keys", "rotate", check=False, **given)
    assert result.stderr.startswith("error: The database cannot be opened")
