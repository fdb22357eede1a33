"""What the buttons on a stack's pages do. Whatever changes resources leads to a plan."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from project.errors import Refused
from project.networks.access import Access
from project.views.guard import network_action
from stacks import actions, scaling
from stacks.forms.stack import ScaleForm, ScheduleForm
from stacks.views.finding import live_stack
from stacks.views.plans import show_plan


@network_action()
def retry(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    return show_plan(access, actions.request_retry(live_stack(access, name)))


@network_action()
def rollback(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    return show_plan(access, actions.request_rollback(live_stack(access, name)))


@network_action()
def delete(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    leave = request.POST.getlist("leave")
    return show_plan(access, actions.request_delete(live_stack(access, name), leave))


@network_action()
def return_to(request: HttpRequest, access: Access, name: str, number: int) -> HttpResponse:
    stack = live_stack(access, name)
    revision = get_object_or_404(stack.revisions, number=number)
    return show_plan(access, actions.request_return(stack, revision))


@network_action()
def scale(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack, form = live_stack(access, name), ScaleForm(request.POST)
    if not form.is_valid():
        raise Refused("Give the size as a whole number.")
    path, size = form.cleaned_data["resource"], form.cleaned_data["size"]
    return show_plan(access, scaling.request_scale(stack, path, size))


@network_action()
def cancel(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = live_stack(access, name)
    actions.cancel(access, stack)
    return redirect(stack)


@network_action()
def protect(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = live_stack(access, name)
    actions.protect(access, stack, on="off" not in request.POST)
    return redirect(stack)


@network_action()
def check_drift(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    actions.check_drift(access, live_stack(access, name))
    return redirect("stack-drift", access.network.name, name)


@network_action()
def schedule_drift(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = live_stack(access, name)
    form = ScheduleForm(request.POST, stack)
    if not form.is_valid():
        raise Refused("Choose one of the intervals in the list.")
    actions.schedule_drift_checks(access, stack, form.cleaned_data["every"])
    messages.success(request, "The schedule is saved.")
    return redirect("stack-drift", access.network.name, name)
