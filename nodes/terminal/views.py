from uuid import UUID

from csp.constants import NONCE
from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from nodes.groups import search
from nodes.terminal import actions
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_view


@network_view(get=Role.OPERATOR)
def _page(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node = get_object_or_404(search.listed(access.network).select_related("asset"), pk=pk)
    context = {"node": node, "obstacle": actions.obstacle(node)}
    return TemplateResponse(request, "terminal/terminal.html", context)


terminal = csp_update({"style-src": [NONCE]})(_page)  # xterm.js writes its own style sheets.
