import subprocess

import pytest
from cryptography.hazmat.primitives.serialization import SSHCertificateBuilder, SSHCertificateType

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


@pytest.mark.parametrize("comment", ["", " me@home"])
@pytest.mark.parametrize(
    "pasted",
    [
        "{}\u200b",
        "\ufeff\u200e {}",
        "{}\x1b\0",
        '"{}"',
        "“{}”",
        "'{}',",
        "`{}`",
        "{}”",
        '{}"',
        "{},",
    ],
)
def test_a_pasted_key_comes_clean(pasted, comment):
    line = KEY.public + comment
    assert keys.check_public(pasted.format(line)) == line
    assert keys.fingerprint(pasted.format(line)) == keys.fingerprint(KEY.public)


@pytest.mark.parametrize("junk", ["\u00ad", "\ufe0f", "”", "."])
def test_nothing_stays_inside_a_key(junk):
    assert (
        keys.check_public(f"{KEY.public[:30]}{junk}{KEY.public[30:]}\xa0me") == f"{KEY.public} me"
    )


def test_a_comment_keeps_its_own_quotes():
    assert keys.check_public(line := f'{KEY.public} "Jürg\'s laptop"') == line


def test_a_pasted_certificate_comes_clean():
    key = keys.load_private(KEY.private)
    builder = SSHCertificateBuilder().public_key(key.public_key()).type(SSHCertificateType.USER)
    builder = builder.valid_for_all_principals().valid_after(0).valid_before(2**40)
    line = builder.sign(key).public_bytes().decode()
    assert keys.check_certificate(f"{line}\u200b me", KEY.public) == line
