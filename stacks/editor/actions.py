"""What pages and the API do with a network's catalog."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404

from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from stacks.actions import NAME
from stacks.editor.models import Template, Version
from stacks.history import Side, compare_files
from stacks.language.bundle import Bundle
from stacks.language.program import load
from stacks.language.values import Value, is_secret
from stacks.models import StoredBundle
from stacks.resources import SCHEMAS
from stacks.sources import Sources
from stacks.trimming import named_files

LONGEST_NOTE = 200


def _all(access: Access) -> QuerySet[Version]:
    held = Version.objects.filter(template__network=access.network)
    return held.select_related("template__network").defer("index", "archive", "secrets")


def newest(access: Access) -> QuerySet[Version]:
    """Of each template."""
    numbers = Version.objects.filter(template=OuterRef("template")).values("number")
    return _all(access).filter(number=Subquery(numbers[:1])).order_by("template__name")


def versions(access: Access, name: str) -> QuerySet[Version]:
    if NAME.fullmatch(name) and (found := _all(access).filter(template__name=name)).exists():
        return found
    raise Http404(f'The catalog has no template "{name}".')


def find(access: Access, name: str, number: int | None = None) -> Version:
    """Without a number, the newest."""
    found = versions(access, name).defer(None)
    if version := (found if number is None else found.filter(number=number)).first():
        return version
    raise Http404(f'The template "{name}" has no version {number}.')


def compare(old: Version, new: Version) -> list[str]:
    return compare_files(*(Side(str(each), each.open(), [each.secrets]) for each in (old, new)))


def secrets_of(stored: StoredBundle) -> dict[str, Value]:
    """What the stacks that were made from a bundle hide in its text."""
    return {
        f"{revision.pk}:{name}": value
        for revision in stored.revisions.all()
        for name, value in revision.parameters.items()
        if is_secret(value)
    }


def save(
    access: Access, name: str, note: str, bundle: Bundle, secrets: Mapping[str, Value]
) -> Version:
    access.require(Role.OPERATOR)
    if not NAME.fullmatch(name):
        raise Refused(
            "A template's name starts with a letter, and has up to 128 letters, digits, "
            "dots, hyphens and underscores."
        )
    if len(note := " ".join(note.split())) > LONGEST_NOTE or not note.isprintable():
        raise Refused(f"A note has up to {LONGEST_NOTE} printable characters.")
    # Viewers read the catalog, and secrets can be found only in files that are read and sound.
    program = load(bundle, SCHEMAS)
    if faults := [each for each in program.diagnostics if each.blocks]:
        raise Refusal(*faults)
    bundle = named_files(bundle, program.library)
    with transaction.atomic():
        locked = Template.objects.select_for_update()
        template, _ = locked.get_or_create(network=access.network, name=name)
        template.last_number += 1
        template.save()
        packed = StoredBundle.store(access.network, bundle)
        version = template.versions.create(
            number=template.last_number,
            index=packed.index,
            archive=packed.archive,
            secrets=dict(secrets),
            note=note,
            actor=access.actor,
        )
        packed.delete()
        access.audit("template.save", name, str(version))
    return version


def remove(access: Access, version: Version) -> None:
    access.require(Role.OPERATOR)
    with transaction.atomic():
        version.delete()
        access.audit("template.remove", version.template.name, str(version))


def reveal(access: Access, sources: Sources, name: str, part: str) -> dict[str, str]:
    """The files as the editor opens them, with any secret that is written in them."""
    access.require(Role.OPERATOR)
    access.audit("template.reveal", name, part)
    return sources.unmasked()
