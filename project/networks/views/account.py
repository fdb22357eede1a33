"""A user's own API tokens."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from project.networks import tokens
from project.networks.accounts import posts_need_fresh_proof
from project.networks.forms import TokenForm
from project.views.paging import page_of


@never_cache
@login_required
@posts_need_fresh_proof
def token_list(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    form, secret, own = TokenForm(request.POST or None), None, tokens.of(request.user)
    # Reloading the page that shows a new token sends its form again.
    if form.is_valid() and (fault := tokens.fault_of_name(request.user, form.cleaned_data["name"])):
        form.add_error("name", fault)
    if form.is_valid():
        form, secret = TokenForm(), tokens.create(request.user, **form.cleaned_data)
    context = {"form": form, "secret": secret, "page": page_of(request, own)}
    return render(request, "account/tokens.html", context)


@require_POST
@login_required(redirect_field_name=None)
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    tokens.revoke(request.user, pk)
    messages.success(request, "The token is revoked.")
    return redirect("account-tokens")
