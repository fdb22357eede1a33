"""One operation as a software config, with the deployments that run it."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any, Final

from project.documents.diagnostics import Refusal
from project.documents.document import Place, decode
from stacks.language.tosca.topology.model import Entity, Link, Node, Operation
from stacks.language.tosca.topology.operations import ROLE
from stacks.language.tosca.translation import facts, scripts
from stacks.language.tosca.translation.functions import Functions, Needs, View
from stacks.language.tosca.translation.sheet import Call, Resource, plain_map, present, resource_id
from stacks.language.tosca.written import Written

_ONE: Final = "OS::Heat::SoftwareDeployment"
_GROUP: Final = "OS::Heat::SoftwareDeploymentGroup"
_ACTIONS: Final = {
    **dict.fromkeys(("stop", "delete", "remove_target", "remove_source"), "DELETE"),
    "target_changed": "UPDATE",
}


@dataclass(slots=True)
class Step:
    config: Resource
    servers: list[str]
    deployments: list[Resource]
    """One, unless the inputs differ from host to host."""
    file: Written | None = None
    reads_outputs: bool = False

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.deployments]

    def after(self, names: list[str]) -> None:
        for each in self.deployments:
            each.depends_on += (name for name in names if name not in self.servers)


class Deployments:
    def __init__(self, functions: Functions) -> None:
        self._functions, self._draft = functions, functions.draft
        self._files = self._draft.whole.service.files
        self._steps: dict[tuple[Entity, str], Step] = {}

    def operation(self, name: str, word: str, on: Node, link: Link | None = None) -> Step | None:
        """None if `on` has no server to run it."""
        entity = link.relationship if link else on
        operation = entity.operations[word]
        servers = self._servers(on, operation.place)
        views = [View(on, link, server, Needs()) for server in servers or [""]]
        inputs = [self._inputs(operation, views[0])]
        needs = views[0].needs
        if not (servers and operation.file and needs):
            return None
        if needs.own_host:
            inputs += (self._inputs(operation, view) for view in views[1:])
        file = self._files.reference(operation.file)
        text = Written(Call(get_file=file), operation.file.place)
        step = self._step(name, on, operation.place, text, scripts.group_of(file), needs.own_host)
        step.file, step.reads_outputs = operation.file, needs.outputs
        placed = [
            self._place(f"{name}_{each[1]}", on, *each) for each in dict.fromkeys(needs.files)
        ]
        # The path stays the same when the content changes, yet the operation must then run again.
        digest = hashlib.sha256(str([each.config.properties for each in placed]).encode())
        for deployment, values in zip(step.deployments, inputs, strict=True):
            values |= {"tosca_artifacts_digest": digest.hexdigest()} if placed else {}
            actions = [_ACTIONS[word]] if word in _ACTIONS else None
            deployment.properties |= present(
                input_values=plain_map(values) or None, actions=actions
            )
        step.after([each for file_step in placed for each in file_step.names])
        self._steps[entity, word] = step
        return step

    def preparations(self, node: Node) -> list[Step]:
        """Galaxy roles, and artifacts that say where they belong."""
        steps, artifacts = [], node.artifacts.values()
        roles = [each.file for each in artifacts if each.type.is_a(ROLE)]
        for role in (each for each in roles if each.value.startswith("-")):
            self._draft.shapes.error(role.place, 'The name of a role cannot start with "-".')
        if roles and self._servers(node, roles[0].place):
            text = scripts.install_roles([each.value for each in roles])
            steps.append(self._step(f"{node.name}_install_roles", node, roles[0].place, text))
        for each in artifacts:
            path = each.deploy_path and self._functions.now(each.deploy_path, node)
            if type(path) is not str or not self._servers(node, each.file.place):
                continue
            if self._files.find(each.file) is None:
                self._draft.shapes.unsupported(each.file.place, "The file is not in the bundle.")
                continue
            path += each.file.value.rpartition("/")[2] if path.endswith("/") else ""
            steps.append(self._place(f"{node.name}_{each.name}", node, node, each.name, path))
        return steps

    def connect_outputs(self) -> None:
        """Completes each get_operation_output, and has its config declare and keep the value."""
        wanted: dict[tuple[Entity, str], dict[str, None]] = {}
        for call, entity, word, name, view in self._functions.outputs:
            if (step := self._steps.get((entity, word))) is None:
                call.clear()
                call["list_join"] = ["", []]  # There is no server, so it never ran.
                continue
            wanted.setdefault((entity, word), {})[name] = None
            index = step.servers.index(view.server) if view.server in step.servers else 0
            deployment = step.deployments[index % len(step.deployments)]
            member = [step.servers[index]] if deployment.type == _GROUP else []
            call["get_attr"] += [deployment.name, name, *member]
        for key, names in wanted.items():
            self._declare(self._steps[key], list(names))

    def _declare(self, step: Step, names: list[str]) -> None:
        properties = step.config.properties
        properties["outputs"] = [{"name": name} for name in names]
        key = step.file and self._files.find(step.file)
        if not key or properties["group"] != "script":
            return
        try:
            around = scripts.keeping_outputs(decode(key, self._files.shelf.files[key]), names)
        except Refusal:
            return  # Reading the translation says that it is not text.
        if around:
            properties["config"] = Call(
                list_join=["", [around[0], properties["config"], around[1]]]
            )

    def _inputs(self, operation: Operation, view: View) -> dict[str, Any]:
        values = {}
        for name, written in operation.inputs.items():
            value = self._functions.translate(written, view)
            values[name] = Written("" if value is None else value, written.place)
        return values

    def _servers(self, node: Node, place: Place) -> list[str]:
        if not node.hosts and not node.unresolved and node.type.complete:
            shapes = self._draft.shapes
            report = shapes.error if "host" in node.type.requirements else shapes.unsupported
            report(place, f'This cannot run, because "{node.name}" is not hosted on a Compute.')
        return facts.servers_of(self._draft, node)

    def _place(self, name: str, on: Node, owner: Node, artifact: str, path: str) -> Step:
        file = owner.artifacts[artifact].file
        content = self._files.shelf.files[self._files.find(file) or ""]
        self._draft.shapes.spend(len(content) // 100, file.place)
        name = re.sub(r"[^\w.-]", "_", name)
        return self._step(f"{name}_file", on, file.place, scripts.write_file(path, content))

    def _step(
        self,
        name: str,
        on: Node,
        place: Place,
        text: Any,
        group: str = "script",
        apart: bool = False,
    ) -> Step:
        draft, servers = self._draft, facts.servers_of(self._draft, on)
        properties = {"config": text, "group": group}
        config = draft.add(
            draft.fresh(f"{name}_config"), "OS::Heat::SoftwareConfig", on, properties
        )
        step = Step(config, servers, [])
        targets: list[tuple[str, str, dict[str, Any]]] = [
            (f"_{each}" if apart else "", _ONE, {"server": resource_id(each)}) for each in servers
        ]
        draft.shapes.spend(len(servers), place)
        if facts.has_many(draft, on) and not apart:
            targets = [("", _GROUP, {"servers": plain_map({n: resource_id(n) for n in servers})})]
        for suffix, type_name, where in targets:
            given = {"config": resource_id(config.name), **where}
            step.deployments.append(
                draft.add(draft.fresh(f"{name}_deploy{suffix}"), type_name, on, given)
            )
        for each in (config, *step.deployments):
            each.place = place
        return step
