"""A plan, as people and programs read it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from nodes.drivers.kinds import Offering
from project.credentials import without_credentials
from project.documents.diagnostics import Diagnostic
from project.jobs.masking import MASK, Masker
from stacks.engine.diff import Difference
from stacks.engine.leftovers import Fate
from stacks.engine.records import Declared
from stacks.engine.secrecy import shown
from stacks.language.scope import Definition
from stacks.language.values import Value, is_secret


class Action(StrEnum):
    CREATE = "create"
    UPDATE = "update"
    REPLACE = "replace"
    MAY_REPLACE = "may_replace"
    DELETE = "delete"
    RETAIN = "retain"


@dataclass(slots=True)
class Change:
    resource: str
    type: str
    action: Action
    reason: str
    differences: list[Difference]
    data_loss: bool = False
    notes: tuple[str, ...] = ()


class Substitution(NamedTuple):
    resource: str
    what: Offering
    asked: str
    used: str | None


@dataclass
class Plan:
    mask: Masker
    changes: dict[str, Change] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    substitutions: list[Substitution] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    fates: dict[str, Fate] = field(default_factory=dict)
    """For each asset that will or may go, by id."""
    losses: dict[str, str] = field(default_factory=dict)
    """The path of each asset whose data will or may be destroyed, by id."""
    unexpanded: list[str] = field(default_factory=list)
    """Groups and nested stacks whose members only the deploy will tell."""
    levels: list[Mapping[str, Definition]] = field(default_factory=list)
    """The resources of the template, and of each group and nested stack, for its graph."""
    declared: dict[str, Declared] = field(default_factory=dict)
    parameters: dict[str, Value] = field(default_factory=dict)
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    exports: dict[str, Value] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)

    @property
    def blocked(self) -> bool:
        return any(diagnostic.blocks for diagnostic in self.diagnostics)

    @property
    def dropped(self) -> set[str]:
        gone = (Action.DELETE, Action.RETAIN)
        return {path for path, change in self.changes.items() if change.action in gone}

    def as_json(self) -> dict[str, Any]:
        """Holds no secret."""
        mask = self.mask
        names = [each._replace(asked=mask(each.asked)) for each in self.substitutions]
        return {
            "changes": [self._change(change) for change in self.changes.values()],
            "substitutions": [each._asdict() for each in names if each.used],
            "unknown_names": [each._asdict() for each in names if not each.used],
            "notes": [{"resource": path, "note": mask(note)} for path, note in self.notes],
            "data_loss": sorted(set(self.losses.values())),
            "diagnostics": [each.as_json() for each in self.findings],
        }

    @property
    def findings(self) -> list[Diagnostic]:
        """The diagnostics, each once, in the order of their files, and masked."""
        found = sorted(set(self.diagnostics), key=lambda each: (each.position, each.message))
        return list(map(self._masked, found))

    def digest(self) -> str:
        """Equal for two plans that a person could not tell apart."""
        whole = self.as_json()
        whole["changes"].sort(key=lambda change: change["resource"])
        return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()

    def _masked(self, finding: Diagnostic) -> Diagnostic:
        position = finding.position._replace(file=without_credentials(finding.position.file))
        return replace(finding, position=position, message=self.mask(finding.message))

    def _change(self, change: Change) -> dict[str, Any]:
        return {
            "resource": change.resource,
            "type": without_credentials(change.type),
            "action": str(change.action),
            "reason": self.mask(change.reason),
            "properties": [self._difference(each) for each in change.differences],
            "data_loss": change.data_loss,
            "notes": [self.mask(note) for note in change.notes],
        }

    def _difference(self, difference: Difference) -> dict[str, Any]:
        old, new = shown(difference.old, self.mask), shown(difference.new, self.mask)
        if old is not None and is_secret(difference.new) and not is_secret(difference.old):
            old = MASK  # It was stored before its parameter became hidden.
        return {"name": difference.name, "old": old, "new": new, "replaces": difference.replaces}
