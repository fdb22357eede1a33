"""Works out what a deploy would do. It reads no database and calls nobody."""

from collections.abc import Mapping
from typing import Any, cast

from nodes.drivers.contract import Facts
from project.documents.diagnostics import Refusal, Severity
from project.jobs.masking import Masker
from stacks.engine import lines, secrecy, sizes, tooling
from stacks.engine.claims import Claim, check_claims
from stacks.engine.diff import Difference, declared_by
from stacks.engine.leftovers import Occasion, fates
from stacks.engine.lines import Findings
from stacks.engine.live import Live
from stacks.engine.matching import Matcher, Part, has_later
from stacks.engine.objections import as_diagnostic, notes, objections
from stacks.engine.order import in_order
from stacks.engine.pacing import pace_of
from stacks.engine.plan import Plan, Substitution
from stacks.engine.reach import Survey
from stacks.language.scope import Definition, Scope
from stacks.language.values import LATER, UNKNOWN, Unknown, Value
from stacks.resources.base import MAIN, Instance, Invalid, Made, NotYet


class Planner:
    def __init__(self, matcher: Matcher, mask: Masker, *, live: bool = False) -> None:
        self._live = Live(matcher.records) if live else None
        self._matcher = matcher
        self._records = matcher.records
        self._plan = Plan(mask)
        self._kept: set[str] = set()
        self._claims: list[Claim] = []
        self._survey = Survey(matcher.target.reach) if matcher.target.reach else None

    def plan(self, scope: Scope | None, occasion: Occasion) -> Plan:
        """The way to the scope's template, or with None, to an empty stack."""
        plan = self._plan
        if scope:
            self._level(scope.resources, uncertain=False)
            try:
                plan.outputs, plan.exports = outputs_and_exports(scope)
            except Refusal as refusal:
                plan.diagnostics += refusal.diagnostics
            plan.diagnostics += scope.diagnostics
            plan.imports, plan.parameters = scope.imports, scope.parameters
        if plan.blocked:
            return plan  # Some resources were not matched, and would wrongly show as leaving.
        plan.fates = fates(self._records, self._kept, plan.declared, occasion)
        lines.add_dropped(plan, self._records, occasion.leave)
        lines.add_fates(plan, self._records)
        check_claims(self._claims, self._records, plan)
        if self._survey:
            self._survey.report(plan)
        return plan

    def _level(self, definitions: Mapping[str, Definition], uncertain: bool) -> None:
        self._plan.levels.append(level := tooling.with_metadata_first(definitions))
        for definition in in_order(level):
            try:
                self._resource(definition, uncertain or definition.uncertain)
            except Refusal as refusal:
                self._plan.diagnostics += refusal.diagnostics
            except Invalid as invalid:
                self._plan.diagnostics.append(as_diagnostic(invalid, definition))

    def _resource(self, definition: Definition, uncertain: bool) -> None:
        path, plan = definition.path, self._plan
        resolved = definition.resolve()
        plan.declared[path] = declared = declared_by(resolved)
        secrecy.learn_derived(plan.mask, [resolved.properties, resolved.metadata])
        plan.notes += [(path, note) for note in resolved.notes]
        if resolved.creation_policy and self._matcher.target.simulated:
            plan.notes.append((path, "The simulator stands in for its CreationPolicy's signals."))
        if not path.isprintable():
            raise Invalid("", "A resource's name cannot hold control characters.")
        type_name, kind = self._matcher.type_of(definition)
        version, differences = self._matcher.choose(path, type_name, kind, declared)
        if uncertain and version:
            version = None
            differences.append(Difference("condition", True, UNKNOWN, replaces=True))
        it = self._matcher.instance(kind, declared, version)
        self._matcher.place(definition, it)
        found = Findings(bool(version and version["done"]), differences)
        if self._survey:
            self._survey.add(definition, it, done=found.known)
        if "external_id" not in declared:
            self._examine(definition, it, found)
            self._check_tools(definition, it)
        if definition.composite:
            resolved.size = sizes.size_of(definition, it, self._matcher.sizes)
            for verb in ("CREATE", "UPDATE"):
                pace_of(resolved.update_policy, verb)
        lines.add_change(plan, self._records, definition, version, found)
        if not definition.composite:
            self._settle(definition, it, found.known, "external_id" in declared)
        elif members := definition.expand(resolved, it.id if version else UNKNOWN):
            self._level(members.resources, uncertain)
            members.finish()
            self._matcher.publish(it.id, it)
        else:
            plan.unexpanded.append(path)
            plan.notes.append((path, "Its members are known only during the deploy."))

    def _examine(self, definition: Definition, it: Instance, found: Findings) -> None:
        try:
            if found.known and not found.differences:
                found.reason = it.type.outdated(it)
            it.type.check(it)
            for part in self._matcher.parts(it) if it.type.kind else ():
                self._part(definition, it, part, found)
        except NotYet:
            found.known = False
            self._kept.update(
                str(asset.id) for asset in self._records.assets_of(it.id) if not asset.spec.is_link
            )

    def _check_tools(self, definition: Definition, it: Instance) -> None:
        plan, target = self._plan, self._matcher.target
        for finding in tooling.findings(definition, it, target):
            if target.simulated and finding.severity is Severity.UNSUPPORTED:
                plan.notes.append((definition.path, f"On real nodes: {finding.message}"))
            elif finding not in plan.diagnostics:  # Several servers may read one resource's.
                plan.diagnostics.append(finding)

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
            lines.explain(it, part, found)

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


def outputs_and_exports(scope: Scope) -> tuple[dict[str, dict[str, Any]], dict[str, Value]]:
    outputs = scope.outputs()
    stored = {
        name: {"value": o.value, "description": o.description, "export": o.export, "error": o.error}
        for name, o in outputs.items()
    }
    every = (*outputs.values(), *scope.nested_exports)
    return stored, {each.export: each.value for each in every if each.export}


def _unknown_again(attributes: Mapping[str, Value] | Unknown) -> Mapping[str, Value] | Unknown:
    if attributes is UNKNOWN:
        return UNKNOWN
    return {name: UNKNOWN if has_later(value) else value for name, value in attributes.items()}
