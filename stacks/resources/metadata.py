"""Which resources' metadata a server reads, and what in it no node can do."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Final

from nodes.cfn import kit
from nodes.cfn.guest.common import Fault
from nodes.cfn.guest.init import AUTHENTICATION, INIT, SECTIONS, SERVICE_MANAGERS, configs_of
from nodes.cfn.guest.packages import MANAGERS
from project.documents.diagnostics import Diagnostic, did_you_mean
from project.documents.document import Place
from stacks.language.scope import Definition
from stacks.language.values import Value, is_known, revealed, unmarked
from stacks.resources.tool_calls import resources_named

_WINDOWS: Final = re.compile(r"cfn-(?:init|signal)\.exe|^\s*<(?:powershell|script)>")


def texts_in(value: Value) -> str:
    """A list may be one command, or the parts of a join. A map's values never are."""
    value = unmarked(value)[0]
    if isinstance(value, dict):
        return "\n".join(map(texts_in, value.values()))
    if isinstance(value, list):
        return " ".join(map(texts_in, value))
    return value if isinstance(value, str) else ""


def entry_of(definition: Definition) -> Value:
    """As it is in the file, before any function is evaluated."""
    place = definition.entry.place
    data = place.document.data
    with suppress(LookupError, TypeError):  # An entry that a loop made has no text of its own.
        for step in place.path:
            data = data[step]
    return data


def as_written(definition: Definition) -> str:
    return json.dumps(entry_of(definition), default=str).replace("\\n", " ")


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text))


def read_by(server: Definition, user_data: str, own: Value) -> dict[str, Value]:
    """By name, with marks: its own metadata, and that of each resource that it leads to."""
    siblings, found = server.scope.resources, {server.name: own}
    texts = [user_data, texts_in(own)]
    while texts:
        for name in sorted((resources_named(texts.pop()) - found.keys()) & siblings.keys()):
            has_some = "metadata" in siblings[name].entry.settings
            found[name] = siblings[name].resolve().metadata if has_some else {}
            texts.append(texts_in(found[name]))
    return found


def is_for_windows(user_data: str) -> bool:
    return bool(kit.CALL.search(user_data) and _WINDOWS.search(user_data))


def findings(holder: Definition, metadata: Value, *, has_roles: bool) -> Iterator[Diagnostic]:
    if "metadata" not in holder.entry.settings:
        return
    place, plain = holder.entry.settings["metadata"].place, revealed(metadata)
    for name, login in _entries(plain, AUTHENTICATION):
        if _entries(login) and "roleName" in login and not has_roles:
            message = "Away from AWS a node has no role, so S3 cannot be read by roleName."
            yield (place / AUTHENTICATION / name).key("roleName").unsupported(message)
    init = dict(_entries(plain, INIT))
    sets = init.pop("configSets", None)
    if isinstance(sets, dict) and is_known(sets):
        for name in sets:
            try:
                configs_of({**init, "configSets": sets}, [name])
            except Fault as fault:
                yield (place / INIT / "configSets").key(name).warning(str(fault))
    for name, config in init.items():
        yield from _of_config(config, place / INIT / name)


def _of_config(config: Any, place: Place) -> Iterator[Diagnostic]:
    for key, _ in _entries(config):
        if key not in SECTIONS:
            hint = did_you_mean(key, SECTIONS)
            yield place.key(key).warning(f'cfn-init does nothing with "{key}".{hint}')
    for section, known in (("packages", MANAGERS), ("services", SERVICE_MANAGERS)):
        for manager, _ in _entries(config, section):
            if manager not in known:
                message = f'"{manager}" is not supported. For {section}, there are: '
                yield (place / section).key(manager).unsupported(f"{message}{', '.join(known)}.")


def _entries(value: Any, *path: str) -> list[tuple[str, Any]]:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return list(value.items()) if isinstance(value, dict) else []
