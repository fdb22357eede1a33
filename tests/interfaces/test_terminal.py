"""What commands show on a terminal and in a pipe."""

import io
import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress

import pytest
from django.core.management import call_command
from rich.cells import cell_len

from project.jobs.escapes import plain
from project.shell.lines import Table, event
from project.shell.output import write
from project.shell.terminal import fitted
from tests.fixtures.templates import outputs, server
from tests.fixtures.yard import as_bytes, hot
from tests.labs.site import STACKYARD, Installation

COLOUR = re.compile(r"\x1b\[(\d+;)*3\d")


@pytest.fixture
def shown(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def shown(line, is_terminal=True):
        stream = io.StringIO()
        stream.isatty = lambda: is_terminal
        write([line], stream, {})
        return stream.getvalue()

    return shown


def happened(message, status=""):
    at = "2026-01-01T10:00:00+00:00"
    return event({"at": at, "level": "info", "resource": "a", "status": status, "message": message})


def test_only_a_terminal_that_wants_colour_gets_it(shown, monkeypatch):
    line = happened("", "CREATE_FAILED")
    assert "\x1b[31mCREATE_FAILED" in shown(line)
    assert "\x1b" not in shown(line, is_terminal=False)
    monkeypatch.setenv("NO_COLOR", "1")
    assert not COLOUR.search(shown(line))
    monkeypatch.setenv("TERM", "dumb")
    assert "\x1b" not in shown(line)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_text_stays_text(shown, is_terminal):
    text = "[red]a[/] :smile: \x1b[1;32mok\x1b[0m\x1b]0;title\x07\x1b[2J"
    for line in (text, Table([[text]])):
        assert shown(line, is_terminal=is_terminal) == "[red]a[/] :smile: ok\n"
    assert shown(happened(f"10%\r{text}\r\n"), is_terminal=is_terminal).endswith(
        "  [red]a[/] :smile: ok\n"
    )
    assert shown("a\rb\x9b", is_terminal=is_terminal) == "a\ufffdb\ufffd\n"


@pytest.mark.parametrize("width", [46, 60, 80, 120])
def test_a_table_fits_and_no_cell_is_cut(width):
    rows = [
        ("web", "CREATE_COMPLETE", "OS::Nova::Server", "a" * 36),
        ("数据库", "CREATE_FAILED", "OS::Heat::WaitConditionHandle", "i-1"),
    ]
    lines = list(fitted(Table(rows, ("NAME", "STATUS", "TYPE", "ID")), width))
    assert max(map(cell_len, lines)) <= width
    assert {cell for row in rows for cell in row} <= set(" ".join(lines).split())
    assert len({cell_len(line.partition("CREATE")[0]) for line in lines if "CREATE" in line}) == 1
    assert (len(lines) == 3) == (width == 120)


@pytest.fixture
def checked(shown, yard, tmp_path, capsys, monkeypatch):
    def checked(content):
        (tmp_path / "t.yaml").write_bytes(content)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        with pytest.raises(SystemExit):
            call_command("template", "check", str(tmp_path / "t.yaml"), "--network", "test")
        return plain(capsys.readouterr().out)

    return checked


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a", "数据", "x" * 200])
def test_the_caret_is_under_the_fault(checked, encoding, name):
    text = f"heat_template_version: rocky\r\nresources:\r\n  {name}: {{type: OS::Fault}}\r\n"
    *_, line, caret = checked(text.encode(encoding)).splitlines()
    assert cell_len(line.partition("OS::Fault")[0]) == caret.index("^") < 60


@pytest.mark.parametrize("rest", ["]", ", MinLength: 20}"])
def test_a_quoted_line_shows_no_secret(checked, rest):
    text = (
        f"Parameters:\n  W: {{Type: String, NoEcho: true, Default: planted{rest}\nResources: {{}}"
    )
    printed = checked(text.encode())
    assert "Default: ******" in printed
    assert "planted" not in printed


class Screen:
    def __init__(self, master):
        self._master, self.text = master, b""

    def type(self, keys):
        os.write(self._master, keys)

    def until(self, pattern=None):
        """Or until the command has ended."""
        with suppress(OSError):
            while not (pattern and re.search(pattern, self.text.decode(errors="ignore"))):
                assert select.select([self._master], [], [], 60)[0], self.text
                self.text += os.read(self._master, 65536)
        assert not pattern or re.search(pattern, self.text.decode(errors="ignore")), self.text
        return self.text.decode(errors="ignore")


@contextmanager
def on_a_terminal(site, line, **streams):
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, 80))
    process = subprocess.Popen(
        ["setsid", "--ctty", *STACKYARD, *line.split()],
        env=site.environment | {"TERM": "xterm", "NO_COLOR": ""},
        cwd=site.folder,
        **dict.fromkeys(("stdin", "stdout", "stderr"), slave) | streams,
    )
    os.close(slave)
    with process:
        try:
            yield Screen(master), process
        finally:
            process.kill()
            os.close(master)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("terminal"))
    template = hot({"web": server("web")}, outputs=outputs(word="[bold]hi"))
    (site.folder / "t.yaml").write_bytes(as_bytes(template))
    site.command("provider", "add", "slow", "simulator", "least_delay=600", "most_delay=600")
    site.command("provider", "set", "simulator", "least_delay=0.6", "most_delay=0.6")
    return site


@pytest.mark.slow
def test_a_deploy_asks_shows_progress_and_is_cancelled_by_ctrl_c(site):
    with on_a_terminal(site, "stack deploy a t.yaml --provider slow") as (screen, process):
        assert "Deploy a on slow" in screen.until(r"\[y/N\] ")
        screen.type(b"y\n")
        screen.until(r"0/1  0:00:\d\d.*Deploy a: web")
        screen.type(b"\x03")
        text = screen.until()
        assert process.wait() == 1
    assert "\x1b[31mCREATE_FAILED" in text
    assert "stackyard stack retry a" in text
    assert text.rfind("\x1b[?25h") > text.rfind("\x1b[?25l")  # The cursor is back.


@pytest.mark.slow
def test_ctrl_c_at_the_question_changes_nothing(site):
    with on_a_terminal(site, "stack deploy b t.yaml --provider simulator") as (screen, process):
        screen.until(r"\[y/N\] ")
        screen.type(b"\x03")
        assert "Traceback" not in screen.until()
        assert process.wait() == 128 + signal.SIGINT
    assert "b" not in [each["name"] for each in site.json("stack", "list")]


@pytest.mark.slow
def test_with_json_the_progress_stays_out_of_standard_output(site):
    line = "stack deploy c t.yaml --provider simulator --yes --json"
    with on_a_terminal(site, line, stdout=subprocess.PIPE) as (screen, process):
        assert "CREATE_COMPLETE" in screen.until()
        assert json.load(process.stdout)["outputs"] == {"word": "[bold]hi"}


@pytest.mark.slow
@pytest.mark.parametrize("line", ["stack deploy d t.yaml --provider simulator --yes", "--help"])
def test_a_reader_that_goes_away_brings_no_traceback_and_stops_no_job(site, line):
    with on_a_terminal(site, line, stdout=subprocess.PIPE) as (screen, process):
        process.stdout.close()
        assert screen.until() == ""
        assert process.wait() == (128 + signal.SIGPIPE if line == "--help" else 0)


@pytest.mark.slow
def test_a_list_in_a_pipe_imports_neither_rich_nor_the_template_language(site):
    imported = site.command("stack", "list", PYTHONPROFILEIMPORTTIME="1").stderr.split()
    assert "stacks.reports" in imported
    assert not {"rich", "stacks.resources", "stacks.language.scope"} & set(imported)
