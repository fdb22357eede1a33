"""Software deployments: a config, run on one of the stack's servers."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, Final, cast

import yaml

from nodes.drivers.kinds import Server
from nodes.software.task import Task, Tool
from nodes.software.tools import OPTIONS, has_interpreter
from stacks.language.composites.schemas import DEPLOYMENT, STRUCTURED
from stacks.language.schema import Schema
from stacks.language.values import LATER, UNKNOWN, Value, is_known, revealed
from stacks.resources.base import Answer, Instance, Invalid, NotYet, Type, Work
from stacks.resources.configs import Config
from stacks.resources.declare import text
from stacks.resources.software_configs import Deployable, Piece

_SERVER: Final = {"server": text("A server of this stack.", required=True, replaces=True)}
_ATTRIBUTES: Final = {
    "deploy_stdout": "The end of what its last run printed.",
    "deploy_stderr": "The end of that run's error output.",
    "deploy_status_code": "That run's exit status.",
}
_ABOUT: Final = "Each of the config's `outputs` is an attribute too."


class Deployment(Type):
    """Its `drawn` has `applied`, a digest of what it last brought onto the server, `results`, and
    what `stacks.software` keeps there."""

    predictable = True
    needs_ssh = True
    schema = Schema(
        f"Runs a config on a server, and again when the config or an input changes. {_ABOUT}",
        _SERVER | DEPLOYMENT,
        _ATTRIBUTES,
        open_attributes=True,
    )

    def check(self, it: Instance) -> None:
        server = it.properties["server"]
        if server != LATER and not it.around.find(server, Server):
            message = "Software runs only on the stack's own servers, and this is none of them."
            raise Invalid("server", message, unsupported=True)
        for name in it.properties.get("input_values", {}):
            if not re.fullmatch(r"[^=\0]+", name):
                raise Invalid("input_values", "An input needs a name, with no = in it.")
        for action in ("CREATE", "UPDATE", "DELETE"):
            self.task(it, action)

    def task(self, it: Instance, action: str) -> Task | None:
        config = _config(it)
        if config is None:
            return None
        piece = _kind(config).piece(config, action, it.properties["actions"])
        if piece is None:
            return None
        inputs = _inputs(it, config) | {"deploy_server_id": it.properties["server"]}
        inputs["deploy_action"] = action
        tool = _tool(piece)
        for option in piece.options.keys() - OPTIONS[tool]:
            known = ", ".join(OPTIONS[tool]) or "none"
            message = f'The option "{option}" is not supported. For {tool}, there are: {known}.'
            raise Invalid("config", message, unsupported=True)
        return Task(
            tool=tool,
            text=_as_text(tool, self.filled(it, piece.config, inputs)),
            inputs=inputs,
            outputs=tuple(each["name"] for each in config.properties.get("outputs", ())),
            options=piece.options,
            awaited=it.properties.get("signal_transport") != "NO_SIGNAL",
        )

    def filled(self, it: Instance, config: Any, inputs: Mapping[str, Any]) -> Any:
        return config

    def replaced_by(self, it: Instance, name: str) -> bool:
        if name != "input_values":
            return False
        old, new = revealed(it.before.get(name, {})), revealed(it.marked.get(name, {}))
        critical = it.drawn.get("replace_on_change", ())
        return any(new is UNKNOWN or old.get(each) != new.get(each) for each in critical)

    def outdated(self, it: Instance) -> str:
        if "undone" in it.drawn:
            return "its DELETE action was run"
        if "applied" not in it.drawn:
            return "its last run did not succeed"
        return "" if it.drawn["applied"] == _digest(it) else "what it runs has changed"

    async def finish(self, it: Instance, work: Work) -> None:
        await self._apply(it, work, "CREATE")

    async def refresh(self, it: Instance, work: Work) -> None:
        if self.outdated(it):
            await self._apply(it, work, "CREATE" if "undone" in it.drawn else "UPDATE")
        else:
            self._prepare_to_go(it, work)

    async def _apply(self, it: Instance, work: Work, action: str) -> None:
        from stacks.software import carry_out  # Checking a template needs no database.

        self._prepare_to_go(it, work)
        config = _config(it)
        given = config.properties if config else {}
        if task := self.task(it, action):
            it.drawn.pop("applied", None)
            work.save()
            errors = [each["name"] for each in given.get("outputs", ()) if each["error_output"]]
            it.drawn["results"] = await carry_out(work, it.drawn, task, errors)
        it.drawn["applied"] = _digest(it)
        it.drawn.pop("undone", None)
        it.drawn["replace_on_change"] = [
            each["name"] for each in given.get("inputs", ()) if each["replace_on_change"]
        ]
        work.save()

    def _prepare_to_go(self, it: Instance, work: Work) -> None:
        from stacks.software import leave_farewell

        leave_farewell(work, it.drawn, self.task(it, "DELETE"))

    def answer(self, it: Instance) -> Answer:
        try:
            config = _config(it)
        except NotYet:
            return it.id, UNKNOWN
        declared = revealed(config.marked.get("outputs", [])) if config else []
        if not is_known(declared):
            return it.id, UNKNOWN
        names = [*_ATTRIBUTES, *(each["name"] for each in declared)]
        if self.outdated(it):
            return it.id, dict.fromkeys(names, UNKNOWN)
        return it.id, {name: it.drawn.get("results", {}).get(name) for name in names}


class StructuredDeployment(Deployment):
    schema = Schema(
        f"The same, after putting each input in place of `{{get_input: NAME}}`. {_ABOUT}",
        _SERVER | DEPLOYMENT | STRUCTURED,
        _ATTRIBUTES,
        open_attributes=True,
    )

    def filled(self, it: Instance, config: Any, inputs: Mapping[str, Any]) -> Any:
        if isinstance(config, list):
            return [self.filled(it, item, inputs) for item in config]
        if not isinstance(config, dict):
            return config
        name = config.get(it.properties["input_key"])
        if len(config) > 1 or not isinstance(name, str):
            return {key: self.filled(it, item, inputs) for key, item in config.items()}
        if name not in inputs and it.properties["input_values_validate"] == "STRICT":
            raise Invalid("input_values", f'The config reads "{name}", which is no input.')
        return inputs.get(name)


def _config(it: Instance) -> Instance | None:
    """A plan knows no id for a new config, and takes the only one that this waits for."""
    reference = revealed(it.marked.get("config"))
    if not reference:
        return None
    if reference is UNKNOWN:
        new = [each for each in it.needed() if isinstance(each.type, Config) and each.id == LATER]
        if len(new) != 1:
            raise NotYet
    found = new[0] if reference is UNKNOWN else it.around.find(reference)
    if not (found and isinstance(found.type, Deployable)):
        message = "config must refer to a SoftwareConfig, StructuredConfig or SoftwareComponent"
        raise Invalid("config", f"{message} of this stack.", unsupported=True)
    return found


def _kind(config: Instance) -> Deployable:
    return cast(Deployable, config.type)


def _inputs(it: Instance, config: Instance) -> dict[str, Any]:
    defaults = {each["name"]: each.get("default") for each in config.properties.get("inputs", ())}
    return defaults | dict(it.properties.get("input_values", {}))


def _digest(it: Instance) -> str | None:
    """Of all that a run depends on. None while a plan does not know all of that."""
    try:
        config = _config(it)
    except NotYet:
        return None
    whole: Value = revealed([config and dict(config.marked), it.marked.get("input_values", {})])
    if not is_known(whole):
        return None
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()


def _tool(piece: Piece) -> Tool:
    if piece.group in OPTIONS:
        return cast(Tool, piece.group)
    if piece.group == LATER or piece.config == LATER:
        raise NotYet
    if not piece.group and isinstance(piece.config, str) and has_interpreter(piece.config):
        return "script"
    named = f'The group "{piece.group}" is not supported' if piece.group else "It has no group"
    message = f"The config cannot be run. {named}. Use {', '.join(OPTIONS)}."
    raise Invalid("config", message, unsupported=True)


def _as_text(tool: Tool, config: Any) -> str:
    if isinstance(config, str):
        return config
    if tool != "ansible":
        raise Invalid("config", f"A config of the group {tool} must be text.")
    return yaml.safe_dump(config if isinstance(config, list) else [config], sort_keys=False)
