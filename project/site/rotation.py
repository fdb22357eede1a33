"""Re-encrypts what is stored, one value at a time, so that it can stop anywhere."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Cast

from project import vault
from project.networks import two_factor
from project.site.keys import KeyFiles
from project.site.preparation import prepare

PAGE = 50  # Rows can be whole bundles.


def rotate() -> int:
    """Move every value to the first key, made here unless keys are given. Returns how many."""
    if isinstance(settings.KEYS, KeyFiles):
        settings.KEYS.add()
        prepare()  # Records the new key.
    return two_factor.reencrypt() + sum(
        _reencrypt(model._base_manager.all(), field.name)
        for model in apps.get_models()
        for field in model._meta.local_fields
        if isinstance(field, vault.EncryptedField)
    )


def _reencrypt(table: QuerySet[Any], column: str) -> int:
    rows = table.annotate(stored_token=Cast(column, TextField())).exclude(stored_token=None)
    changed = 0
    for pk, token in _tokens(rows):
        if not vault.is_current(token):
            fresh = Value(vault.encrypt(vault.decrypt(token)), TextField())
            # If a running process has written the row since it was read, its value stays.
            changed += rows.filter(pk=pk, stored_token=token).update(**{column: fresh})
    return changed


def _tokens(rows: QuerySet[Any]) -> Iterator[tuple[object, str]]:
    """In pages, because SQLite cannot write from a connection that holds an old read open."""
    remaining = ordered = rows.order_by("pk").values_list("pk", "stored_token")
    while page := list(remaining[:PAGE]):
        yield from page
        remaining = ordered.filter(pk__gt=page[-1][0])
