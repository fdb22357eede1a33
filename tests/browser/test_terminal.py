"""The terminal, in Chromium and in a shell, on a real sshd."""

import os
import pty
import re
import select
import signal
import subprocess
import termios

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.fixtures.machines import add_to_site
from tests.labs.site import STACKYARD, Site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory, sshd_lab):
    with Site(tmp_path_factory.mktemp("site")) as site, sshd_lab.for_a_while():
        add_to_site(site, sshd_lab.hosts(["web"]))
        yield site


@pytest.fixture
def rows(page):
    page.goto("/n/default/nodes/")
    follow(page, "web")
    follow(page, "Terminal")
    rows = page.locator(".xterm-rows > div")
    expect(rows.first.locator("..")).to_contain_text("$")
    return rows


def enter(page, text):
    page.keyboard.type(text + "\n")


def shows(page, text):
    expect(page.locator(".xterm-rows")).to_contain_text(text)


def test_a_full_screen_program_follows_a_resize(page, rows):
    enter(page, "top -d 0.2")
    expect(rows.first).to_contain_text("load average")
    before = rows.count()
    header = rows.filter(has_text="PID USER")
    expect(header).to_contain_text("COMMAND")
    expect(header.locator("span").first).to_have_css("color", "rgb(255, 255, 255)")

    page.set_viewport_size({"width": 480, "height": 1100})
    expect(rows).not_to_have_count(before)
    expect(header).not_to_contain_text("COMMAND")
    expect(rows.filter(has_text="COMMAND")).to_have_count(0)  # Drawn anew, not wrapped.
    expect(rows.last).to_be_in_viewport()
    page.keyboard.press("q")
    expect(rows.filter(has_text=re.compile(r"\$\s*$"))).not_to_have_count(0)
    enter(page, "clear; echo rows=$(stty size)")
    shows(page, f"rows={rows.count()} ")


def test_colours_and_unicode_show_in_light_and_dark(page, rows):
    enter(page, r"clear; printf '\e[38;2;200;20;30m%s\e[0m \303\251\342\234\223\n' tint$((1+1))")
    shows(page, "tint2 é✓")
    expect(rows.get_by_text("tint2")).to_have_css("color", "rgb(200, 20, 30)")
    expect(page.locator(".xterm-rows")).to_have_css("color", "rgb(26, 31, 41)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".xterm-rows")).to_have_css("color", "rgb(227, 231, 238)")
    assert "unsafe" not in page.request.get(page.url).headers["content-security-policy"]


def test_a_flood_is_interrupted_and_text_is_pasted_and_copied(page, rows):
    enter(page, "yes flood$((1+1))")
    shows(page, "flood2")
    page.keyboard.press("Control+c")
    enter(page, "stty -echo; echo go$((1+1)); wc -c; stty echo")
    shows(page, "go2")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", ("x" * 99 + "\n") * 4000)
    page.keyboard.press("Control+Shift+V")
    page.keyboard.press("Control+d")
    shows(page, "400000")

    box = rows.filter(has_text="400000").bounding_box()
    page.mouse.dblclick(box["x"] + 10, box["y"] + 5)
    page.keyboard.press("Control+Shift+C")
    assert page.evaluate("navigator.clipboard.readText()") == "400000"


def test_the_keyboard_has_a_way_out_and_a_way_back(page, rows):
    page.keyboard.press("Shift+Escape")
    expect(page.get_by_label("Screen reader")).to_be_focused()
    page.keyboard.press("Space")
    page.keyboard.press("Tab")
    enter(page, "exit")
    expect(page.locator("#terminal-state")).to_have_text("The shell ended.")
    press(page, "Reconnect")
    enter(page, "echo back$((1+1))")
    shows(page, "back2")
    expect(page.locator(".xterm-accessibility-tree")).to_contain_text("back2")


def test_the_command_hands_over_its_terminal_and_gives_it_back(site):
    keys, inside = pty.openpty()
    termios.tcsetwinsize(inside, (30, 100))
    modes = termios.tcgetattr(inside)

    def answers(typed, expected):
        os.write(keys, typed)
        seen = b""
        while expected not in seen:
            assert select.select([keys], [], [], 30)[0], seen
            seen += os.read(keys, 65536)

    with subprocess.Popen(
        [*STACKYARD, "node", "ssh", "web"], env=site.environment, stdin=inside, stdout=inside
    ) as command:
        try:
            answers(b"", b"$ ")
            answers(b"stty size\r", b"30 100")
            termios.tcsetwinsize(inside, (17, 61))
            command.send_signal(signal.SIGWINCH)
            answers(b"until stty size | grep -v ^30; do sleep 0.1; done\r", b"17 61")
            # No loop: bash goes on with one if Ctrl-C comes just as a command in it ends.
            answers(b"sh -c 'echo began$((1+1)); exec sleep 600'\r", b"began2")
            answers(b"\x03", b"$ ")
            os.write(keys, b"exit 0\r")
            assert command.wait(30) == 0
        finally:
            command.kill()
    assert termios.tcgetattr(inside) == modes
    os.close(keys)
    os.close(inside)


def test_the_command_takes_a_script_from_a_pipe(site):
    ended = subprocess.run(
        [*STACKYARD, "node", "ssh", "web"],
        env=site.environment,
        input=b"printf 'out\\377'; echo err >&2; exit 4",
        capture_output=True,
        timeout=60,
    )
    assert ended.stdout.endswith(b"out\xff")
    assert ended.stderr.endswith(b"err\nerror: The shell ended with status 4.\n")
    assert ended.returncode == 1


def test_the_command_is_audited_even_when_it_is_ended(site):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(
        [*STACKYARD, "node", "ssh", "web"], env=site.environment, **pipes
    ) as command:
        command.stdin.write(b"echo there\n")
        command.stdin.flush()
        assert b"there\n" in command.stdout
        command.terminate()
        assert command.wait(30) == 1
    last = site.python(
        "each = AuditRecord.objects.filter(action__startswith='terminal').first()\n"
        "print(each.actor, each.action, each.detail)"
    )
    assert re.fullmatch(r"\(command line\) terminal.close After .* was interrupted\.", last)
