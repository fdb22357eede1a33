from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.safestring import SafeString

from nodes.admin import ProviderField
from nodes.flavors import rules, uses, views, writing
from nodes.flavors.forms import FlavorForm
from nodes.models import Flavor, Provider
from project.admin import AuditedAdmin
from project.errors import Refused
from project.views.downloads import as_file

FIXED = ["name", "flavor_id", "provider", *rules.FIXED[1:]]


class ProviderFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        self.empty_value_display = SafeString("Site-wide")
        providers = Provider.objects.exclude(flavors=None).select_related("network")
        return [(each.pk, each.full_name) for each in providers]


class Counted(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        counts = uses.node_counts()
        for flavor in self.result_list:
            flavor.node_count = counts[flavor.provider_id, flavor.name]


def _export(form: writing.Format) -> Any:
    def export(_: Any, request: HttpRequest, chosen: QuerySet[Flavor]) -> HttpResponse | None:
        try:
            text = writing.write(chosen, form)
        except Refused as refused:
            messages.error(request, str(refused))
            return None
        return as_file(f"flavors.{form}", text, writing.MEDIA_TYPES[form])

    export.__name__ = f"export_{form}"
    return admin.action(export, description=f"Export as {form.upper()}")


@admin.register(Flavor)
class FlavorAdmin(AuditedAdmin):
    form = FlavorForm
    change_list_template = "flavors/list.html"
    change_form_template = "flavors/flavor.html"
    list_display = ["name", "ram", "vcpus", "disk", "public", "belongs_to", "nodes"]
    list_filter = [("provider", ProviderFilter), "is_public", "networks", "vcpus"]
    list_select_related = ["provider__network"]
    search_fields = ["name", "flavor_id", "description", "properties"]
    actions = ["publish", _export("yaml"), _export("json"), _export("csv")]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("upload/", guarded(views.upload), name="flavors_upload"),
            path("discover/", guarded(views.discover), name="flavors_discover"),
            path("jobs/<uuid:job_id>/", guarded(views.job), name="flavors_job"),
            *super().get_urls(),
        ]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def get_changelist(self, request: HttpRequest, **options: Any) -> type[ChangeList]:
        return Counted

    def get_fields(self, request: HttpRequest, obj: Flavor | None = None) -> list[Any]:
        changeable = ["networks", "description", "properties"]
        return [*self.get_readonly_fields(request, obj), *changeable] if obj else FIXED + changeable

    def get_readonly_fields(self, request: HttpRequest, obj: Flavor | None = None) -> list[str]:
        shown = {"provider": "belongs_to", "is_public": "public"}
        return [*(shown.get(each, each) for each in FIXED), "used_by"] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "provider":
            return db_field.formfield(form_class=ProviderField)
        if db_field.name == "networks":  # Without the admin site's button that adds a network.
            return db_field.formfield(**options)
        return super().formfield_for_dbfield(db_field, request, **options)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        source: Flavor | None = self.get_object(request, request.GET.get("copy", ""))
        if source is None:
            return super().get_changeform_initial_data(request)
        copied = {"name": f"{source}-copy", "networks": list(source.networks.all())}
        return source.as_json() | copied | {"provider": source.provider_id}

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        _, _, lacking, _ = super().get_deleted_objects(objs, request)
        names = [f"{each} ({self.belongs_to(each)})" for each in objs]
        return names, {"flavors": len(names)}, lacking, list(uses.why_kept(objs).values())

    delete_confirmation_template = "flavors/delete.html"
    delete_selected_confirmation_template = "flavors/delete_selected.html"

    @admin.display(description="belongs to", ordering="provider__name")
    def belongs_to(self, flavor: Flavor) -> str:
        return flavor.provider.full_name if flavor.provider else "Site-wide"

    @admin.display(ordering="is_public")
    def public(self, flavor: Flavor) -> str:
        return "Yes" if flavor.is_public else "No"

    def nodes(self, flavor: Flavor) -> int:
        return int(vars(flavor)["node_count"])

    def used_by(self, flavor: Flavor) -> str:
        return uses.some(uses.users([flavor]).get(flavor, [])) or "Nothing"

    @admin.action(description="Publish to an OpenStack provider")
    def publish(self, request: HttpRequest, chosen: QuerySet[Flavor]) -> HttpResponse:
        return views.publish(request, chosen)
