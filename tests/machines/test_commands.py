import pytest

from nodes.ssh.keys import fingerprint
from tests.fixtures.machines import add_to_site
from tests.labs.site import Installation


@pytest.mark.slow
def test_the_shell_imports_a_machine_and_accepts_its_new_key(sshd, tmp_path):
    host, home = sshd.host(), Installation(tmp_path)
    (key := tmp_path / "key").write_text(sshd.key.private)
    (hosts := tmp_path / "hosts").write_text(f"web ops@{host.address}\r\n", "utf-16")
    added = home.json("node", "import", hosts, "--private-key", key)
    assert [each["name"] for each in added["machines"]] == ["web"]
    host.change_key()
    new = fingerprint(host.host_key)
    refused = home.command("node", "test-login", "web", check=False)
    assert (refused.returncode, f"new host key: {new}" in refused.stdout) == (1, True)
    assert home.json("node", "accept-key", "web", new)[0]["host_key"] == new
    assert home.json("node", "login", "web", "--user", "root")[0]["user"] == "root"


@pytest.mark.slow
def test_a_download_is_live_when_asked(sshd, tmp_path):
    add_to_site(home := Installation(tmp_path), sshd.hosts(["a", "b"]))
    done = home.command("node", "download", "/etc/hosts", "all", "--live", "--to", tmp_path)
    assert done.stdout.count("22 bytes") == 2
    assert "a | 22 bytes" in done.stdout
    assert (tmp_path / "b/hosts").read_text() == "127.0.0.1 localhost b\n"
