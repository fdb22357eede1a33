"""Reading a network's audit trail."""

from datetime import UTC, date, datetime, time

from django.db.models import Q, QuerySet

from project import spreadsheets
from project.networks.access import Access
from project.networks.models import AuditRecord, Role

COLUMNS = ("at", "actor", "action", "target", "detail")


def search(
    access: Access,
    actor: str = "",
    action: str = "",
    text: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditRecord]:
    """Newest first. Both days count whole, in UTC."""
    access.require(Role.ADMIN)
    wanted = (
        actor and Q(actor__iexact=actor),
        action and Q(action__istartswith=action),
        text and Q(target__icontains=text) | Q(detail__icontains=text),
        since and Q(at__gte=datetime.combine(since, time.min, UTC)),
        until and Q(at__lte=datetime.combine(until, time.max, UTC)),
    )
    return access.network.audit_records.filter(*filter(None, wanted))


def as_csv(records: QuerySet[AuditRecord]) -> str:
    rows = (
        (at.isoformat(timespec="seconds"), *rest) for at, *rest in records.values_list(*COLUMNS)
    )
    return spreadsheets.written([COLUMNS, *rows])
