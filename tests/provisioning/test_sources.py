import base64
import io
import tarfile
import zipfile
import zlib

import pytest
from dulwich.object_format import SHA1
from dulwich.pack import pack_object_header

from nodes.provisioning import definition, git, local_files, packages, packs, setup, trees
from nodes.provisioning.models import Source
from nodes.provisioning.remotes import Remote, parse
from nodes.provisioning.trees import LINK, File
from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.models import Role
from tests.fixtures.yard import Yard
from tests.pages.visitor import Visitor


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return {"files.zip": buffer.getvalue()}


def stored(yard, name, uploads):
    return trees.unpacked(setup.upload(yard.access, name, uploads).archive)


def fetch(repository, revision="", **more):
    return git.fetch(Source(url=repository.url, **{"allow_host": True} | more), revision)


def test_a_revision_is_a_branch_a_tag_or_a_commit(repository):
    first = repository.commit({"a/b.sh": "one"})
    second = repository.commit({"a/b.sh": "two"})
    repository.git("tag", "-a", "v2", "-m", "Two")
    third = repository.commit({"a/b.sh": "three"})
    repository.git("branch", first, third)
    wanted = {"": third, "main": third, "v2": second, first: first, first[:8]: first, third: third}
    assert {revision: fetch(repository, revision)[0] for revision in wanted} == wanted
    assert fetch(repository, "v2")[1] == {"a/b.sh": File(b"two")}
    with pytest.raises(Refused, match=r'no branch or tag "mian"\. Did you mean "main"'):
        fetch(repository, "mian")
    with pytest.raises(Refused, match="no commit"):
        fetch(repository, "0" * 39 + "1")


def test_a_private_repository_needs_its_token(repository):
    commit = repository.commit({"a": "b"})
    repository.token = f"Basic {base64.b64encode(b'git:s3cret').decode()}"
    with pytest.raises(Refused, match="needs a token"):
        fetch(repository)
    assert fetch(repository, secret="s3cret")[0] == commit


@pytest.mark.parametrize(
    "url", ["/srv/a", "file:///srv/a", "ext::true", "git://a/b", "https://a:b@c/d", "a@b:-x", "a b"]
)
def test_an_address_names_a_server_and_holds_no_token(url):
    with pytest.raises(Refused):
        parse(url)


def test_a_token_does_not_follow_a_changed_address(yard):
    def put(url, **more):
        return setup.set_repository(yard.access, "project", Remote(git=url, **more)).secret

    put("https://one.invalid/a", secret="s3cret")
    assert put("https://one.invalid/a", revision="v2") == "s3cret"
    assert put("https://two.invalid/a") == ""


@pytest.mark.parametrize(
    "tree",
    [
        {"../a": File(b"")},
        {"/a": File(b"")},
        {"a": File(b"/etc", LINK)},
        {"a/b": File(b"../../c", LINK)},
        {"a": File(b".", LINK), "b": File(b"a/../..", LINK)},
        {"a": File(b"b", LINK), "a/c": File(b"")},
    ],
)
def test_no_path_leaves_its_folder(tree):
    with pytest.raises(Refused):
        trees.from_uploads({"a.tgz": trees.pack(tree | {"z": File(b"")})})


def test_the_folder_of_a_lone_identity_is_kept(yard):
    assert stored(yard, "project", zipped({"site/a/b": "c"})).keys() == {"a/b"}
    for name in ("web/ssh/key", "identities/web/ssh/key"):
        assert stored(yard, "identities", zipped({name: "c"})).keys() == {"web/ssh/key"}
    with pytest.raises(Refused, match="a folder for each node"):
        stored(yard, "identities", {"key": b"c"})


def test_a_folder_keeps_its_shape_links_and_modes(yard, tmp_path):
    (tmp_path / "only").mkdir()
    (tmp_path / "only/run").touch(0o755)
    (tmp_path / "only/link").symlink_to("run")
    tree = stored(yard, "project", local_files.uploads(str(tmp_path), "project"))
    assert tree == {"only/run": File(b"", 0o755), "only/link": File(b"run", LINK)}


