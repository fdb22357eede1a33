"""What docs/security.md says is encrypted, hashed, or kept from the broker."""

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from project.celery import app
from project.jobs import control
from project.networks import invitations, sign_in, tokens
from project.networks.models import Role
from project.vault import EncryptedField
from stacks.cloudformation import keys
from tests.engine.test_secrets import whole_database
from tests.fixtures.yard import hot

ENCRYPTED = {
    "credentials": "Provider.settings Source.secret",
    "private keys": "KeyPair.private_key Login.private_key Login.jump_private_key",
    "templates": "StoredBundle.archive Resource.versions Asset.wanted",
    "parameters": "Revision.given Revision.parameters Payload.value",
    "outputs": "Stack.outputs Export.value",
    "settings and attachments": "Layer.tree Attachment.data",
    "signals": "Signal.body",
    "boot logs": "BootLog.text",
    "the output of batches": "Result.output Fetched.data",
}


@pytest.mark.parametrize("what", ENCRYPTED)
def test_it_is_in_encrypted_columns(what):
    models = {model.__name__: model for model in apps.get_models()}
    for model, field in (each.split(".") for each in ENCRYPTED[what].split()):
        assert isinstance(models[model]._meta.get_field(field), EncryptedField)


def test_the_database_holds_no_way_to_sign_in(yard):
    user = User.objects.create_user("ada", password=(password := "planted-password"))
    yard.network.members.create(user=user)
    links = (sign_in.link_for(user), invitations.create(yard.access, Role.VIEWER)[1])
    ways = [password, tokens.create(user), keys.create(yard.access, user, yard.provider).secret]
    ways += [link.rstrip("/").rpartition("/")[2] for link in links]
    stored = whole_database()
    assert "ada" in stored
    assert [each for each in ways if each in stored] == []


def test_the_broker_is_told_only_a_jobs_id(yard, monkeypatch):
    sent = []
    monkeypatch.setattr(control, "worker_alive", lambda: True)
    monkeypatch.setattr(
        app, "send_task", lambda *message, **options: sent.append((message, options))
    )
    job = yard.submit(yard.request(hot()))
    assert sent == [(("run_job", [str(job.id)]), {"queue": "jobs", "retry": False})]
