import io
import json
import re
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command, get_commands

from project.networks import tokens, users
from project.networks.models import AuditRecord
from project.shell import files
from project.shell.usage import COMMANDS
from stacks import actions
from tests.fixtures.templates import attr, outputs, param, server, value, volume
from tests.fixtures.yard import as_bytes, hot
from tests.labs.site import Installation

WORD = hot(
    {"word": value(param("word"))},
    parameters={"word": {"type": "string", "default": "hi"}},
    outputs=outputs(word=attr("word", "value")),
)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(as_bytes(content))

    return write


@pytest.fixture
def shell(yard, capsys):
    def shell(line, status=0):
        """What it printed: the document with --json, and else both streams."""
        try:
            call_command(*line.split(), "--network", "test")
            exited = 0
        except SystemExit as stop:
            exited = stop.code
        printed = capsys.readouterr()
        assert exited == status, printed
        return json.loads(printed.out) if "--json" in line else printed.out + printed.err

    return shell


def typing(monkeypatch, text):
    keyboard = io.StringIO(text)
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)


def test_a_stacks_life(shell, write):
    write("t.yaml", WORD)
    (change,) = shell("stack plan app t.yaml --json")["changes"]
    assert (change["resource"], change["type"], change["action"]) == (
        "word",
        "OS::Heat::Value",
        "create",
    )
    deployed = shell("stack deploy app t.yaml -p word=a=b --yes --json")
    assert (deployed["status"], deployed["outputs"]) == ("CREATE_COMPLETE", {"word": "a=b"})
    assert 'value: "a=b" → "c"' in shell("stack deploy app t.yaml -p word=c --yes")
    assert '+word: "c"' in shell("stack diff app 1 2")
    assert shell("stack return app 1 --yes --json")["outputs"] == {"word": "a=b"}
    assert "Return to revision 1" in shell("stack revisions app")
    assert "No drift." in shell("stack drift app")
    assert "UPDATE_COMPLETE" in shell("stack list")
    assert "simulated" in shell("stack show app")
    assert "Deploy app" in shell("job list")
    assert shell("stack delete app --yes --json")["status"] == "DELETE_COMPLETE"
    assert shell("stack events app --json")[-1]["status"] == "DELETE_COMPLETE"
    assert 'no stack "app"' in shell("stack show app --json", 1)["diagnostics"][0]["message"]


def test_without_a_terminal_or_yes_nothing_is_done(yard, shell, write):
    write("t.yaml", WORD)
    assert "Give --yes" in shell("stack deploy app t.yaml", 1)
    assert not yard.network.stacks.exists()


def test_on_a_terminal_it_asks_and_data_loss_takes_the_name(yard, shell, write, monkeypatch):
    write("t.yaml", hot({"data": volume("data")}))
    typing(monkeypatch, "n\ny\ny\napp\n")
    assert "Nothing was changed" in shell("stack deploy app t.yaml", 1)
    shell("stack deploy app t.yaml")
    assert "--allow-data-loss" in shell("stack delete app --yes", 1)
    assert "ITS DATA WILL BE LOST" in shell("stack delete app", 1)
    assert len(yard.things()) == 1
    shell("stack delete app")
    assert yard.things() == {}


def test_an_alias_is_told_the_way_that_show_lists_it(shell):
    assert "stands for debian" not in shell("provider show simulator")
    assert "ami-* now stands for the image debian" in shell(
        "provider alias simulator image ami-* debian"
    )
    assert re.search(r"ami-\* +stands for debian", shell("provider show simulator"))


def test_a_failure_exits_with_1_and_can_be_retried(shell, write):
    write("t.yaml", hot({"web": server("web")}))
    shell('provider set simulator faults=[{"times":1}]')
    assert shell("stack deploy app t.yaml --yes --json", 1)["status"] == "CREATE_FAILED"
    assert shell("stack retry app --yes --json")["status"] == "CREATE_COMPLETE"


@pytest.mark.parametrize("line", ["plan app sub/t.yaml", "deploy app sub/t.yaml --yes"])
def test_a_refusal_is_diagnostics_with_the_users_path(shell, write, line):
    write("sub/t.yaml", hot({"a": value(attr("ghost", "value"))}))
    (found,) = shell(f"stack {line} --json", 1)["diagnostics"]
    assert (found["file"], found["severity"]) == ("sub/t.yaml", "error")
    assert found["line"] > 1


def test_check_answers_for_each_file(shell, write):
    write("good", WORD)
    write("bucket.json", {"Resources": {"B": {"Type": "AWS::S3::Bucket"}}})
    results = shell("template check good bucket.json absent --json", 1)
    assert [(r["dialect"], [d["severity"] for d in r["diagnostics"]]) for r in results] == [
        ("hot", []),
        ("cfn", ["unsupported"]),
        (None, ["error"]),
    ]


def test_no_file_is_read_outside_the_root(shell, write, tmp_path):
    write("secret", "private")
    write("app/up.yaml", hot(outputs=outputs(text={"get_file": "../secret"})))
    write("app/link.yaml", hot(outputs=outputs(text={"get_file": "link"})))
    write("app/absolute.yaml", hot(outputs=outputs(text={"get_file": str(tmp_path / "secret")})))
    (tmp_path / "app/link").symlink_to(tmp_path / "secret")
    for name in ("up", "link", "absolute"):
        assert "diagnostics" in shell(f"stack deploy app app/{name}.yaml --yes --json", 1)
    assert shell("stack deploy app app/up.yaml --root . --yes --json")["outputs"] == {
        "text": "private"
    }


