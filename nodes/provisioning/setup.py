"""Changes what a network's nodes are bootstrapped, seeded and provisioned with."""

from collections.abc import Mapping, Sequence

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from nodes.groups.actions import check_name, ensure
from nodes.provisioning import packages, remotes, trees
from nodes.provisioning.models import BootstrapScript, RunList, Source
from nodes.provisioning.remotes import Remote
from project.db import writing
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Network, Role

MOST_SCRIPT_BYTES = 256 * 1024
MOST_FILES_TO_RUN = 200


def set_script(access: Access, text: str) -> None:
    """An empty one is removed."""
    access.require(Role.OPERATOR)
    text = checked_script(text)
    BootstrapScript.objects.update_or_create(network=access.network, defaults={"text": text})
    access.audit("bootstrap.set" if text else "bootstrap.remove", access.network.name)


def checked_script(text: str) -> str:
    if "\0" in text or len(data := text.encode(errors="replace")) > MOST_SCRIPT_BYTES:
        raise Refused(f"A bootstrap script is text of up to {MOST_SCRIPT_BYTES // 1024} KB.")
    return trees.as_text("script", data) if text.strip() else ""


def source_named(network: Network, name: str) -> Source:
    sources = {each.name: each for each in network.sources.defer("archive")}
    if name not in sources:
        raise Refused(f'There is no source "{name}".{did_you_mean(name, sources)}')
    return sources[name]


def upload(access: Access, name: str, uploads: Mapping[str, bytes]) -> Source:
    """Files by their paths, or one zip or tar file. They take the place of all that was there."""
    access.require(Role.OPERATOR)
    is_identities = name == Source.IDENTITIES
    tree = trees.from_uploads(uploads, name if is_identities else None) if uploads else {}
    if not tree:
        raise Refused("There are no files in that.")
    contents = trees.tops(tree)
    if name == Source.PROJECT:
        packages.listed_in(tree)
    if is_identities and not any(each.endswith("/") for each in contents):
        raise Refused("Identity files go in a folder for each node, which has the node's name.")
    digest = trees.digest_of(trees.digests(tree))
    source = Source(name=name, archive=trees.pack(tree), digest=digest, contents=contents[:100])
    return _store(access, source, f"upload {digest[:12]}")


def set_repository(access: Access, name: str, remote: Remote) -> Source:
    """Nothing is fetched until a node is seeded."""
    access.require(Role.OPERATOR)
    same = access.network.sources.filter(name=name, url=remote.git).defer("archive").first()
    if remote.allow_host and not (access.is_site_admin or (same and same.allow_host)):
        raise PermissionDenied("A repository on Stackyard's own host needs a site administrator.")
    if remote.secret is None:
        remote = remote.model_copy(update={"secret": same.secret if same else ""})
    remote = remotes.checked(remote)
    source = Source(name=name, url=remote.git, **remote.model_dump(exclude={"git"}))
    return _store(access, source, f"{remote.git} {remote.revision}".strip())


def _store(access: Access, source: Source, detail: str) -> Source:
    check_name(source.name, "package")
    source.changed_at = timezone.now()
    names = {field.name for field in Source._meta.fields} - {"id", "network", "name"}
    fields = {name: getattr(source, name) for name in names}
    stored, _ = access.network.sources.update_or_create(name=source.name, defaults=fields)
    access.audit("source.set", source.name, detail)
    return stored


def remove_source(access: Access, name: str) -> None:
    access.require(Role.OPERATOR)
    source_named(access.network, name).delete()
    access.audit("source.remove", name)


def run_lists(network: Network) -> dict[str, list[str]]:
    found = RunList.objects.filter(group__network=network).order_by("group__name")
    return dict(found.values_list("group__name", "files"))


def set_run_list(access: Access, group_name: str, files: Sequence[str]) -> None:
    """The group is made if need be. An empty list is removed."""
    access.require(Role.OPERATOR)
    paths = checked_paths(files)
    with writing():
        if paths:
            (group,) = ensure(access.network.id, [group_name])
            RunList.objects.update_or_create(group=group, defaults={"files": paths})
        else:
            RunList.objects.filter(group__network=access.network, group__name=group_name).delete()
        access.audit("run-list.set", group_name, ", ".join(paths))


def checked_paths(files: Sequence[str]) -> list[str]:
    if len(files) > MOST_FILES_TO_RUN:
        raise Refused(f"A run list has up to {MOST_FILES_TO_RUN} files.")
    paths: list[str] = []
    for name in files:
        if len(name) > 500 or not (path := trees.path_of(name)):
            raise Refused(f'"{name[:100]}" is no path inside the project.')
        if path in paths:
            raise Refused(f'"{path}" is in the list twice.')
        paths.append(path)
    return paths
