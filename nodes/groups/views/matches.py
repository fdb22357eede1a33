from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from nodes.groups import references
from project.errors import Refused
from project.networks.access import Access
from project.views.guard import network_view

MOST_SHOWN = 20


@network_view()
def matches(request: HttpRequest, access: Access) -> HttpResponse:
    """What a `ReferencesField` shows under itself."""
    words = references.split(request.GET.get(request.GET.get("field", "nodes"), ""))
    try:
        found = references.match(access.network, words) if words else []
    except Refused as refusal:
        return TemplateResponse(request, "groups/matches.html", {"reason": refusal})
    context = {"count": len(found), "shown": found[:MOST_SHOWN], "more": len(found[MOST_SHOWN:])}
    return TemplateResponse(request, "groups/matches.html", context)
