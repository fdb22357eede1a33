"""The stages, on real sshd hosts."""

import shutil

import pytest

from nodes.batches.actions import submit
from nodes.batches.pace import Pace
from nodes.groups import attachments, importing, layers
from nodes.groups.actions import join
from nodes.groups.texts import read_layer
from nodes.provisioning import git, reports, setup
from nodes.provisioning.actions import add_node
from nodes.provisioning.errands import Provision
from nodes.provisioning.making import Recipe
from nodes.provisioning.models import Hold, Source
from nodes.provisioning.remotes import Remote
from nodes.provisioning.steps import SEED
from project.errors import Refused
from tests.fixtures.machines import add

PLAYBOOK = """
- hosts: all
  gather_facts: false
  roles: [motd]
"""
ROLE = "- copy: {dest: /root/ansible, content: 'port {{ db.port }}'}"
MANIFEST = "file { '/root/puppet': content => \"port ${lookup('db.port')}\" }"


class Web:
    def __init__(self, yard, host):
        self.yard, self.access, self.host = yard, yard.access, host
        (self.node,) = add(yard, [host])
        join(self.node, ["web"])

    def upload(self, name, files):
        as_bytes = {path: t.encode() if isinstance(t, str) else t for path, t in files.items()}
        setup.upload(self.access, name, as_bytes)

    def runs(self, *files):
        setup.set_run_list(self.access, "web", files)

    def attempt(self, *stages, **options):
        job = submit(self.access, Provision(stages=stages, **options), ["web"])
        return self.yard.finish(job).results.get()

    def provision(self, *stages, **options):
        result = self.attempt(*stages, **options)
        assert result.status == "succeeded", (result.reason, result.stdout, result.stderr)
        return result.stdout

    def log(self):
        return self.host.run("cat /root/log; rm -f /root/log").split()

    def set(self, text):
        layer = layers.layer_of(self.node)
        layer.tree = read_layer("settings", text.encode())
        layer.save()


@pytest.fixture
def web(yard, sshd):
    return Web(yard, *sshd.hosts(["web"]))


def noting(word):
    return f"echo {word} >>/root/log\n"


def test_only_a_new_node_is_initialised_and_other_keys_stay(web):
    keys = web.host.path(f"/home/{web.node.user}/.ssh/authorized_keys")
    keys.write_text(before := keys.read_text().strip())
    setup.set_script(web.access, noting("bootstrap"))
    web.upload("project", {"a.sh": f"#!/bin/sh\r\n{noting('$STACKYARD_NODE')}".encode("utf-16")})
    web.runs("a.sh")
    web.provision()
    web.provision()
    web.provision("bootstrap")
    assert web.log() == ["bootstrap", "web", "web", "bootstrap"]
    management = web.yard.network.key_pairs.get(is_management=True).public_key
    assert keys.read_text().splitlines() == [before, " ".join(management.split()[:2])]


@pytest.mark.slow
def test_a_failed_stage_goes_on_unless_what_came_before_has_changed(web):
    files = {"a": noting("a"), "b": "exit 3", "c": noting("c")}
    web.upload("project", files)
    web.runs("a", "b", "c")
    assert web.attempt().reason == "Provision stopped at b, with status 3."
    assert [step["done"] for step in reports.of_stages(web.node)[2]["steps"]] == [
        True,
        False,
        False,
    ]
    web.attempt()
    assert web.log() == ["a"]
    web.attempt(from_start=True)
    web.set("color: red")
    web.attempt()
    assert web.log() == ["a", "a"]
    web.upload("project", files | {"b": noting("b")})
    assert "Changed since this node was seeded: project" in web.attempt().stdout
    web.provision("seed", "provision")
    assert web.log() == ["b", "c"]
    web.runs("a", "missing")
    assert 'has no file "missing"' in web.attempt().reason
    assert web.log() == []


def test_a_slip_in_the_list_does_not_make_a_finished_stage_half_done(web):
    web.upload("project", {"a": noting("a")})
    web.runs("a")
    web.provision()
    web.runs("a", "missing")
    assert web.attempt().status == "failed"
    web.runs("a")
    web.provision()
    assert web.log() == ["a", "a"]


def test_a_seed_is_whole_private_and_only_the_nodes_own(web, repository):
    commit = repository.commit({"web/key": "mine", "db/key": "theirs"})
    setup.set_repository(web.access, "identities", Remote(git=repository.url, allow_host=True))
    web.upload("project", {"old": "", "packages.yaml": "ntp:"})
    for name in ("ntp", "unlisted"):
        web.upload(name, {"conf": ""})
    attachments.attach_file(web.access, web.node, "licence", b"text")
    attachments.attach_key(web.access, None, "default")
    web.provision("seed")
    web.upload("project", {"packages.yaml": "ntp:"})
    web.provision("seed")
    listing = f"cd {SEED}s/* && find . -type f -printf '%P %m %u\\n' | sort"
    expected = [
        *(f"{path} 600 root" for path in ("files/licence", "identity/key", "keys/default")),
        "keys/default.pub 600 root",
        *(f"{path} 644 root" for path in ("packages/ntp/conf", "project/packages.yaml")),
    ]
    assert web.host.run(listing).splitlines() == expected
    assert web.host.run(f"cat {SEED}/identity/key; stat -c %a {SEED}s") == "mine700\n"
    assert reports.of_stages(web.node)[1]["versions"]["identities"] == f"commit {commit}"

    web.host.run("printf '#!/bin/sh\\nexit 1' >/usr/local/bin/tar; chmod +x /usr/local/bin/tar")
    assert "keeps the seed that it had" in web.attempt("seed").reason
    assert web.host.run(listing).splitlines() == expected
    assert web.host.run(f"ls {SEED}s | wc -l") == "1\n"


