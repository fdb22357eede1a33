"""The list of stacks, and the live pages of one."""

from typing import Any

from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from nodes.groups import search
from nodes.models import BootLog
from project.jobs.logs import lines_of
from project.jobs.models import Event, Status
from project.networks.access import Access
from project.views.guard import network_action, network_view
from project.views.live import leave_for, live_page
from project.views.paging import page_of
from stacks import actions, reports, scaling
from stacks.forms.stack import ScheduleForm
from stacks.language.values import is_secret
from stacks.models import Resource, Stack
from stacks.sources import Sources
from stacks.views.finding import any_stack, live_stack
from stacks.views.tabs import live_tab
from stacks.views.translations import by_node

MOST_EVENTS = 12
MOST_NODES = 50
MOST_FAILURES = 5


@network_view()
def stacks(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, reports.listed(access))
    held = Resource.objects.filter(stack__in=[each.id for each in page]).order_by()
    sizes = dict(held.values_list("stack").annotate(size=Count("*")))
    for each in page:
        each.size = sizes.get(each.id, 0)
    state = [(each.id, each.status, each.size, each.drifted, each.protected) for each in page]
    busy = any(each.in_progress for each in page)
    return live_page(
        request, "stacks/list.html", lambda: {"page": page}, state=state, busy=busy, any_role=True
    )


@network_view()
def stack(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    try:
        stack = any_stack(access, name)
    except Http404:
        # A first deploy that was refused or cancelled before it began leaves only its job.
        ended = access.network.jobs.filter(status__in=(Status.FAILED, Status.CANCELLED))
        if job := ended.filter(kind="deploy", title=f"Deploy {name}").first():
            return leave_for(request, job.get_absolute_url())
        raise
    return live_tab(request, stack, "overview", lambda: _overview(request, access, stack))


def _overview(request: HttpRequest, access: Access, stack: Stack) -> dict[str, Any]:
    resources = stack.resources.defer("versions")
    counts = dict(resources.values_list("status").annotate(Count("id")).order_by("status"))
    only = request.GET.get("status", "")
    shown = resources.filter(status=only) if only in counts else resources
    columns = ("id", "path", "type", "status", "reason", "physical_id")
    page = page_of(request, shown.values_list(*columns, named=True))
    return {
        "page": page,
        "by_node": by_node(stack, page),
        "counts": counts.items(),
        "size": sum(counts.values()),
        "only": only,
        "declaration": _declaration(stack),
        "outputs": _outputs(access, stack, reveal=False),
        "scaling_groups": scaling.groups_of(stack),
        "has_secrets": is_secret(stack.outputs),
        "events": list(lines_of(reports.events_of(stack).reverse()[:MOST_EVENTS])),
        "undeleted": resources.filter(status="DELETE_FAILED")[:MOST_NODES],
        **_nodes(access, stack),
    }


def _nodes(access: Access, stack: Stack) -> dict[str, Any]:
    if not (count := stack.nodes.count()):
        return {}
    failed_boots = BootLog.objects.filter(node__owner=stack.key, status=BootLog.Status.FAILED)
    return {
        "nodes": search.listed(access.network).filter(owner=stack.key)[:MOST_NODES],
        "node_count": count,
        "failed_boots": failed_boots.select_related("node__network")[:MOST_FAILURES],
    }


def _declaration(stack: Stack) -> dict[str, Any] | None:
    """Of the resource that the first cause names."""
    if not (stack.failed and (revision := stack.revision)):
        return None
    sources = Sources(revision.bundle.open(), revision.given, revision.parameters)
    found = sources.declaration(path := stack.reason.partition(": ")[0])
    return found and found | {"path": path}


def _outputs(access: Access, stack: Stack, *, reveal: bool) -> list[dict[str, Any]]:
    values = actions.outputs(access, stack, reveal=reveal)
    return [each | {"name": name, "value": values[name]} for name, each in stack.outputs.items()]


@network_action()
def reveal(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = live_stack(access, name)
    context = {"stack": stack, "outputs": _outputs(access, stack, reveal=True)}
    return TemplateResponse(request, "stacks/revealed.html", context)


@network_view()
def events(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)

    def context() -> dict[str, Any]:
        # Ids are in the index, so a late page skips them far sooner than whole rows.
        page = page_of(request, reports.events_of(stack).reverse().values_list("id", flat=True))
        shown = Event.objects.filter(id__in=list(page)).reverse()
        return {"page": page, "events": list(lines_of(shown))}

    return live_tab(request, stack, "events", context)


@network_view()
def drift(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)

    def context() -> dict[str, Any]:
        return {"page": page_of(request, stack.drift), "form": ScheduleForm(None, stack)}

    return live_tab(request, stack, "drift", context)
