"""Works out what a deploy would do. It reads no database and calls nobody."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from nodes.drivers.contract import Facts
from nodes.models import Asset
from project.documents.diagnostics import Diagnostic, Refusal, Severity
from project.jobs.masking import Masker
from stacks.engine import secrecy
from stacks.engine.claims import Claim, check_claims
from stacks.engine.diff import Difference, declared_by
from stacks.engine.exports import exports_of
from stacks.engine.leftovers import Fate, Occasion, destroys_data, fates
from stacks.engine.live import Live
from stacks.engine.matching import Matcher, Part, has_later
from stacks.engine.objections import as_diagnostic, notes, objections
from stacks.engine.order import in_order
from stacks.engine.plan import Action, Change, Plan, Substitution
from stacks.engine.reach import Survey
from stacks.engine.records import Declared, Version, within
from stacks.language.scope import Definition, Scope
from stacks.language.values import LATER, UNKNOWN, Value
from stacks.resources.base import MAIN, Instance, Invalid, Made, NotYet

FATE_NOTES = {
    Fate.RETAIN: "The {kind} {id} stays, and no longer belongs to the stack.",
    Fate.SNAPSHOT: "A snapshot of the {kind} {id} is taken before it goes.",
}
WHY_AGAIN = {
    Asset.State.MISSING: "it is gone from the provider",
    Asset.State.FAILED: "it failed",
    Asset.State.DELETING: "its removal had begun",
}


@dataclass
class Findings:
    """What a resource's parts add to its line of the plan."""

    known: bool
    """Its attributes can be told."""
    differences: list[Difference] = field(default_factory=list)
    reason: str = ""
    remade: bool = False