def test_a_zip_a_mapped_url_and_an_environment_elsewhere(shell, write):
    url = "https://templates.invalid/child.yaml?v=1"
    parent = hot(
        {"c": {"type": url}}, outputs=outputs(word=attr("c", "word"), file={"get_file": "f"})
    )
    with zipfile.ZipFile("app.zip", "w") as archive:
        archive.writestr("app/main.yaml", json.dumps(parent))
        archive.writestr("app/f", "text")
    write("child", WORD)
    write("envs/prod.yaml", "parameter_defaults: {word: prod}")
    deployed = shell(f"stack deploy app app.zip --map {url}=child -e envs/prod.yaml --yes --json")
    assert deployed["outputs"] == {"word": "prod", "file": "text"}


def test_text_cannot_steer_the_terminal(shell, write):
    write("t.yaml", hot(outputs=outputs(text="\x1b[2J")))
    assert "\x1b" not in shell("stack deploy app t.yaml --yes")


def test_an_empty_list_is_no_lines_in_a_pipe_and_says_what_to_do(yard, capsys):
    for command in ("stack", "node", "group", "profile", "access_key"):
        call_command(command, "list", "--network", "test")
        printed = capsys.readouterr()
        assert printed.out == ""
        assert f"`stackyard {command.replace('_', '-')} " in printed.err


def test_access_keys_are_listed_without_secrets_and_revoked(shell):
    User.objects.create_superuser("admin")
    made = shell("access_key create admin --json")
    listed = shell("access_key list")
    assert made["access_key_id"] in listed
    assert made["secret_access_key"] not in listed + str(shell("access_key list --json"))
    shell(f"access_key revoke {made['access_key_id']}")
    assert shell("access_key list --json") == []


def test_tokens_are_listed_and_revoked(db, capsys):
    token = tokens.create(User.objects.create_user("admin"), "backup")
    call_command("token", "list")
    _, row = capsys.readouterr().out.splitlines()
    number, user, status, _, used, name = row.split()
    assert (user, status, used, name) == ("admin", "active", "-", "backup")
    call_command("token", "revoke", number)
    assert tokens.user_for(token) is None
    assert AuditRecord.objects.get(action="token.revoke").actor == users.SHELL


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_setting_comes_from_a_file_however_it_was_saved(yard, shell, write, encoding):
    write("region", "north\r\n".encode(encoding))
    shell("provider set simulator --file region=region")
    yard.provider.refresh_from_db()
    assert yard.provider.settings["region"] == "north"


@pytest.mark.parametrize("value", ["2020-13-45", "[" * 5000, "*nothing"], ids=lambda x: x[:10])
def test_a_setting_that_cannot_be_read_is_refused(shell, value):
    assert "least_delay" in shell(f"provider set simulator least_delay={value}", status=1)


@pytest.mark.parametrize(
    "line",
    [
        "node import /dev/zero",
        "node script /dev/zero all",
        "provider set simulator --file region=/dev/zero",
        "provisioning script /dev/zero",
        "settings attach /dev/zero",
        "state apply /dev/zero",
    ],
)
def test_a_file_with_no_end_is_refused(shell, line):
    assert "/dev/zero is larger than the limit of 10 MB" in shell(line, status=1)


@pytest.mark.parametrize(
    "line",
    [
        "provisioning upload project",
        "profile set web --options",
        "node add web --user-data",
        "node login web --passphrase",
        "template check t.yaml -e",
    ],
)
def test_an_empty_path_is_wrong_usage(line):
    with pytest.raises(CommandError, match="it is empty"):
        call_command(*line.split(), "")


@pytest.mark.parametrize(
    ("line", "piped", "words"),
    [
        ("provisioning script -", b"", "Standard input is empty"),
        ("provider set simulator --file region=- --file faults=-", b"here", "another `-`"),
        ("settings attach -", b"text", "standard input has none"),
    ],
)
def test_standard_input_that_cannot_be_meant_is_refused(shell, monkeypatch, line, piped, words):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert words in shell(line, status=1)


def test_an_upload_from_standard_input_has_no_name_of_its_own():
    assert list(map(files.own_name, ("-", "./-", "etc/motd"))) == ["", "-", "motd"]


def test_a_closed_standard_input_is_no_terminal(tmp_path):
    site = Installation(tmp_path)
    site.program = ["sh", "-c", '"$@" <&-', "sh", *site.program]
    assert "input is empty" in site.command("state", "apply", "-", check=False).stderr


@pytest.mark.parametrize("verb", ["group delete", "profile remove"])
def test_it_does_not_ask_about_what_is_not_there(shell, monkeypatch, verb):
    typing(monkeypatch, "n\n")
    assert re.fullmatch(r'error: .* no .*"ghost".*\n', shell(f"{verb} ghost", status=1))


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("", {"django"}),
        ("stack list", {"nodes.admin", "yaml", "celery", "paramiko", "stacks.language.program"}),
    ],
)
def test_a_command_starts_without_what_it_does_not_need(tmp_path, line, unwanted):
    said = Installation(tmp_path).command(*line.split(), "--help", PYTHONVERBOSE="1")
    imported = set(re.findall(r"^import '([\w.]+)'", said.stderr, re.MULTILINE))
    assert "project.cli" in imported
    assert not imported & unwanted


def test_the_help_has_every_command_of_ours():
    apps = ("project", "nodes", "stacks")
    ours = {name.replace("_", "-") for name, app in get_commands().items() if app.startswith(apps)}
    assert ours == set(COMMANDS)


def test_resume_takes_up_a_create_and_the_delete_behind_it(yard, shell):
    yard.submit(yard.request(WORD, name="one"))
    yard.submit(yard.request(WORD, name="two"))
    yard.submit(actions.request_delete(yard.stack("two")))
    assert [job["status"] for job in shell("job resume --json")] == [
        "succeeded",
        "cancelled",
        "succeeded",
    ]
    assert [stack.name for stack in yard.network.stacks.live()] == ["one"]
