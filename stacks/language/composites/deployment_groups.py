"""The two deployment groups: one deployment for each server, under that server's name."""

from typing import Final

from project.documents.diagnostics import Refusal
from project.documents.document import Place
from stacks.language.composites.groups import Group
from stacks.language.definition import Definition, Resolved
from stacks.language.expressions import Constant
from stacks.language.paths import follow
from stacks.language.template import Field, Resource
from stacks.language.values import UNKNOWN, Value, is_secret, revealed

_PLURALS: Final = ("deploy_stdouts", "deploy_stderrs", "deploy_status_codes")


class DeploymentGroup(Group):
    def attribute(self, path: list[Value], place: Place) -> Value:
        if not path:
            return {name: self.attribute([name], place) for name in _PLURALS}
        name = revealed(path[0])
        by_server = self.of_each([name.removesuffix("s") if name in _PLURALS else name], place)
        # YAML's keys are read as text, so the 0 in a path means the server called "0".
        server = [str(step) if isinstance(step, int) else step for step in path[1:2]]
        return follow(by_server, server + path[2:])


def expand_deployments(owner: Definition, resolved: Resolved) -> Group | None:
    shared, place = dict(resolved.properties), owner.entry.properties.place
    servers = shared.pop("servers")
    if servers is UNKNOWN:
        return None
    if not isinstance(servers, dict) and is_secret(servers):
        message = "The names of the servers cannot be secret: they name the group's members."
        raise Refusal((place / "servers").unsupported(message))
    owner.scope.run.make_room(len(servers), place / "servers")
    member_type = owner.type.removesuffix("Group").removesuffix("s")
    members = [
        Resource(
            name,
            member_type,
            owner.entry.place,
            owner.entry.type_place,
            Field(Constant(shared | {"server": server}), place),
        )
        for name, server in servers.items()
    ]
    return DeploymentGroup(owner, members, [])
