"""Says in the plan where a template needs SSH to a cloud's node, and has no way in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any, NamedTuple

from nodes.drivers.kinds import Association, GroupRule, Server, Spec
from nodes.reach import user_data
from nodes.reach.settings import SSH_PORT, CloudSettings
from nodes.reach.way_in import Layout, Open, Planned
from project.documents.diagnostics import Diagnostic, Severity
from stacks.engine.matching import has_later
from stacks.engine.plan import Plan
from stacks.engine.records import parent_of
from stacks.language.scope import Definition
from stacks.language.values import LATER, UNKNOWN, revealed
from stacks.resources.base import MAIN, Instance, Made
from stacks.resources.machines import Machine, is_handed_tools
from stacks.resources.waits import Handle, WaitCondition, is_kept_on_nodes


@dataclass
class Seen:
    definition: Definition
    it: Instance
    done: bool
    handles: dict[str, bool] = field(default_factory=dict)
    """By path, the handles that its properties may hold, and whether they surely do."""


class Need(NamedTuple):
    """A resource that fails unless Stackyard can sign in to nodes."""

    resource: Definition
    why: str
    servers: list[tuple[Planned[Server], bool]]
    """Each with whether it is surely one of them."""
    for_signals: bool = True
    """Then a signal URL would do in place of SSH."""
    at_once: bool = False
    """Before the server is complete, so an address that waits for the server comes too late."""


class Survey:
    """The planner shows it each resource in order, and then asks for its findings."""

    def __init__(self, reach: CloudSettings) -> None:
        self._reach = reach
        self._seen: dict[str, Seen] = {}
        self._things: list[Planned[Any]] = []
        self._handed_out: dict[str, dict[str, bool]] = {}

    def add_part(self, definition: Definition, spec: Spec, made: Made) -> None:
        near = frozenset({definition.path, *_needs(definition)})
        is_public = bool(made.facts.get("public_address"))
        self._things.append(Planned(spec, made.id, definition.path, near, is_public))

    def add(self, definition: Definition, it: Instance, done: bool) -> None:
        path = definition.path
        seen = self._seen[path] = Seen(definition, it, done)
        # Which member of a nested stack gets a parameter, or gives an output, is not known.
        if parent := self._seen.get(parent_of(path)):
            seen.handles = dict.fromkeys(parent.handles, False)
        for need in _needs(definition):
            for handle, surely in self._handed_out.get(need, {}).items():
                seen.handles[handle] = surely or seen.handles.get(handle, False)
        if isinstance(it.type, Handle):
            self._handed_out[path] = {path: True}
            while path := parent_of(path):
                self._handed_out.setdefault(path, {})[definition.path] = False
        elif not (it.type.kind or definition.composite or isinstance(it.type, WaitCondition)):
            self._handed_out[path] = seen.handles  # A config or a value passes them on.
        elif definition.composite:
            self._handed_out[path] = dict.fromkeys(seen.handles, False)

    def report(self, plan: Plan) -> None:
        layout = Layout(self._things, self._reach, LATER)
        is_whole = not plan.unexpanded and not any(
            seen.it.type.kind in (Server, Association, GroupRule) and MAIN not in seen.it.made
            for seen in self._seen.values()
        )
        for need in self._needs_of_ssh():
            ways = self._layout_before(need.resource.path) if need.at_once else layout
            for definition, message, stops in self._judge(need, ways, is_whole):
                if stops and not (definition.uncertain or need.resource.uncertain):
                    finding = Diagnostic(Severity.UNSUPPORTED, definition.position, message)
                    plan.diagnostics.append(finding)
                else:
                    plan.notes.append((definition.path, message))

    def _layout_before(self, server: str) -> Layout:
        def is_later(thing: Planned[Any]) -> bool:
            return isinstance(thing.spec, Association) and server in thing.near - {thing.label}

        return Layout(filterfalse(is_later, self._things), self._reach, LATER)

    def _needs_of_ssh(self) -> Iterator[Need]:
        """The one place that says what needs SSH."""
        for seen in self._seen.values():
            if seen.it.type.needs_ssh and (not seen.done or seen.it.type.outdated(seen.it)):
                why = f'"{seen.definition.path}" runs over SSH'
                yield Need(seen.definition, why, self._hosts(seen.it), for_signals=False)
            if isinstance(seen.it.type, Machine):
                yield from self._for_tools(seen, seen.it.type)
            if seen.done or not isinstance(seen.it.type, WaitCondition):
                continue
            handles = [path for path in seen.handles if is_kept_on_nodes(self._seen[path].it)]
            if handles and seen.it.marked.get(seen.it.type.words[1]) != 0:
                why = f'With no signal URL, "{seen.definition.path}" needs SSH to collect signals'
                yield Need(seen.definition, why, list(self._holders(handles)))

    def _for_tools(self, seen: Seen, machine: Machine) -> Iterator[Need]:
        it, path = seen.it, seen.definition.path
        if MAIN not in it.made or not machine.uses_tools(it):
            return
        own = [(x, True) for x in self._things if x.label == path and isinstance(x.spec, Server)]
        if it.main.id == LATER or not seen.done:
            if is_handed_tools(it):
                when = " before it is complete" if it.creation_policy else ""
                why = f'With no signal URL, "{path}" needs SSH for the cfn tools{when}'
                yield Need(seen.definition, why, own, at_once=bool(it.creation_policy))
        elif (is_handed_tools(it) or machine.has_hooks(it)) and machine.outdated(it):
            yield Need(seen.definition, f'"{path}" gets new metadata over SSH', own, False)

    def _hosts(self, deployment: Instance) -> list[tuple[Planned[Server], bool]]:
        """A new server has no id yet, so it is one of those that the deployment waits for."""
        wanted = revealed(deployment.marked["server"])
        servers = [each for each in self._things if isinstance(each.spec, Server)]
        if wanted is not UNKNOWN:
            return [(each, True) for each in servers if each.id == wanted]
        needed = {id(each) for each in deployment.needed()}
        new = [s for s in servers if s.id == LATER and id(self._seen[s.label].it) in needed]
        return [(each, len(new) == 1) for each in new]

    def _holders(self, handles: list[str]) -> Iterator[tuple[Planned[Server], bool]]:
        drawn = (self._seen[path].it.drawn for path in handles)
        tokens = [revealed(each["token"]) for each in drawn if each]
        for server in (each for each in self._things if isinstance(each.spec, Server)):
            held = self._seen[server.label].handles
            if any(user_data.holds(server.spec.user_data, token) for token in tokens):
                yield server, len(handles) == 1
            elif held.keys() & handles and (
                has_later(server.spec.user_data) or server.spec.preparation
            ):
                yield server, all(held.get(path) for path in handles)

    def _judge(
        self, need: Need, layout: Layout, is_whole: bool
    ) -> Iterator[tuple[Definition, str, bool]]:
        """Each message with its resource, and whether it stops the plan."""
        if not self._reach.management_user:
            other = ", or give a signal URL there" if need.for_signals else ""
            fix = f"Turn it on in the provider's settings{other}."
            yield need.resource, f"{need.why}, but the management user is off. {fix}", True
            return
        if not need.servers and is_whole and need.for_signals:
            fix = "Give the provider a signal URL, which takes signals from anywhere."
            yield need.resource, f"{need.why}, but no user data holds its handle. {fix}", True
        ways = [(layout.route(server), layout.firewall(server)) for server, _ in need.servers]
        all_shut = all(Open.NO in way for way in ways)
        for (server, surely), way in zip(need.servers, ways, strict=True):
            definition = self._seen[server.label].definition
            if Open.NO in way:
                message = f"{need.why}. {' '.join(self._remedies(server, layout, *way))}"
                yield definition, message, is_whole and (surely or all_shut)
            elif Open.PERHAPS in way:
                yield definition, f"{need.why}. {self._doubt(*way)}", False

    def _remedies(
        self, server: Planned[Server], layout: Layout, route: Open, firewall: Open
    ) -> Iterator[str]:
        if route is Open.NO:
            yield f'"{server.label}" has no public address, and the provider has no jump host.'
        if firewall is Open.NO:
            group = next(iter(layout.groups(server)), None)
            is_aws = self._seen[(group or server).label].definition.type.startswith("AWS::")
            where = f'"{group.label}"' if group else "a group of its own"
            yield f'No security group of "{server.label}" admits port {SSH_PORT} from {self._who}.'
            yield f"For a way in, add this to the {'SecurityGroupIngress' if is_aws else 'rules'}"
            yield f"of {where}: {self._rule(is_aws)}"
            if not self._reach.source:
                yield f"(ADDRESS is that of {self._who}. Give it as the provider's SSH source.)"

    def _rule(self, is_aws: bool) -> str:
        source, port = self._reach.source, SSH_PORT
        is_v6, cidr = source and source.version == 6, f'"{source or "ADDRESS/32"}"'
        if is_aws:
            name = "CidrIpv6" if is_v6 else "CidrIp"
            return f"{{IpProtocol: tcp, FromPort: {port}, ToPort: {port}, {name}: {cidr}}}"
        ports = f"port_range_min: {port}, port_range_max: {port}"
        family = "ethertype: IPv6, " if is_v6 else ""
        return f"{{{family}protocol: tcp, {ports}, remote_ip_prefix: {cidr}}}"

    def _doubt(self, route: Open, firewall: Open) -> str:
        doubts = {
            "it gets a public address": route,
            f"its groups admit port {SSH_PORT} from {self._who}": firewall,
        }
        unclear = " and ".join(words for words, each in doubts.items() if each is Open.PERHAPS)
        return f"The plan cannot tell whether {unclear}."

    @property
    def _who(self) -> str:
        who = "the jump host" if self._reach.jump_host else "the worker"
        return f"{who} ({self._reach.source})" if self._reach.source else who


def _needs(definition: Definition) -> list[str]:
    return [definition.scope.resources[name].path for name in definition.needs]
