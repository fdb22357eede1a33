"""Reads the files of one commit from a repository that a member named.

It runs no program and touches no file of the host, and every connection goes through `outbound`.
"""

import io
import re
import stat
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any
from urllib.parse import SplitResult

import urllib3
from dulwich.client import GitClient, HTTPUnauthorized, SSHGitClient, Urllib3HttpGitClient
from dulwich.errors import NotGitRepository
from dulwich.object_store import MemoryObjectStore, peel_sha
from dulwich.objects import S_ISGITLINK, Commit
from dulwich.repo import MemoryRepo

from nodes.provisioning.models import Source
from nodes.provisioning.packs import check_sizes
from nodes.provisioning.remotes import parse
from nodes.provisioning.trees import File, Tree, gather, mode_of
from nodes.ssh import client as ssh
from nodes.ssh.channels import mended
from project import outbound
from project.documents import limits
from project.documents.diagnostics import did_you_mean
from project.errors import Refused

SILENT_SECONDS = 30
MOST_SECONDS = 300
MOST_BYTES = 2 * limits.BUNDLE_BYTES


def fetch(source: Source, revision: str) -> tuple[str, Tree]:
    """The commit's id and its files. Blocks, and raises Refused."""
    try:
        with ExitStack() as stack:
            return _read(*_client(source, parse(source.url), stack), revision)
    except Refused:
        raise
    except HTTPUnauthorized:
        raise Refused("It needs a token, or has refused the one given.") from None
    except NotGitRepository:
        raise Refused("There is no repository, or none that may be read.") from None
    except Exception as error:  # dulwich meets a strange answer with errors of any sort.
        raise Refused(f"It cannot be fetched: {_cause(error)}") from None


def _cause(error: BaseException) -> str:
    below = error.__cause__ or error.__context__
    if below and not isinstance(error, outbound.Forbidden | ssh.SSHError):
        return _cause(below)
    return str(error)[:300] or type(error).__name__


def _client(source: Source, url: SplitResult, stack: ExitStack) -> tuple[GitClient, str]:
    allowed = outbound.is_a_machine if source.allow_host else outbound.is_elsewhere

    def dial(host: str, port: int) -> Any:
        return outbound.connect(host, port, SILENT_SECONDS, allowed)

    host = url.hostname or ""
    if url.scheme == "ssh":
        if not source.secret:
            raise Refused("An SSH address needs a private key, and none has been given.")
        signing_in = ssh.connected(
            dial(host, url.port or 22),
            host_key=source.host_key,
            user=url.username or "git",
            private_key=source.secret,
            timeout=MOST_SECONDS,
        )
        return SSHGitClient(host, vendor=_vendor(stack.enter_context(signing_in))), url.path
    pools = stack.enter_context(urllib3.PoolManager(timeout=SILENT_SECONDS))
    pools.pool_classes_by_scheme = {
        scheme: outbound.pool_through(pool, dial)
        for scheme, pool in pools.pool_classes_by_scheme.items()
    }
    client = Urllib3HttpGitClient(
        f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
        pool_manager=pools,
        username=(url.username or "git") if source.secret else None,
        password=source.secret or None,
    )
    return client, url.path


def _vendor(session: ssh.Session) -> Any:
    """What dulwich uses in place of the program `ssh`."""

    def run_command(_host: str, command: bytes, **_: object) -> object:
        channel = mended(session.transport.open_session())
        channel.exec_command(command)
        return SimpleNamespace(
            read=channel.makefile("rb").read,
            write=channel.sendall,
            close=channel.close,
            can_read=channel.recv_ready,
            stderr=channel.makefile_stderr("rb"),
        )

    return SimpleNamespace(run_command=run_command)


def _read(client: GitClient, path: str, revision: str) -> tuple[str, Tree]:
    listed = client.get_refs(path.encode()).refs
    refs = {name.decode(errors="replace"): sha for name, sha in listed.items() if sha}
    tip = _tip(refs, revision)
    # A commit that no branch or tag names is looked for in the history of them all.
    wanted = [tip] if tip else list({refs[name] for name in _branches_and_tags(refs)})
    repo, pack = MemoryRepo(), io.BytesIO()
    walker, depth = repo.get_graph_walker(), 1 if tip else None
    client.fetch_pack(path, lambda *_, **__: wanted, walker, _bounded(pack), depth=depth)
    check_sizes(pack.getvalue())
    store = MemoryObjectStore()
    store.add_thin_pack(io.BytesIO(pack.getvalue()).read, None)
    commit = peel_sha(store, tip)[1] if tip else _by_id(store, revision)
    if not isinstance(commit, Commit):
        raise Refused(f'It has no commit "{revision}".')
    return commit.id.decode(), gather(_files(store, commit.tree))


def _branches_and_tags(refs: Mapping[str, Any]) -> list[str]:
    return [name for name in refs if re.fullmatch(r"refs/(heads|tags)/[^^]+", name)]


def _tip(refs: Mapping[str, Any], revision: str) -> Any:
    """A whole id is never taken for a branch, which anyone who may push could give that name."""
    if re.fullmatch(r"[0-9a-f]{40}", revision):
        return revision.encode() if revision.encode() in refs.values() else None
    for name in (revision or "HEAD", f"refs/tags/{revision}", f"refs/heads/{revision}"):
        if name in refs:
            return refs[name]
    if not re.fullmatch(r"[0-9a-f]{7,39}", revision):
        hint = did_you_mean(revision, (name.split("/", 2)[2] for name in _branches_and_tags(refs)))
        raise Refused(f'It has no branch or tag "{revision or "HEAD"}".{hint}')
    return None


def _by_id(store: MemoryObjectStore, start: str) -> object:
    found = [store[sha] for sha in store if sha.startswith(start.encode())]
    commits = [each for each in found if isinstance(each, Commit)]
    if len(commits) > 1:
        raise Refused(f'Several commits start with "{start}".')
    return next(iter(commits), None)


def _bounded(pack: io.BytesIO) -> Callable[[bytes], int]:
    deadline = time.monotonic() + MOST_SECONDS

    def write(data: bytes) -> int:
        if time.monotonic() > deadline:
            raise Refused(f"It did not arrive within {MOST_SECONDS} s.")
        if pack.tell() + len(data) > MOST_BYTES:
            raise Refused(f"It is larger than the limit of {MOST_BYTES // limits.MEGABYTE} MB.")
        return pack.write(data)

    return write


def _files(store: Any, root: bytes) -> Iterator[tuple[str, File]]:
    folders = [("", root)]
    for folder, tree in folders:
        if len(folders) > 10 * limits.BUNDLE_FILES:
            raise Refused(limits.TOO_MANY_FILES)
        for name, mode, sha in store[tree].iteritems():
            path = folder + name.decode()
            if S_ISGITLINK(mode):
                raise Refused(f'"{path}" is a submodule, which is not fetched. Make it a package.')
            if stat.S_ISDIR(mode):
                folders.append((f"{path}/", sha))
            else:
                yield path, File(store[sha].as_raw_string(), mode_of(mode))
