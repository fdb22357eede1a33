from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes import actions
from nodes.drivers import DRIVERS
from nodes.forms import AliasForm, ProviderForm
from nodes.models import Provider
from nodes.names import Names
from nodes.providers import may_set_up, require_set_up
from nodes.providers import remove as remove_provider
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.paging import page_of


def _find(access: Access, name: str) -> Provider:
    return get_object_or_404(access.network.providers, name=name)


@network_view()
def providers(request: HttpRequest, access: Access) -> HttpResponse:
    context = {
        "providers": access.network.providers.annotate(held=Count("assets")).order_by("name"),
        "drivers": {name: each for name, each in DRIVERS.items() if may_set_up(access, name)},
    }
    return TemplateResponse(request, "providers/list.html", context)


@network_view(post=Role.OPERATOR)
def provider(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    provider, form = _find(access, name), AliasForm(request.POST or None)
    if form.is_valid():
        form.save(access, provider)
        return redirect(provider)
    names = Names.of(provider)
    context = {
        "provider": provider,
        "may_edit": may_set_up(access, provider.driver, provider.settings),
        "offers": {what: names.choices(what) for what in names.offers if names.offers[what]},
        "trouble": actions.trouble_with(provider),
        "page": page_of(request, actions.retained(provider)),
        "form": form,
    }
    return TemplateResponse(request, "providers/provider.html", context)


@network_view(get=Role.ADMIN, post=Role.ADMIN)
def add(request: HttpRequest, access: Access, driver: str) -> HttpResponse:
    if driver not in DRIVERS:
        raise Http404
    return _set_up(request, access, Provider(network=access.network, driver=driver))


@network_view(get=Role.ADMIN, post=Role.ADMIN)
def edit(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    return _set_up(request, access, _find(access, name))


def _set_up(request: HttpRequest, access: Access, provider: Provider) -> HttpResponse:
    require_set_up(access, provider.driver, provider.settings)
    form = ProviderForm(request.POST or None, access, provider)
    if not form.save():
        return TemplateResponse(
            request, "providers/form.html", {"provider": provider, "form": form}
        )
    job = actions.list_offers(access, provider)
    if "test" in request.POST:
        return redirect(job)
    messages.success(request, f"The provider {provider} is saved.")
    return redirect(provider)


@network_action(Role.ADMIN)
def remove(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    remove_provider(access, _find(access, name))
    messages.success(request, f"The provider {name} is removed.")
    return redirect("providers", access.network.name)


@network_action()
def refresh(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    return redirect(actions.refresh(access, _find(access, name)))


@network_action()
def remove_alias(request: HttpRequest, access: Access, name: str, pk: int) -> HttpResponse:
    provider = _find(access, name)
    actions.remove_alias(access, provider, pk)
    return redirect(provider)


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def retained(request: HttpRequest, access: Access, name: str, pk: UUID) -> HttpResponse:
    asset = get_object_or_404(_find(access, name).assets, pk=pk, owner="")
    if request.method != "POST":
        return TemplateResponse(request, "providers/retained.html", {"asset": asset})
    if request.POST.get("confirm", "").strip() != asset.label:
        raise Refused(f'Type "{asset.label}" to destroy it.')
    return redirect(actions.remove_retained(access, asset))
