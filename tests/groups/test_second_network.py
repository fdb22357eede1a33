"""A network with everything set, exported and imported from the shell."""

import json

import pytest

from tests.fixtures.machines import add_to_site
from tests.labs.site import Site


@pytest.mark.slow
def test_a_copy_provisions_once_it_has_its_secrets(tmp_path, sshd):
    def file(text, encoding="utf-8"):
        (path := tmp_path / "file").write_text(text, encoding, newline="\r\n")
        return path

    host, jump, copy = sshd.host("web", hidden=True), sshd.host("jump"), ("--network", "copy")
    with Site(tmp_path / "site") as site:
        run = site.command
        add_to_site(site, [host], jump=jump)
        run("group", "add", "server", "web")
        run("group", "add", "front", "web")
        run("group", "add", "site", "--holds", "front")
        run("settings", "set", file("db: {password: hunter2-old, mode: '0644', up: 'no'}"))
        run("settings", "set", file("db: {port: 1}"), "--group", "site")
        run("settings", "set", file("db: {port: 2, name: Grüße}"), "--node", "web")
        run("provisioning", "script", file('echo "$db" >/root/log\n', "utf-16"))
        run(
            "provisioning",
            "git",
            "ntp",
            "https://git.invalid/ntp",
            "--secret-file",
            file("hunter2"),
        )
        run("provisioning", "run-list", "site", "a.sh")
        exported = run("network", "export").stdout
        assert "hunter2" not in exported
        public = site.python(
            "network = Network.objects.create(name='copy')\n"
            "print(network.key_pairs.get(name='default').public_key)"
        )
        run("network", "import", file(exported, "utf-16"), "--yes", *copy)
        assert run("network", "export", *copy).stdout == exported

        for each in (host, jump):
            each.path("/home/ops/.ssh/authorized_keys").write_text(public)
        refused = run("node", "bootstrap", "site", *copy, check=False)
        assert refused.returncode
        assert "without a value: db.password" in refused.stdout + refused.stderr
        run("settings", "set", file("db: {password: hunter2-new}"), "--group", "front", *copy)
        run("node", "bootstrap", "site", *copy)
        assert json.loads(host.run("cat /root/log")) == {
            "password": "hunter2-new",
            "mode": "0644",
            "up": "no",
            "port": 2,
            "name": "Grüße",
        }