class Planner:
    def __init__(self, matcher: Matcher, mask: Masker, *, live: bool = False) -> None:
        self._live = Live(matcher.records) if live else None
        self._matcher = matcher
        self._records = matcher.records
        self._plan = Plan(mask)
        self._staying = self._plan.declared
        self._kept: set[str] = set()
        self._claims: list[Claim] = []
        self._survey = Survey(matcher.target.reach) if matcher.target.reach else None

    def plan(self, scope: Scope | None, occasion: Occasion) -> Plan:
        """The way to the scope's template, or with None, to an empty stack."""
        plan = self._plan
        if scope:
            self._level(scope.resources, uncertain=False)
            try:
                plan.outputs, plan.exports = outputs_of(scope), exports_of(scope)
            except Refusal as refusal:
                plan.diagnostics += refusal.diagnostics
            plan.diagnostics += scope.diagnostics
            plan.imports, plan.parameters = scope.imports, scope.parameters
        if plan.blocked:
            return plan  # Some resources were not matched, and would wrongly show as leaving.
        plan.fates = fates(self._records, self._kept, self._staying, occasion)
        self._add_dropped(occasion.leave)
        self._add_fates()
        check_claims(self._claims, self._records, plan)
        if self._survey:
            self._survey.report(plan)
        return plan

    def _level(self, definitions: Mapping[str, Definition], uncertain: bool) -> None:
        for definition in in_order(definitions):
            try:
                self._resource(definition, uncertain or definition.uncertain)
            except Refusal as refusal:
                self._plan.diagnostics += refusal.diagnostics
            except Invalid as invalid:
                self._plan.diagnostics.append(as_diagnostic(invalid, definition))

    def _resource(self, definition: Definition, uncertain: bool) -> None:
        path, plan = definition.path, self._plan
        resolved = definition.resolve()
        self._staying[path] = declared = declared_by(resolved)
        secrecy.learn_derived(plan.mask, resolved.properties)
        plan.notes += [(path, note) for note in resolved.notes]
        if resolved.creation_policy and self._matcher.target.simulated:
            plan.notes.append((path, "The simulator stands in for its CreationPolicy's signals."))
        elif resolved.creation_policy:
            message = "CreationPolicy needs cfn-signal, which nodes lack. Use a wait condition."
            plan.diagnostics.append(Diagnostic(Severity.UNSUPPORTED, definition.position, message))
        if not path.isprintable():
            raise Invalid("", "A resource's name cannot hold control characters.")
        type_name, kind = self._matcher.type_of(definition)
        version, differences = self._matcher.choose(path, type_name, kind, declared)
        if uncertain and version:
            version = None
            differences.append(Difference("condition", True, UNKNOWN, replaces=True))
        it = self._matcher.instance(kind, declared, version)
        found = Findings(bool(version and version["done"]), differences)
        if self._survey:
            self._survey.add(definition, it, done=found.known)
        if "external_id" not in declared:
            self._examine(definition, it, found)
        self._add_change(definition, declared, version, found)
        if not definition.composite:
            self._settle(definition, it, found.known, "external_id" in declared)
        elif members := definition.expand(resolved, it.id if version else UNKNOWN):
            self._level(members.resources, uncertain)
            members.finish()
        else:
            plan.unexpanded.append(path)
            plan.notes.append((path, "Its members are known only during the deploy."))

    def _examine(self, definition: Definition, it: Instance, found: Findings) -> None:
        try:
            it.type.check(it)
            for part in self._matcher.parts(it) if it.type.kind else ():
                self._part(definition, it, part, found)
        except NotYet:
            found.known = False
            self._kept.update(
                str(asset.id) for asset in self._records.assets_of(it.id) if not asset.spec.is_link
            )

    def _part(self, definition: Definition, it: Instance, part: Part, found: Findings) -> None:
        path, plan, target, asset = definition.path, self._plan, self._matcher.target, part.asset
        plan.diagnostics += [
            as_diagnostic(x, definition) for x in objections(part, it.type, target)
        ]
        plan.notes += [(path, note) for note in notes(part, it.type, target)]
        plan.notes += [(path, f"{reason} It stays so.") for reason in part.forgone]
        plan.substitutions += [
            Substitution(path, named.what, named.asked, named.used)
            for named in part.resolution.names
            if named.used != named.asked
        ]
        claims = (claim for claim in part.spec.claims() if not has_later(claim))
        self._claims += [Claim(claim, definition, asset) for claim in claims]
        spec = part.spec.model_dump(mode="json")
        if asset:
            self._kept.add(str(asset.id))
        if asset and asset.was_ready:
            facts = self._live.facts_of(asset) if self._live else cast(Facts, asset.facts)
            it.made[part.name] = Made(asset.outside_id, spec, facts)
        else:
            it.made[part.name] = Made(LATER, spec, Facts())
            found.known = False
        if self._survey:
            self._survey.add_part(definition, part.spec, it.made[part.name])
        if part.needs_work:
            _explain(it, part, found)

    def _add_change(
        self, definition: Definition, declared: Declared, version: Version | None, found: Findings
    ) -> None:
        versions = self._records.versions(definition.path)
        differences = found.differences
        causes = [each for each in differences if each.replaces]
        if not any(each["done"] for each in versions):
            action, reason = Action.CREATE, "it is not made yet" if versions else "it is new"
            differences = [
                Difference(name, None, new) for name, new in declared["properties"].items()
            ]
        elif version is None and (certain := [each for each in causes if each.certain]):
            action, reason = Action.REPLACE, f"{_names(certain)} cannot change in place"
        elif version is None:
            action, reason = Action.MAY_REPLACE, f"{_names(causes)} will be known only later"
        elif found.remade or not version["done"]:
            action, reason = Action.REPLACE, found.reason or "its replacement is not finished"
        elif version is not versions[-1]:
            action, reason = Action.UPDATE, "the earlier one, which is still there, is used again"
            differences = [each._replace(replaces=False) for each in differences]
        elif differences or found.reason:
            action, reason = Action.UPDATE, found.reason or f"{_names(differences)} changed"
        else:
            return
        path = definition.path
        self._plan.changes[path] = Change(path, definition.type, action, reason, differences)

    def _settle(self, definition: Definition, it: Instance, known: bool, external: bool) -> None:
        reference: Value = UNKNOWN
        if known or (it.type.predictable and not external):
            reference, attributes = self._matcher.answer(it, self._plan.mask)
            reference = UNKNOWN if reference == LATER else reference
            definition.settle(reference, _unknown_again(attributes) if it.type.kind else attributes)
        elif MAIN in it.made and it.main.id != LATER:
            reference = self._matcher.answer(it, self._plan.mask)[0]
            definition.settle(reference, UNKNOWN)
        self._matcher.publish(reference, it)

    def _add_dropped(self, leave: Collection[str]) -> None:
        plan = self._plan
        retained = {
            self._records.assets[key].label
            for key, fate in plan.fates.items()
            if fate is Fate.RETAIN
        }
        for path, resource in self._records.resources.items():
            if path in self._staying or not resource.versions:
                continue
            if any(within(path, top) for top in plan.unexpanded):
                action, reason = Action.MAY_REPLACE, "the members are known only later"
            elif path in retained:
                asked = any(within(path, top) for top in leave)
                action, reason = Action.RETAIN, "it was named" if asked else "its policy says so"
            else:
                action = Action.DELETE
                reason = "it is no longer wanted" if self._staying else "the stack is emptied"
            plan.changes[path] = Change(path, resource.type, action, reason, [])

    def _add_fates(self) -> None:
        plan = self._plan
        for key, fate in plan.fates.items():
            asset = self._records.assets[key]
            path, kind = asset.label, asset.kind.replace("_", " ")
            if path not in plan.changes:
                resource = self._records.resources.get(path)
                reason = f"a {kind} that it no longer needs is still there"
                plan.changes[path] = Change(
                    path, resource.type if resource else kind, Action.UPDATE, reason, []
                )
            change = plan.changes[path]
            if destroys_data(asset, fate):
                change.data_loss = True
                change.notes += (f"What goes is the {kind} {asset.outside_id}.",)
                plan.losses[key] = path
            elif fate in FATE_NOTES:
                change.notes += (FATE_NOTES[fate].format(kind=kind, id=asset.outside_id),)
            elif asset.kind == "server" and asset.state == Asset.State.READY:
                change.notes += ("What is on the server's own disk goes with it.",)


