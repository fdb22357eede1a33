"""Secrets as real shells and Python print them."""

import json
import shlex
import subprocess

import pytest

from project.jobs.escapes import plain
from project.jobs.masking import MASK, Masker

MIDDLES = ['ü"2\\x', "'", "' \"", "\\n\\\\", "\\101\\0377", "$`!  *", "\t😀", "\\c"]
SECRETS = [f"XYZZYQ{middle}WJK" for middle in MIDDLES]
LINES = [
    ("dash", 'echo "$word"; echo $word; echo "$map"; echo "$unicode"; export -p'),
    ("bash", 'printf "%q\\n" "$word"; declare -p word; set -x; : "$word"'),
]


def assert_hidden(secret, text):
    masked = Masker([secret])(text)
    assert MASK in masked and "XYZZYQ" not in masked and "WJK" not in masked


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize(("shell", "line"), LINES)
def test_a_secret_is_masked_however_a_shell_prints_it(shell, line, locale):
    for secret in SECRETS:
        maps = shlex.join(json.dumps({"a": secret}, ensure_ascii=each) for each in (True, False))
        script = f"set -- {maps}; map=$1 unicode=$2; {line}"
        given = {"word": secret, "LC_ALL": locale, "PATH": "/usr/bin:/bin"}
        ran = subprocess.run([shell, "-c", script], env=given, capture_output=True, check=True)
        assert_hidden(secret, (ran.stdout + ran.stderr).decode(errors="replace"))


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_masked_however_python_prints_it(secret):
    texts = [repr(secret), repr(f'"{secret}"'), repr(secret.encode()), shlex.quote(secret)]
    for text in (*texts, json.dumps(secret, ensure_ascii=False), json.dumps(json.dumps(secret))):
        assert_hidden(secret, text)


def test_what_an_echo_leaves_of_a_secret_does_not_shred_other_text():
    assert Masker(["a\\cdefgh", "\\n"])("a line\n") == "a line\n"


@pytest.mark.parametrize("between", ["\x1b[01;31m\x1b[K", "\x1b(B", "\x1b]0;title\x07", "\0", "\b"])
@pytest.mark.parametrize("secret", ["hunter2-pass", "ab12", "pä55 wörd"])
def test_a_secret_is_masked_wherever_an_escape_splits_it(secret, between):
    mask = Masker([secret])
    for at in range(len(secret) + 1):
        text = f"db={secret[:at]}{between}{secret[at:]} ok"
        assert plain(mask(text)) == f"db={MASK} ok"
        assert mask.within(text) == {secret}


@pytest.mark.parametrize(
    ("secrets", "text", "expected"),
    [
        (["hunter2"], "\x1b[1ma\x1b[m hun\x1b[Kter2 \x1b[1mb", f"\x1b[1ma\x1b[m {MASK} \x1b[1mb"),
        (["hunter2"], "\x1b]0;hunter2\x07 \x1bhunter2", f"\x1b]0;{MASK}\x07 \x1b{MASK}"),
        (["hunter2", "hunter2-pass"], "hunter2-\x1b[mpass hunter2", f"{MASK} {MASK}"),
        (["one\ntwo"], "one\r\ntwo\r\n", f"{MASK}\r\n"),
        (["one\r\ntwo"], "o\x1b[mne\r\ntwo", MASK),
        (["ab12"], "50%\r\x1b[1mab12 ab12\x1b[m3x", f"50%\r\x1b[1m{MASK} {MASK}\x1b[m3x"),
        (["hunter2"], "\x1b[1mhunter\x1b[m\r\n", "\x1b[1mhunter\x1b[m\r\n"),
    ],
)
def test_masking_among_escapes_changes_only_the_secrets(secrets, text, expected):
    assert Masker(secrets)(text) == expected
