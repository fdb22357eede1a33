"""Shows a new secret after a redirect, so that reloading its page does not make a second one."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect


def show(request: HttpRequest, secret: str) -> HttpResponse:
    """It waits in the session, which is encrypted, for the next visit to the same page."""
    request.session[request.path] = secret
    return HttpResponseRedirect(request.path)


def shown(request: HttpRequest) -> str:
    return str(request.session.pop(request.path, ""))
