import pytest
from django.core.management import call_command

from tests.fixtures.templates import server
from tests.fixtures.yard import hot


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["all"], "means 2 nodes"), (["web"], "is simulated"), (["web", "--json"], "no JSON form")],
)
def test_the_command_says_why_it_opens_no_shell(yard, capsys, arguments, words):
    yard.deploy(hot({name: server(name) for name in ("web", "db")}))
    with pytest.raises(SystemExit, match="1"):
        call_command("node", "ssh", *arguments, "--network", "test")
    assert words in capsys.readouterr().err
