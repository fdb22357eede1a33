from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from nodes.models import Alias, Image, Provider
from project.admin import AuditedAdmin
from project.networks.models import Network


class ProviderField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self, **options: Any) -> None:
        providers = Provider.objects.select_related("network").order_by("network", "name")
        options["queryset"] = providers
        super().__init__(**options)

    def label_from_instance(self, obj: Provider) -> str:
        return obj.full_name


class OfProviderAdmin(AuditedAdmin):
    list_select_related = ["provider__network"]
    list_filter = ["provider__network"]

    @admin.display
    def network(self, row: Alias | Image) -> Network:
        return row.provider.network

    network_of = network

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, form_class=ProviderField)


@admin.register(Image)
class ImageAdmin(OfProviderAdmin):
    list_display = ["name", "reference", "provider", "network"]


@admin.register(Alias)
class AliasAdmin(OfProviderAdmin):
    list_display = ["pattern", "target", "what", "provider", "network"]
