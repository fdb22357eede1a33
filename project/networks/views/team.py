from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from project.networks import invitations, users
from project.networks import members as membership
from project.networks.access import Access
from project.networks.accounts import posts_need_fresh_proof
from project.networks.forms import InvitationForm, MemberForm
from project.networks.models import Role
from project.views import once
from project.views.guard import network_action, network_view
from project.views.paging import page_of


@network_view(post=Role.ADMIN)
@posts_need_fresh_proof
def members(request: HttpRequest, access: Access) -> HttpResponse:
    form = MemberForm(request.POST or None)
    if form.is_valid():
        try:
            member = membership.set_role(access, **form.cleaned_data)
        except users.NoSuchUser as refusal:
            form.add_error("username", str(refusal))
        else:
            messages.success(request, f"{member.user} now has the role {Role(member.role).word}.")
            return redirect("members", access.network.name)
    context = {
        "page": page_of(request, membership.listed(access)),
        "form": form,
        "roles": Role.choices,
    }
    return TemplateResponse(request, "networks/members.html", context)


@network_action(Role.ADMIN)
def remove_member(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    member = get_object_or_404(access.network.members, pk=pk)
    membership.remove(access, member)
    messages.success(request, f"{member.user} is no longer a member.")
    return redirect("members", access.network.name)


@network_view(get=Role.ADMIN, post=Role.ADMIN)
@posts_need_fresh_proof
def invite(request: HttpRequest, access: Access) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        _, link = invitations.create(access, **form.cleaned_data)
        return once.show(request, link)
    link = once.shown(request)
    context = {"page": page_of(request, invitations.pending(access)), "form": form, "link": link}
    return TemplateResponse(request, "networks/invitations.html", context)


@network_action(Role.ADMIN)
def revoke(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    invitations.revoke(access, pk)
    messages.success(request, "The invitation is revoked.")
    return redirect("invitations", access.network.name)
