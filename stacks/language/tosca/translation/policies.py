"""Placement as server groups, scaling as scaling groups, and monitoring as Heat's alarms."""

from typing import Any, Final

from stacks.language.composites import SCALING_GROUP
from stacks.language.tosca.topology.model import COMPUTE, PORT, VOLUME, Node, Policy
from stacks.language.tosca.translation.functions import Functions, View
from stacks.language.tosca.translation.nesting import move_into_group
from stacks.language.tosca.translation.sheet import Call, bare, present, resource_id
from stacks.language.tosca.written import Written

_POLICIES: Final = "tosca.policies."
_LEASE_EVENTS: Final = {
    "start": "start_lease",
    "before_end": "before_end_lease",
    "end": "end_lease",
}


def add_policies(functions: Functions) -> None:
    """Scaling comes last, since it moves servers that the others must find."""
    scaling = []
    for policy in functions.draft.topology.policies:
        kind = policy.entity.type
        if kind.is_a(f"{_POLICIES}Placement"):
            _place(functions, policy)
        elif kind.is_a(f"{_POLICIES}Scaling") and not kind.is_a(f"{_POLICIES}Scaling.Cluster"):
            scaling.append(policy)
        elif kind.is_a(f"{_POLICIES}Monitoring", f"{_POLICIES}Reservation"):
            _add_alarms(functions, policy)
        elif kind.complete:
            message = f"The policy type {kind.name} is not supported."
            functions.draft.shapes.unsupported(policy.entity.place, message)
    scaled: set[Node] = set()
    for policy in scaling:
        _scale(functions, policy, scaled)


def _computes(policy: Policy) -> list[Node]:
    return list(dict.fromkeys(host for node in policy.targets for host in node.hosts))


def _place(functions: Functions, policy: Policy) -> None:
    draft, entity = functions.draft, policy.entity
    is_apart = any(
        word in entity.type.name.lower() for word in ("antilocat", "anticolocat", "anti-")
    )
    is_apart |= entity.type.is_a(f"{_POLICIES}Placement.Antilocate")
    rule = functions.known(None, entity, "policy")
    rule = rule if type(rule) is str else "anti-affinity" if is_apart else "affinity"
    soft = "soft-" if functions.known(None, entity, "strict") is False else ""
    for name in entity.given.keys() - {"policy", "strict", "targets"}:
        draft.shapes.warn(entity.given[name].key, f'"{name}" has no effect on the placement.')
    if not any(node.hosts or node.unresolved for node in policy.targets):
        draft.shapes.warn(entity.place, "No target of this policy is on a Compute.")
    group = draft.fresh(entity.name)
    draft.add(group, "OS::Nova::ServerGroup", entity, {"name": group, "policies": [soft + rule]})
    for server in (name for node in _computes(policy) for name in draft.copies.get(node, ())):
        properties = draft.sheet.resources[server].properties
        hints, own = bare(properties.get("scheduler_hints")), {"group": resource_id(group)}
        if type(hints) is dict and "group" in hints:
            draft.shapes.unsupported(entity.place, f'"{server}" can be in only one server group.')
        if type(hints) is dict or hints is None:
            properties["scheduler_hints"] = (hints or {}) | own
        else:
            properties["scheduler_hints"] = Call(map_merge=[properties["scheduler_hints"], own])


def _scale(functions: Functions, policy: Policy, scaled: set[Node]) -> None:
    draft, entity, computes = functions.draft, policy.entity, _computes(policy)
    if not computes or scaled.intersection(computes) or draft.scalable.intersection(computes):
        message = "A scaling policy needs Computes as targets, which nothing else scales."
        draft.shapes.unsupported(entity.place, message)
        return
    scaled.update(computes)
    if policy.fields.get("triggers"):
        message = "Triggers are not watched. Scale from the stack's page, or by the policy's URL."
        draft.shapes.warn(policy.fields["triggers"].key, message)

    def setting(name: str, default: Any = None) -> Any:
        written = entity.properties.get(name)
        value = written and functions.translate(written, View(None))
        return Written(value, written.place) if written and value is not None else default

    low, cooldown = setting("min_instances", 1), setting("cooldown")
    bounds = present(
        min_size=low,
        max_size=setting("max_instances", setting("default_instances", low)),
        desired_capacity=setting("default_instances"),
        cooldown=cooldown,
    )
    group = draft.add(draft.fresh(f"{entity.name}_group"), SCALING_GROUP, entity, bounds)
    move_into_group(draft, group, _members(functions, set(computes)))
    step = functions.number(None, entity, "increment")
    step = abs(step) if type(step) is int else 1
    for word, change in (("out", step), ("in", -step)):
        properties = present(
            auto_scaling_group_id=resource_id(group.name),
            adjustment_type="change_in_capacity",
            scaling_adjustment=change,
            cooldown=cooldown,
        )
        draft.add(
            draft.fresh(f"{entity.name}_scale_{word}"),
            "OS::Heat::ScalingPolicy",
            entity,
            properties,
        )


def _members(functions: Functions, computes: set[Node]) -> set[Node]:
    """The Computes with their software, their ports, and the volumes that only they use."""
    members = set()
    for node in functions.draft.topology.nodes.values():
        owners = node.targets(COMPUTE) if node.type.is_a(PORT) else node.hosts
        if node.type.is_a(VOLUME):
            owners = [link.source for link in node.incoming if link.source.type.is_a(COMPUTE)]
        if owners and computes.issuperset(owners):
            members.add(node)
        elif computes.intersection(owners):
            message = f'"{node.name}" belongs both to a Compute that scales and to another.'
            functions.draft.shapes.unsupported(node.place, message)
    return members


def _add_alarms(functions: Functions, policy: Policy) -> None:
    """Stackyard cannot deploy these and says so, but the translation is whole for Heat."""
    draft, alarms = functions.draft, {}
    for name, trigger in draft.shapes.pairs(policy.fields.get("triggers")):
        condition = trigger.at("condition")
        copied = ("aggregation_method", "granularity", "threshold", "comparison_operator")
        alarms[name] = (
            "GnocchiAggregationByResourcesAlarm",
            present(
                description=condition.at("constraint"),
                metric=trigger.at("metric"),
                resource_type=condition.at("resource_type").value or "instance",
                evaluation_periods=condition.at("evaluations"),
                **{key: condition.at(key) for key in copied},
            ),
        )
    for word, event in _LEASE_EVENTS.items():
        if (lease := policy.fields.get("reservation")) and lease.at(f"{word}_actions").value:
            alarms[f"{word}_actions"] = "EventAlarm", {"event_type": f"lease.event.{event}"}
    for name, (kind, properties) in alarms.items():
        draft.add(draft.fresh(name), f"OS::Aodh::{kind}", policy.entity, properties)
    if not alarms:
        draft.shapes.unsupported(policy.entity.place, "Monitoring is not supported.")
