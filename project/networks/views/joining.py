"""The page behind an invitation link. Only a button uses the link, so a chat's preview cannot."""

from allauth.account.utils import perform_login
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from project.errors import Conflict
from project.networks import invitations, throttle, users
from project.networks.forms import AccountForm
from project.networks.models import Invitation

PAGE = "networks/join.html"


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if not (invitation := invitations.usable(secret)):
        return throttle.dead_link(request, PAGE)
    try:
        if isinstance(request.user, User):
            return _as_user(request, invitation, request.user)
        return _as_newcomer(request, invitation)
    except Conflict:
        return render(request, PAGE, status=410)


def _as_user(request: HttpRequest, invitation: Invitation, user: User) -> HttpResponse:
    is_in = invitations.adds_nothing(invitation, user)
    if request.method != "POST" or is_in:
        return render(request, PAGE, {"invitation": invitation, "is_in": is_in})
    invitations.accept(invitation, user)
    return redirect("network", invitation.network.name)


def _as_newcomer(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    form = AccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, PAGE, {"invitation": invitation, "form": form})
    user = form.save(commit=False)  # Hashing is slow, so it stays out of the transaction.
    try:
        with transaction.atomic():
            user.save()
            users.audit(user, "user.add", f"invited by {invitation.invited_by}")
            invitations.accept(invitation, user)
    except IntegrityError:  # The name was taken meanwhile, as by a second click on the button.
        form.add_error("username", "This account was made a moment ago. If by you, sign in.")
        return render(request, PAGE, {"invitation": invitation, "form": form})
    home = reverse("network", args=[invitation.network.name])
    response: HttpResponse = perform_login(request, user, redirect_url=home)
    return response
