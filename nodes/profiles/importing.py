"""Takes in a file of salt-cloud profiles, all or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from django.db import transaction

from nodes.groups import marks, texts
from nodes.groups.actions import changing, check_name
from nodes.groups.marks import Path, Tree
from nodes.profiles import actions, options, resolving
from nodes.profiles.models import Profile
from nodes.profiles.spellings import NEEDS_A_TEMPLATE, takes_text
from project.documents.diagnostics import Diagnostic, Refusal, Severity
from project.documents.document import Document
from project.errors import Conflict, Refused
from project.networks.access import Access

MOST_PROFILES = 5000
MOST_FAULTS = 100


@dataclass
class Outcome:
    changes: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


class Import:
    """Call `run` inside `changing`. It stores nothing if any remark is more than a warning."""

    def __init__(self, access: Access, entries: Tree) -> None:
        self.changes: list[str] = []
        self.remarks: list[tuple[Severity, Path, str]] = []
        self._network, self._entries = access.network, entries
        self._profiles = resolving.profiles_of(access.network)
        self._changed: list[Profile] = []
        self._faults = 0

    def run(self) -> None:
        if len(self._entries) > MOST_PROFILES:
            raise Refused(f"That is more than the limit of {MOST_PROFILES:,} profiles in a file.")
        for name, entry in self._entries.items():
            if self._faults < MOST_FAULTS:
                self._take(name, {} if entry is None else entry)
        if not self._faults:
            self._check_parents()
        if not self._faults:
            self._check_providers()
            Profile.objects.filter(id__in=[each.id for each in self._changed if each.id]).delete()
            Profile.objects.bulk_create(self._changed)

    def _remark(self, severity: Severity, path: Path, message: str) -> None:
        self._faults += severity is not Severity.WARNING
        self.remarks.append((severity, path, f"{str(path[0])[:100]}: {message}"))

    def _take(self, name: str, entry: Any) -> None:
        try:
            check_name(name, "profile")
            if not marks.is_map(entry):
                why = "Stackyard reads no other file. Import each by itself." * (name == "include")
                raise Refused(why or "A profile is a map, with lines such as `image: debian`.")
            given = dict(entry)
            if not isinstance(extends := given.pop("extends", None) or "", str | int):
                raise Refused("extends must be the name of one profile.")
            kept = self._set_aside(name, given)
            reading = options.read(given)
            for severity, option, message in reading.remarks[:MOST_FAULTS]:
                self._remark(severity, (name, option), message)
            profile = self._profiles.get(name) or Profile(network_id=self._network.pk, name=name)
            self._profiles[name] = profile
            tree = reading.options | kept
            if changes := actions.revise(profile, str(extends), tree, imported=True):
                self._changed.append(profile)
                self.changes += (f"profile {name}: {each}" for each in changes)
        except Refused as why:
            self._remark(Severity.ERROR, (name,), str(why))

    def _set_aside(self, name: str, given: Tree) -> Tree:
        """Takes out what stops this profile's launches, and need not stop the whole file."""
        kept = options.needing_a_template(given)
        for option in kept:
            del given[option]
            message = f"It cannot be launched while it has {option}. {NEEDS_A_TEMPLATE[option]}"
            self._remark(Severity.WARNING, (name, option), message)
        return kept

    def _check_parents(self) -> None:
        sound: set[str] = set()
        try:
            for name in self._entries:
                resolving.named(self._profiles, self._profiles[name].extends or name)
            for name in self._entries:
                resolving.parents_first(self._profiles, name, sound)
        except Refused as why:
            self._remark(Severity.ERROR, (name, "extends"), str(why))

    def _check_providers(self) -> None:
        """Only a warning, since the provider may well be added next."""
        objection = cache(partial(resolving.objection_to_provider, self._network))
        for name in self._entries:
            if (meant := self._profiles[name].options.get("provider")) and objection(meant):
                message = f"{objection(meant)} It cannot be launched until that is mended."
                self._remark(Severity.WARNING, (name, "provider"), message)


def preview(access: Access, file: str, data: bytes) -> Outcome:
    """It is the import itself, undone, so the two cannot differ."""
    with changing(access):
        outcome = apply(access, file, data)
        transaction.set_rollback(True)
    return outcome


def apply(access: Access, file: str, data: bytes, shown: Sequence[str] | None = None) -> Outcome:
    """Raises Refusal. `shown` is the preview's changes, which the person agreed to."""
    with changing(access):
        if not (entries := texts.read(file, data, is_text=lambda path: takes_text(path[1:]))):
            raise Refused(f"{file} has no profiles.")
        work = Import(access, entries)
        work.run()
        outcome = Outcome(work.changes, _placed(work, file, data))
        if any(each.blocks for each in outcome.diagnostics):
            raise Refusal(*outcome.diagnostics)
        if shown not in (None, outcome.changes):
            raise Conflict("The profiles have changed since the preview, so nothing was imported.")
        access.audit("profile.import", file[:100], f"changes: {len(outcome.changes)}")
    return outcome


def _placed(work: Import, file: str, data: bytes) -> list[Diagnostic]:
    if not work.remarks:
        return []
    document = Document(file, data)
    found = (
        Diagnostic(severity, document.position(path, on_key=True), message)
        for severity, path, message in work.remarks
    )
    return sorted(found, key=lambda each: (not each.blocks, each.position))
