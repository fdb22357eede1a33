"""What the admin site's pages share."""

from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from project.networks.models import AuditRecord, Network


class AuditedAdmin(admin.ModelAdmin[Any]):
    """Writes each change to the audit trail, as well as to the admin site's history."""

    def network_of(self, row: Any) -> Network | None:
        return None

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        self._audit(request, "add", obj)
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        entry = super().log_change(request, obj, message)
        self._audit(request, "change", obj, entry.get_change_message())
        return entry

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for row in queryset:
            self._audit(request, "remove", row)
        return super().log_deletions(request, queryset)

    def _audit(self, request: HttpRequest, verb: str, row: Model, detail: str = "") -> None:
        AuditRecord.objects.create(
            network=self.network_of(row),
            actor=request.user.get_username(),
            action=f"{row._meta.model_name}.{verb}",
            target=str(row)[:255],
            detail=detail,
        )