def test_an_identity_that_fits_two_nodes_goes_to_neither(web):
    web.yard.finish(add_node(web.access, web.yard.provider, Recipe(name="web")))
    reference = [f"{web.node.provider}:::web"]
    for folder, status in (("web", "failed"), (f"web@{web.node.provider}", "succeeded")):
        web.upload("identities", {f"{folder}/key": "mine"})
        job = web.yard.finish(submit(web.access, Provision(stages=["seed"]), reference))
        assert job.status == status


def test_an_identity_is_masked_in_later_output(web):
    web.upload("identities", {"web/key": "first-line\nsecond-line\n"})
    web.upload("project", {"a.sh": "sed 's/^/+/' ../identity/key"})
    web.runs("a.sh")
    web.provision("seed")
    told = web.provision("provision")
    assert (told.count("\n+"), "-line" in told) == (2, False)


def test_a_second_job_keeps_off_a_node_that_is_being_provisioned(web):
    first = submit(web.access, Provision(), ["web"])
    result = first.results.create(position=0, node_id=web.node.id, status="running")
    Hold.objects.create(node=web.node, job=first)
    assert 'is running "Provision: web"' in web.attempt("seed").reason
    result.status = "succeeded"
    result.save()
    web.provision("seed")


def test_a_dry_run_leaves_a_new_node_untouched(web):
    web.runs("a.sh")
    before, result = web.host.changed_files(), web.attempt(dry_run=True)
    assert (result.status, result.stdout.splitlines()[-1]) == (
        "skipped",
        "-- would provision: a.sh",
    )
    assert web.host.changed_files() == before


@pytest.mark.slow
def test_a_time_out_ends_the_step_and_frees_the_node(web):
    web.upload("project", {"a.sh": "test -e /root/go || sleep 99"})
    web.runs("a.sh")
    web.provision("bootstrap", "seed")
    web.yard.finish(submit(web.access, Provision(), ["web"], Pace(timeout=1)))
    assert reports.of_stages(web.node)[2]["error"] == "It did not end in time."
    web.host.run("touch /root/go")
    web.provision()


@pytest.mark.slow
def test_each_tool_gets_the_settings_and_a_dry_run_changes_nothing(web):
    script = 'echo "$db_port $token" | tee /root/script'
    project = {"a.sh": script, "b.yml": PLAYBOOK, "c.pp": MANIFEST, "packages.yaml": "motd:"}
    web.upload("project", project)
    web.upload("motd", {"tasks/main.yml": ROLE})
    web.runs("a.sh", "b.yml", "c.pp")
    web.set("db: {port: 5432}\ntoken: !secret hunter2-hunter2")
    web.provision("bootstrap", "seed")
    told = web.provision(dry_run=True)
    assert all(words in told for words in ("a.sh was not run", "changed=1", "(noop)"))
    assert web.host.run("ls /root") == ""
    assert "hunter2" not in web.provision()
    found = web.host.run("cd /root; cat script ansible puppet")
    assert found == "5432 hunter2-hunter2\nport 5432port 5432"


def test_a_repository_is_read_over_ssh_under_its_host_key(sshd, repository):
    """The image has no git, so the host is lent this machine's."""
    host, other = sshd.hosts(2)
    commit = repository.commit({"a": "b"})
    shutil.copytree(repository.folder, host.path("/root/site.git"))
    shutil.copy(shutil.which("git-upload-pack"), host.path("/usr/bin/git"))
    host.run("ln -s git /usr/bin/git-upload-pack")
    source = Source(url=f"root@{host.address}:site.git", secret=sshd.key.private)
    source.host_key = host.host_key
    assert git.fetch(source, "main")[0] == commit
    source.host_key = other.host_key
    with pytest.raises(Refused, match="host key has changed"):
        git.fetch(source, "main")


def test_a_secret_without_a_value_stops_all_that_would_use_it(web):
    text = b"stackyard_network: 1\nsettings: {db: {password: !secret '******'}}"
    importing.apply(web.access, importing.read("network.yaml", text))
    before = web.host.changed_files()
    for result in (web.attempt(), web.attempt("bootstrap"), web.attempt(dry_run=True)):
        assert (result.status, "without a value: db.password." in result.reason) == ("failed", True)
    assert web.host.changed_files() == before
    web.provision("seed")
    web.set("db: {password: hunter2}")
    web.provision()


def test_bootstrap_installs_a_missing_tool(web):
    manager = web.host.path("/usr/local/bin/apt-get")
    manager.write_text('#!/bin/sh\nfor last; do :; done; echo "$last" >>/root/log')
    manager.chmod(0o755)
    web.host.run("rm -f /usr/bin/curl")
    web.provision("bootstrap")
    assert web.log() == ["-qq", "curl"]
