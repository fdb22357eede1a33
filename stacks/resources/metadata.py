"""Which resources' metadata a server reads, and what in it no node can do."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Final

from nodes.cfn import kit
from nodes.cfn.guest.common import Fault
from nodes.cfn.guest.init import AUTHENTICATION, INIT, SECTIONS, SERVICE_MANAGERS, configs_of
from nodes.cfn.guest.packages import MANAGERS
from project.documents.diagnostics import Diagnostic, did_you_mean
from project.documents.document import Place
from stacks.language.scope import Definition
from stacks.language.values import Value, is_known, revealed

_NAMED: Final = re.compile(r"""(?:(?<![\w-])(?:--resource|-r)[\s=\\'"]+|Resources\.)(\$|[\w-]+)""")
# `cp -r app /srv` must not hand the node the metadata of a resource called "app".
_OF_ANOTHER_PROGRAM: Final = re.compile(
    r"(?<![\w$.-])(?:rm|s?cp|rsync|[ef]?grep|g?zip|diff|ls|read|sed|jq|pip3?|(?:user|group)add)"
    r"(?: +-[\w-]+){0,9}? +-r\b"
)
_WINDOWS: Final = re.compile(r"cfn-(?:init|signal)\.exe|^\s*<(?:powershell|script)>")


def texts_in(value: Value) -> str:
    value = revealed(value)
    if isinstance(value, dict | list):
        return " ".join(map(texts_in, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def as_written(definition: Definition) -> str:
    """All the text of its entry, before any function is evaluated."""
    place = definition.entry.place
    data = place.document.data
    with suppress(LookupError, TypeError):  # An entry that a loop made has no text of its own.
        for step in place.path:
            data = data[step]
    return json.dumps(data, default=str).replace("\\n", " ")


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text))


def named_in(text: str, siblings: Mapping[str, Definition]) -> set[str]:
    """The resources that the tools' options and hooks name. A variable may stand for any word."""
    named = set(_NAMED.findall(_OF_ANOTHER_PROGRAM.sub("", text)))
    if re.search(r"""(?:--resource|cfn-init.* -r)[\s=\\'"]+\$""", text):
        named |= words_in(text)
    return {name for name in named if name in siblings}


def read_by(server: Definition, user_data: str, own: Value) -> dict[str, Value]:
    """By name, with marks: its own metadata, and that of each resource that it leads to."""
    siblings, found = server.scope.resources, {server.name: own}
    texts = [user_data, texts_in(own)]
    while texts:
        for name in sorted(named_in(texts.pop(), siblings) - found.keys()):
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
