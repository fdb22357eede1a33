from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from nodes.models import Alias, Flavor, Image, Provider
from project.admin import AuditedAdmin
from project.networks.models import Network


@admin.register(Flavor)
class FlavorAdmin(AuditedAdmin):
    list_display = ["name", *Flavor.SIZE_FIELDS, "description"]
    search_fields = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Flavor | None = None) -> list[str]:
        return ["name", *Flavor.SIZE_FIELDS] if obj else []


class OfProviderAdmin(AuditedAdmin):
    list_select_related = ["provider__network"]
    list_filter = ["provider__network"]

    @admin.display
    def network(self, row: Alias | Image) -> Network:
        return row.provider.network

    network_of = network

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        providers = Provider.objects.select_related("network").order_by("network", "name")
        field: Any = super().formfield_for_foreignkey(db_field, request, queryset=providers)
        # Every network has a provider called "simulator".
        field.label_from_instance = lambda provider: f"{provider.network} / {provider}"
        return field


@admin.register(Image)
class ImageAdmin(OfProviderAdmin):
    list_display = ["name", "reference", "provider", "network"]


@admin.register(Alias)
class AliasAdmin(OfProviderAdmin):
    list_display = ["pattern", "target", "what", "provider", "network"]
