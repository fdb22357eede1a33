"""This area's part of a network's export and import."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from nodes.provisioning import remotes, setup
from nodes.provisioning.models import BootstrapScript, Source
from nodes.provisioning.remotes import Remote
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Network


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid")

    bootstrap: str | None = None
    sources: dict[str, Remote] = {}
    run_lists: dict[str, list[str]] = {}


def dump(network: Network) -> dict[str, Any]:
    """Without uploads, secrets and the identities."""
    sources = network.sources.exclude(url="").exclude(name=Source.IDENTITIES)
    parts = {
        "bootstrap": BootstrapScript.of(network),
        "sources": {each.name: _remote(each).model_dump(exclude_defaults=True) for each in sources},
        "run_lists": setup.run_lists(network),
    }
    return {name: part for name, part in parts.items() if part}


def load(access: Access, data: Any) -> list[str]:
    """Leaves alone whatever the data does not name."""
    try:
        wanted = Definition.model_validate(data or {})
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, ("provisioning", *fault["loc"])))
        raise Refused(f"{where}: {fault['msg']}.") from None
    network, changed = access.network, []
    script = wanted.bootstrap
    if script is not None and setup.checked_script(script) != BootstrapScript.of(network):
        setup.set_script(access, script)
        changed.append("the bootstrap script")
    stored = {each.name: each for each in network.sources.exclude(url="")}
    for name, remote in wanted.sources.items():
        if name not in stored or _differs(stored[name], remotes.checked(remote)):
            changed.append(f"the {setup.set_repository(access, name, remote)}")
    lists = setup.run_lists(network)
    for group, files in wanted.run_lists.items():
        if lists.get(group, []) != setup.checked_paths(files):
            setup.set_run_list(access, group, files)
            changed.append(f"the run list of {group}")
    return changed


def _differs(source: Source, remote: Remote) -> bool:
    is_same_place = _remote(source) == remote.model_copy(update={"secret": None})
    return not is_same_place or remote.secret not in (None, source.secret)


def _remote(source: Source) -> Remote:
    return Remote(
        git=source.url,
        revision=source.revision,
        host_key=source.host_key,
        allow_host=source.allow_host,
    )
