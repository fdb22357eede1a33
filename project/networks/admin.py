from typing import Any

from allauth.account.admin import EmailAddress  # Importing it registers it.
from allauth.mfa.admin import Authenticator
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

from project.admin import AuditedAdmin
from project.networks.models import ApiToken, AuditRecord, Member, Network

# Rights come from roles in networks, Stackyard sends no mail, and second factors are private.
admin.site.unregister([Group, User, EmailAddress, Authenticator])


class MemberInline(admin.TabularInline[Member, Network]):
    model = Member
    extra = 1


@admin.register(Network)
class NetworkAdmin(AuditedAdmin):
    list_display = ["name", "description", "created_at"]
    inlines = [MemberInline]

    def network_of(self, row: Network) -> Network:
        return row


@admin.register(User)
class UserAdmin(AuditedAdmin, auth_admin.UserAdmin[User]):
    list_display = ["username", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]
    fieldsets = [(None, {"fields": ["username", "password", "is_active", "is_superuser"]})]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)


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
