"""cfn-init."""

from contextlib import contextmanager
from functools import partial
from typing import Any

from . import files, packages, system
from .common import Fault, log

INIT, AUTHENTICATION = "AWS::CloudFormation::Init", "AWS::CloudFormation::Authentication"
SECTIONS = ("packages", "groups", "users", "sources", "files", "commands", "services")
SERVICE_MANAGERS = ("sysvinit", "systemd")
MOST_CONFIGS = 10000


def apply(metadata: Any, set_names: "list[str]") -> None:
    init = metadata.get(INIT)
    if not isinstance(init, dict):
        raise Fault(f"The metadata has no {INIT}.")
    for name in configs_of(init, set_names):
        log("cfn-init", f"Config {name}")
        with _about(f"Config {name}"):
            _config(init.get(name) or {}, metadata.get(AUTHENTICATION, {}))
    log("cfn-init", "Done.")


def configs_of(init: Any, set_names: "list[str]") -> "list[str]":
    sets = init.get("configSets", {"default": ["config"]})
    found: list[str] = []
    left: list[Any] = [({"ConfigSet": name}, ()) for name in reversed(set_names)]
    for _ in range(MOST_CONFIGS):
        if not left:
            return found
        entry, within = left.pop()
        if isinstance(entry, list):
            left += [(each, within) for each in reversed(entry)]
        elif isinstance(entry, dict):
            name = str(entry.get("ConfigSet"))
            if name in within:
                raise Fault(f'The config set "{name}" includes itself.')
            if name not in sets:
                raise Fault(f'There is no config set "{name}".')
            left.append((sets[name], (*within, name)))
        elif entry in init:
            found.append(entry)
        else:
            raise Fault(f'There is no config "{entry}".')
    raise Fault(f"The config sets have more than {MOST_CONFIGS} entries.")


def _config(config: Any, logins: Any) -> None:
    for key in sorted(config.keys() - set(SECTIONS)):
        log("cfn-init", f'Warning: "{key}" is no section of a config, and does nothing.')
    with _about("packages"):
        changes: dict[str, Any] = {"packages": packages.install(config.get("packages") or {})}
    steps: dict[str, Any] = {
        "groups": system.add_group,
        "users": system.add_user,
        "sources": partial(files.unpack, logins=logins),
        "files": partial(files.write, logins=logins),
        "commands": system.run_command,
    }
    for section, step in steps.items():
        changes[section] = []
        for name, wanted in sorted((config.get(section) or {}).items()):
            with _about(f"{section[:-1]} {name}"):
                changes[section] += [name] if step(name, wanted) else []
    for manager, services in (config.get("services") or {}).items():
        if manager not in SERVICE_MANAGERS:
            raise Fault(f'The service manager "{manager}" is not supported.')
        for name, wanted in services.items():
            with _about(f"service {name}"):
                system.set_service(name, wanted, changes)


@contextmanager
def _about(what: str) -> Any:
    try:
        yield
    except (Fault, OSError, ValueError) as error:
        raise Fault(f"{what}: {error}") from None
    except KeyError as error:
        raise Fault(f"{what}: It needs the key {error}.") from None
    except (AttributeError, TypeError) as error:
        raise Fault(f"{what}: A value has the wrong shape ({error}).") from None