def test_a_damaged_or_oversized_archive_is_refused():
    with pytest.raises(Refused, match="damaged"):
        trees.from_uploads({"a.tgz": trees.pack({"a": File(b"b")})[:-20]})
    huge = tarfile.TarInfo("huge")
    huge.size = 2**32
    with pytest.raises(Refused, match="larger than the limit"):
        trees.from_uploads({"a.tar": huge.tobuf()})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_packages_are_read_however_they_were_saved(encoding):
    text = "ntp:\r\nmotd: {git: 'https://a.invalid/b', revision: v1}\r\n"
    listed = packages.listed_in({"packages.yaml": File(text.encode(encoding))})
    assert listed == [("ntp", "", ""), ("motd", "https://a.invalid/b", "v1")]


@pytest.mark.parametrize(
    "text", ["- a", "../a:", "a: {rev: b}", "a: {revision: 1.10}", "a: {git: /b}"]
)
def test_a_wrong_list_of_packages_is_refused_at_the_upload(yard, text):
    with pytest.raises(Refusal, match=r"packages\.yaml:1:"):
        stored(yard, "project", {"packages.yaml": text.encode()})


def test_a_definition_has_no_secret_or_identity_and_loads_once(yard):
    for name in ("project", "identities"):
        setup.set_repository(yard.access, name, Remote(git="https://a.invalid/b", secret="s3cret"))
    setup.set_script(yard.access, "true\r\n")
    setup.set_run_list(yard.access, "web", ["./a.sh"])
    dumped, other = definition.dump(yard.network), Yard("other")
    assert dumped == {
        "bootstrap": "true\n",
        "sources": {"project": {"git": "https://a.invalid/b"}},
        "run_lists": {"web": ["a.sh"]},
    }
    assert len(definition.load(other.access, dumped)) == 3
    assert definition.load(other.access, dumped) == []


@pytest.mark.parametrize("part", ["host_key", "secret", "bootstrap"])
def test_a_definition_loads_once_however_it_is_spelt(yard, part):
    scanned = f"a.invalid {yard.network.key_pairs.get(name='default').public_key}"
    data = {
        "host_key": {"sources": {"ntp": {"git": "git@a.invalid:b", "host_key": scanned}}},
        "secret": {"sources": {"ntp": {"git": "https://a.invalid/b", "secret": "s3cret"}}},
        "bootstrap": {"bootstrap": "true\r\n"},
    }[part]
    assert len(definition.load(yard.access, data)) == 1
    assert definition.load(yard.access, data) == []


def test_a_new_package_replaces_none(yard):
    setup.upload(yard.access, "ntp", {"conf": b""})
    person, form = Visitor(yard, "ada", Role.OPERATOR), {"git": "https://a.invalid/b"}
    assert 'a package "ntp" already' in person.post("provisioning/source/", form | {"name": "ntp"})
    assert yard.network.sources.get().contents == ["conf"]
    person.post("provisioning/source/?name=ntp", form)
    assert yard.network.sources.get().url == form["git"]


@pytest.mark.parametrize("is_delta", [False, True])
def test_a_huge_git_object_is_refused_before_it_is_inflated(is_delta):
    if is_delta:
        delta = b"\x01" + b"\x80\x80\x80\x80\x04"  # From one byte, it makes 2**30.
        found = pack_object_header(7, b"a" * 20, len(delta), SHA1) + zlib.compress(delta)
    else:
        found = pack_object_header(3, None, 2**30, SHA1) + b"never read"
    with pytest.raises(Refused, match="holds a file of 1,024 MB"):
        packs.check_sizes(b"PACK\0\0\0\2\0\0\0\1" + bytes(found) + bytes(20))


def test_a_history_is_measured_with_its_deltas(repository, monkeypatch):
    text = "".join(f"{n}\n" for n in range(20_000))
    commits = [repository.commit({"a": text + "x" * n}) for n in range(3)]
    assert fetch(repository, commits[0])[1] == {"a": File(text.encode())}
    monkeypatch.setattr(packs, "MOST_BYTES", 3 * len(text))
    with pytest.raises(Refused, match="too large once it is unpacked"):
        fetch(repository, commits[0])
