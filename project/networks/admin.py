from typing import Any

from allauth.account.admin import EmailAddress  # Importing it registers it.
from allauth.mfa.admin import Authenticator
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminUserCreationForm
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import yesno
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html

from project.admin import AuditedAdmin
from project.networks import invitations, sessions
from project.networks.accounts import needs_fresh_proof
from project.networks.forms import Username
from project.networks.models import ApiToken, AuditRecord, Network

# Rights come from roles in networks, Stackyard sends no mail, and second factors are private.
admin.site.unregister([Group, User, EmailAddress, Authenticator])


@admin.register(Network)
class NetworkAdmin(AuditedAdmin):
    list_display = ["name", "description", "created_at"]
    readonly_fields = ["people"]

    @admin.display(description="Members")
    def people(self, row: Network) -> str:
        """Only the network's own page changes them, since it keeps an admin and an audit trail."""
        if not row.pk:
            return "Save the network first."
        return format_html('<a href="{}">Members of {}</a>', reverse("members", args=[row]), row)

    def network_of(self, row: Network) -> Network:
        return row


class NewUserForm(AdminUserCreationForm[User]):
    username = Username(max_length=150)


@admin.register(User)
@method_decorator(needs_fresh_proof, name="changeform_view")
@method_decorator(needs_fresh_proof, name="user_change_password")
class UserAdmin(AuditedAdmin, auth_admin.UserAdmin[User]):
    add_form = NewUserForm
    list_display = ["username", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]
    fieldsets = [(None, {"fields": ["username", "password", "is_active", "is_superuser"]})]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """The audit trail keeps names. Whoever asks stays, so a site administrator remains."""
        if obj == request.user:
            return ["username", "is_active", "is_superuser"]
        return ["username"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def construct_change_message(self, request: HttpRequest, form: Any, *a: Any, **k: Any) -> Any:
        """Django's own says which boxes changed, but not to what."""
        boxes = [name for name in ("is_active", "is_superuser") if name in form.changed_data]
        said = ", ".join(f"{form[name].label}: {yesno(form.cleaned_data[name])}" for name in boxes)
        return said or super().construct_change_message(request, form, *a, **k)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        self.delete_queryset(request, User.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        super().delete_queryset(request, queryset)
        invitations.forget_ended()

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)
        invitations.forget_ended()
        if not obj.is_active:
            # Never refused, even to a last admin: a stolen account must be stopped at once.
            sessions.end(obj)


class ListOnlyAdmin(AuditedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(ApiToken)
class ApiTokenAdmin(ListOnlyAdmin):
    list_display = ["user", "name", "created_at", "expires_at", "last_used_at"]
    exclude = ["digest"]


@admin.register(AuditRecord)
class AuditRecordAdmin(ListOnlyAdmin):
    list_display = ["at", "network", "actor", "action", "target", "detail"]
    list_select_related = ["network"]
    list_filter = ["network"]
    search_fields = ["actor", "action", "target"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
