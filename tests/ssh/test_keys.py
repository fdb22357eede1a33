import subprocess

import pytest

from nodes.ssh import keys
from tests.labs import needs

KEY = keys.generate()


@pytest.mark.parametrize("kind", ["ed25519", "rsa"])
def test_openssh_reads_a_generated_key_and_agrees_on_its_fingerprint(kind, tmp_path):
    key, path = keys.generate(kind), tmp_path / "key"
    path.touch(mode=0o600)
    path.write_text(key.private)

    def keygen(option):
        return subprocess.check_output([needs.program("ssh-keygen"), option, "-f", path], text=True)

    assert keygen("-y").strip() == key.public
    assert keys.fingerprint(key.public) in keygen("-l").split()


def test_a_public_key_keeps_its_comment():
    assert keys.check_public(f" {KEY.public} me@home\n") == f"{KEY.public} me@home"


@pytest.mark.parametrize(
    "text",
    ["", "ssh-ed25519 AAAA", KEY.private, f"{KEY.public}\n{KEY.public}", f"no-pty {KEY.public}"],
    ids=["empty", "cut", "private", "two", "options"],
)
def test_anything_but_one_public_key_is_refused(text):
    with pytest.raises(ValueError, match="key"):
        keys.check_public(text)
