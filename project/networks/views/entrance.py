from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from project.networks import sign_in, throttle
from project.networks.access import Access
from project.networks.models import Network
from project.views.guard import network_view


@login_required
def home(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    networks = list(Network.objects.open_to(request.user))
    if len(networks) == 1:
        return redirect("network", networks[0].name)
    return render(request, "networks/list.html", {"networks": networks})


@network_view()
def network(request: HttpRequest, access: Access) -> HttpResponse:
    return redirect("overview", access.network.name)


@never_cache
def by_link(request: HttpRequest, secret: str) -> HttpResponse:
    if request.method == "POST" or _is_opened_by_a_person(request):
        if user := sign_in.redeem(secret):
            logout(request)  # allauth asks for a second factor only of those who are signed out.
            response: HttpResponse = perform_login(request, user, redirect_url="/")
            return response
    elif link := sign_in.usable(secret).first():
        return render(request, "account/link.html", {"link": link})
    if request.user.is_authenticated:
        return redirect("home")
    return throttle.dead_link(request, "account/link.html")


def _is_opened_by_a_person(request: HttpRequest) -> bool:
    """Browsers send the first header as they navigate, and the second when they only look ahead.
    Anything else, such as a chat's link preview, gets a button and leaves the link unused."""
    headers = request.headers
    navigates = "Upgrade-Insecure-Requests" in headers and "Sec-Purpose" not in headers
    return request.method == "GET" and navigates
