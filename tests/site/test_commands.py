import subprocess

import pytest
from django.core.exceptions import ImproperlyConfigured

from project.site import home
from tests.labs.site import STACKYARD, Installation

SUMMARY = """
from django.contrib.auth.models import User
from project.networks.models import Network
print([(u.username, u.is_superuser, u.has_usable_password()) for u in User.objects.all()])
print([(n.name, n.providers.filter(name="simulator").count()) for n in Network.objects.all()])
"""


@pytest.fixture
def fresh(tmp_path):
    return Installation(tmp_path)


def test_first_commands_that_start_together_prepare_one_private_home(fresh):
    command = [*STACKYARD, "shell", "-v", "0", "-c", SUMMARY]
    racers = [
        subprocess.Popen(command, env=fresh.environment, stdout=subprocess.PIPE, text=True)
        for _ in range(3)
    ]
    assert {racer.communicate()[0] for racer in racers} == {
        "[('admin', True, False)]\n[('default', 1)]\n"
    }
    assert [path.stat().st_mode & 0o077 for path in [fresh.home, *fresh.home.glob("keys/*")]] == [
        0
    ] * 3


def test_a_preparation_is_repeated_for_new_migrations_and_brings_nothing_deleted_back(fresh):
    fresh.python(
        "from project.site.models import Installation\n"
        "Installation.objects.update(migrations=[]); User.objects.update(username='ada')"
    )
    assert fresh.python(SUMMARY).startswith("[('ada', True, False)]")
    assert "site.0001_initial" in fresh.python("print(Installation.objects.get().migrations)")


def test_a_folder_that_everybody_shares_is_not_made_private(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setattr(home, "SHARED_FOLDERS", [str(tmp_path.resolve())])
    monkeypatch.setenv("STACKYARD_HOME", f"{tmp_path}/")
    with pytest.raises(ImproperlyConfigured, match="Everybody shares it"):
        home.Home.locate()
    assert tmp_path.stat().st_mode & 0o777 == 0o755


def test_help_lists_our_commands_and_prepares_nothing(fresh):
    listed = [line.split()[0] for line in fresh.command("--help").stdout.splitlines() if line]
    assert {"up", "web", "worker", "keys", "sign-in-link"} <= set(listed)
    assert "runserver" not in listed
    assert "usage: stackyard node-image" in fresh.command("node-image", "--help").stdout
    assert not list(fresh.home.glob("*.sqlite3"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage: stackyard"),
        (["wroker"], 'Did you mean "worker"?'),
        (["keys"], "required: action"),
        (["up", "--port", "70000"], "invalid port value"),
    ],
)
def test_wrong_usage_exits_2_and_prepares_nothing(fresh, arguments, message):
    result = fresh.command(*arguments, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert not list(fresh.home.glob("*.sqlite3"))


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"DATABASE_URL": "postgresql://%2Fabsent/x"}, "Set both STACKYARD_SECRET_KEY and"),
        ({"DATABASE_URL": "mysql://x"}, 'must start with "postgresql://"'),
        ({"REDIS_URL": "localhost:6379"}, "REDIS_URL must be like"),
        ({"REDIS_URL": "redis://:a/b@localhost"}, "percent-encode"),
        ({"STACKYARD_SECRET_KEY": "x" * 50, "STACKYARD_ENCRYPTION_KEYS": "x"}, "32 bytes"),
        ({"STACKYARD_URL": "example.com"}, "STACKYARD_URL must be like"),
        ({"STACKYARD_URL": "http://example.com:x"}, "STACKYARD_URL must be like"),
        ({"STACKYARD_SIGNAL_PORT": "x"}, "STACKYARD_SIGNAL_PORT must be"),
        ({"STACKYARD_HOME": "/dev/null/home"}, "STACKYARD_HOME"),
    ],
)
def test_a_wrong_variable_is_named_in_one_line(fresh, environment, message):
    result = fresh.command("keys", "rotate", check=False, **environment)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert message in line


def test_an_https_address_sets_the_host_the_origin_and_secure_cookies(fresh):
    names = "ALLOWED_HOSTS[0] CSRF_TRUSTED_ORIGINS SESSION_COOKIE_SECURE CSRF_COOKIE_SECURE DEBUG"
    code = "from django.conf import settings as s; print(s." + ", s.".join(names.split()) + ")"
    printed = fresh.python(code, STACKYARD_URL="https://yard.example:8443/")
    assert printed == "yard.example ['https://yard.example:8443'] True True False"
