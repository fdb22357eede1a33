"""Secrets as real shells and Python print them."""

import json
import shlex
import subprocess

import pytest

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
