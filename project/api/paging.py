"""The one shape of a list. A page starts after a key, so changes to the list shift nothing."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.core.signing import BadSignature, Signer
from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from project.errors import Refused

Item = TypeVar("Item")
Row = TypeVar("Row")


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    next: str | None


class Paging(BaseModel):
    """A route takes it as `paging: Query[Paging]`."""

    limit: int = Field(100, ge=1, le=1000, description="The most items to answer with.")
    after: str = Field("", description="The `next` of the page before.")

    def of(self, rows: QuerySet[Any], report: Callable[[Any], Item]) -> Page[Item]:
        """In one query, in the order of `rows`, which must be by fields that are never null."""
        page = self.rows(rows)
        return {"items": list(map(report, page["items"])), "next": page["next"]}

    def rows(self, rows: QuerySet[Any]) -> Page[Any]:
        """The rows themselves, for a report that is made of all of them together."""
        order = [*map(str, rows.query.order_by or rows.model._meta.ordering or ()), "pk"]
        signer = Signer(salt=f"{rows.model._meta.label} {order}")
        if self.after:
            rows = rows.filter(_beyond(order, self._start(signer)))
        keys = [attrgetter(each.lstrip("-").replace("__", ".")) for each in order]
        found = list(rows.order_by(*order)[: self.limit + 1])
        return self._cut(found, signer, lambda row: [str(key(row)) for key in keys])

    def among(self, items: Iterable[Item], key: Callable[[Item], Any]) -> Page[Item]:
        """For a list that no one query gives. A key is a string, or a list of them, and unique."""
        signer, ordered = Signer(salt="among"), sorted(items, key=lambda item: _listed(key(item)))
        if self.after:
            start = self._start(signer)
            ordered = [item for item in ordered if _listed(key(item)) > start]
        return self._cut(ordered, signer, lambda item: _listed(key(item)))

    def _start(self, signer: Signer) -> list[str]:
        """Cursors are signed so that only values that came from the database go back to it."""
        try:
            return list(signer.unsign_object(self.after))
        except BadSignature:
            raise Refused("`after` must be the `next` of a page of this list.") from None

    def _cut(self, found: list[Row], signer: Signer, key: Callable[[Row], Any]) -> Page[Row]:
        items = found[: self.limit]
        more = len(found) > self.limit
        return {"items": items, "next": signer.sign_object(key(items[-1])) if more else None}


def _listed(key: str | Sequence[str]) -> list[str]:
    return [key] if isinstance(key, str) else list(key)


def _beyond(order: list[str], values: list[str]) -> Q:
    beyond, tied = Q(), Q()
    for field, value in zip(order, values, strict=True):
        name, way = field.lstrip("-"), "lt" if field.startswith("-") else "gt"
        beyond |= tied & Q(**{f"{name}__{way}": value})
        tied &= Q(**{name: value})
    return beyond
