"""The page of access keys."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from project.networks import users
from project.networks.access import Access
from project.networks.accounts import posts_need_fresh_proof
from project.networks.models import Role
from project.views import once
from project.views.guard import network_action, network_view
from project.views.paging import page_of
from stacks.cloudformation import keys


class KeyForm(forms.Form):
    def __init__(self, request: HttpRequest, access: Access) -> None:
        super().__init__(request.POST or None)
        self.fields["provider"] = forms.ModelChoiceField(
            access.network.providers.all(),
            empty_label="Choose one",
            help_text="The key sees and deploys this provider's stacks.",
        )


@network_view()
def access_keys(request: HttpRequest, access: Access) -> HttpResponse:
    context = {"page": page_of(request, keys.visible_to(access))}
    return TemplateResponse(request, "cloudformation/keys.html", context)


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
@posts_need_fresh_proof
def new_key(request: HttpRequest, access: Access) -> HttpResponse:
    form = KeyForm(request, access)
    if form.is_valid():
        made = keys.create(access, users.named(access.actor), form.cleaned_data["provider"])
        return once.show(request, made.id)
    context = {
        "form": form,
        "key": keys.in_network(access).filter(pk=once.shown(request)).first(),
        "endpoint": settings.SITE_URL.rstrip("/") + reverse("cloudformation"),
    }
    return TemplateResponse(request, "cloudformation/new_key.html", context)


@network_action(Role.VIEWER)
def revoke_key(request: HttpRequest, access: Access, pk: str) -> HttpResponse:
    keys.revoke(access, get_object_or_404(keys.in_network(access), pk=pk))
    messages.success(request, f"The key {pk} is revoked.")
    return redirect("access-keys", access.network.name)
