"""What a job seeds its nodes with. It is fetched once, and all of them get the same commits."""

from contextlib import suppress
from typing import Final, NamedTuple
from weakref import WeakKeyDictionary

from nodes.provisioning import packages, trees
from nodes.provisioning.models import RunList, Source
from nodes.provisioning.trees import LINK, File, Tree
from project.documents import limits
from project.documents.diagnostics import Refusal, did_you_mean
from project.errors import Refused
from project.jobs.run import Failure, Run

MOST_BYTES: Final = 4 * limits.BUNDLE_BYTES
_SCRIPTS: Final = (".sh", ".pp")
_SHEBANGS: Final = tuple(
    f"{mark}#!".encode(encoding)
    for mark in ("", "\N{ZERO WIDTH NO-BREAK SPACE}")
    for encoding in ("utf-8", "utf-16-le", "utf-16-be")
)


class Supplies(NamedTuple):
    archive: bytes
    """The project and its packages, to which each node's own part is appended."""
    files: dict[str, str]
    identities: Tree
    versions: dict[str, str]


_of_run: WeakKeyDictionary[Run, Supplies | str] = WeakKeyDictionary()


async def supplies_of(run: Run) -> Supplies:
    async with run.alone("supplies"):
        if run not in _of_run:
            try:
                _of_run[run] = await _collect(run)
            except (Refused, Refusal) as fault:
                _of_run[run] = str(fault)
    if isinstance(found := _of_run[run], str):
        raise Failure(found)
    return found


async def _collect(run: Run) -> Supplies:
    network, versions = run.job.network, dict[str, str]()
    sources = {each.name: each for each in network.sources.defer("archive")}
    for each in sources.values():
        run.mask.add(each.secret)

    async def read(source: Source | None, revision: str = "") -> Tree:
        if source is None:
            return {}
        versions[str(source)], tree = await _read(run, source, revision)
        return tree

    project = await read(sources.get(Source.PROJECT))
    shared = trees.within("project", project)
    for listed in packages.listed_in(project):
        tree = await read(_package(listed, sources), listed.revision)
        shared |= trees.within(f"packages/{listed.name}", tree)
        if sum(len(file.data) for file in shared.values()) > MOST_BYTES:
            most = MOST_BYTES // limits.MEGABYTE
            raise Refused(f"The project and its packages are larger than the limit of {most} MB.")
    identities = await read(sources.get(Source.IDENTITIES))
    lists = RunList.objects.filter(group__network=network).values_list("files", flat=True)
    runs = {f"project/{path}" for files in lists for path in files}
    return Supplies(*await run.read(_packed, shared, runs), identities, versions)


def _package(listed: packages.Listed, sources: dict[str, Source]) -> Source:
    """One that the project names by its address has no secret and no leave to reach the host."""
    if listed.git:
        return Source(name=listed.name, url=listed.git)
    if (source := sources.get(listed.name)) is None:
        hint = did_you_mean(listed.name, sources)
        raise Refused(f'{packages.FILE} lists "{listed.name}", which the network lacks.{hint}')
    if listed.revision and not source.url:
        raise Refused(f"{packages.FILE} gives a revision for the {source}, which is an upload.")
    return source


async def _read(run: Run, source: Source, revision: str) -> tuple[str, Tree]:
    if not source.url:
        source.refresh_from_db(fields=["archive", "digest"])
        return f"upload {source.digest[:12]}", await run.read(trees.unpacked, source.archive)
    from nodes.provisioning import git  # dulwich is slow to import.

    key = f"commit of {source}"
    wanted = run.job.result.get(key) or revision or source.revision
    try:
        commit, tree = await run.read(git.fetch, source, wanted)
    except Refused as fault:
        raise Refused(f"The {source} at {source.url}: {fault}") from None
    run.remember(**{key: commit})
    return f"commit {commit}", tree


def _packed(shared: Tree, runs: set[str]) -> tuple[bytes, dict[str, str]]:
    """No shell can run a script as Windows saves it, so those alone are rewritten."""
    for path, file in shared.items():
        is_script = path in runs or path.endswith(_SCRIPTS) or file.data.startswith(_SHEBANGS)
        if is_script and file.mode != LINK:
            with suppress(Refusal):
                text = trees.as_text(path, file.data)
                if "\0" not in text:  # An installer may carry its payload.
                    shared[path] = File(text.encode(), 0o755 if text[:2] == "#!" else file.mode)
    return trees.pack(shared, is_last=False), trees.digests(shared)
