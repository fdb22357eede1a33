import re

import pytest
from django.core.management import call_command
from django.utils import timezone

from project.networks import tokens
from project.networks.models import ApiToken

PAGE = "/account/tokens/"


def test_a_token_is_shown_once_used_and_revoked_by_its_owner_alone(viewer, admin):
    token = re.search(r"sy_\S+", viewer.post(PAGE, {"name": "pipeline", "days": 30}))[0]
    assert "no-store" in viewer.response["Cache-Control"]
    assert "token of this name" in viewer.post(PAGE, {"name": "pipeline", "days": 30})
    assert token not in viewer.get(PAGE) + str([*ApiToken.objects.values()])
    assert "never" in viewer.text
    assert tokens.user_for(token) == viewer.user
    assert "never" not in viewer.get(PAGE)
    revoke = f"{PAGE}{ApiToken.objects.get().pk}/revoke/"
    assert "You have no tokens" in admin.get(PAGE)
    assert admin.client.post(revoke).status_code == 404
    viewer.post(revoke)
    assert tokens.user_for(token) is None


def test_a_token_expires(viewer):
    token = tokens.create(viewer.user)
    ApiToken.objects.update(expires_at=timezone.now())
    assert tokens.user_for(token) is None
    assert "expired" in viewer.get(PAGE)


def test_the_command_prints_only_the_token(viewer, capsys):
    call_command("token", "create", "viewer", "--name", "backup", "--days", "2")
    assert tokens.user_for(capsys.readouterr().out.removesuffix("\n")) == viewer.user
    made = ApiToken.objects.get()
    assert (made.name, (made.expires_at - timezone.now()).days) == ("backup", 1)
    with pytest.raises(SystemExit):
        call_command("token", "create", "viewer", "--days", "0")
    assert "--days" in capsys.readouterr().err
