from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from project.errors import Refused
from project.networks import users
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.paging import page_of


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150, help_text="A site administrator makes accounts.")
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda number: Role(int(number)))


@network_view(post=Role.ADMIN)
def members(request: HttpRequest, access: Access) -> HttpResponse:
    form = MemberForm(request.POST or None)
    if form.is_valid():
        user, role = users.named(form.cleaned_data["username"]), form.cleaned_data["role"]
        _refuse_own_change(access, user.username)
        access.network.members.update_or_create(user=user, defaults={"role": role})
        access.audit("member.set", user.username, role.label.lower())
        messages.success(request, f"{user} now has the role {role.label.lower()}.")
        return redirect("members", access.network.name)
    rows = access.network.members.select_related("user").order_by("user__username")
    context = {"page": page_of(request, rows), "form": form}
    return TemplateResponse(request, "networks/members.html", context)


@network_action(Role.ADMIN)
def remove_member(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    member = get_object_or_404(access.network.members, pk=pk)
    _refuse_own_change(access, member.user.username)
    member.delete()
    access.audit("member.remove", member.user.username)
    messages.success(request, f"{member.user} is no longer a member.")
    return redirect("members", access.network.name)


def _refuse_own_change(access: Access, username: str) -> None:
    if username == access.actor and not access.is_site_admin:
        raise Refused("Another admin must change your membership, so that one always remains.")


@network_view(get=Role.ADMIN)
def audit(request: HttpRequest, access: Access) -> HttpResponse:
    context = {"page": page_of(request, access.network.audit_records.all())}
    return TemplateResponse(request, "networks/audit.html", context)