def outputs_of(scope: Scope) -> dict[str, dict[str, Any]]:
    return {
        name: {"value": o.value, "description": o.description, "export": o.export, "error": o.error}
        for name, o in scope.outputs().items()
    }


def _explain(it: Instance, part: Part, found: Findings) -> None:
    """Accounts for work that no changed property accounts for."""
    asset = part.asset or part.former
    if asset is None:
        found.remade |= part.name == MAIN
        found.reason = found.reason or ("" if found.differences else "a part of it is not made yet")
    elif asset.state in WHY_AGAIN:
        found.remade |= part.name == MAIN
        found.reason = WHY_AGAIN[Asset.State(asset.state)]
    elif asset.state != Asset.State.READY:
        found.reason = "an earlier change was not finished"
    elif drifted := [name for name in part.changes if name in asset.unsure]:
        found.reason = "it was changed at the provider"
        named = {each.name for each in found.differences}
        for name in drifted:
            if (source := it.type.sources.get(name, name)) not in named:
                found.differences.append(Difference(source, *part.changes[name]))
    elif not found.differences:
        found.reason = f"what {', '.join(part.changes)} refers to has changed"


def _names(differences: Iterable[Difference]) -> str:
    return ", ".join(each.name for each in differences)


def _unknown_again(attributes: Mapping[str, Value]) -> dict[str, Value]:
    return {name: UNKNOWN if has_later(value) else value for name, value in attributes.items()}
