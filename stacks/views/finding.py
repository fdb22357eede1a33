from django.http import Http404
from django.shortcuts import get_object_or_404

from project.networks.access import Access
from stacks.actions import NAME
from stacks.models import Stack


def live_stack(access: Access, name: str) -> Stack:
    if not NAME.fullmatch(name):
        raise Http404
    return get_object_or_404(access.network.stacks.live(), name=name)


def any_stack(access: Access, name: str) -> Stack:
    """The newest of that name. A deleted one still has its history to show."""
    stacks = access.network.stacks.filter(name=name).select_related("provider")
    if stack := stacks.defer("outputs", "drift").order_by("-created_at").first():
        return stack
    raise Http404
