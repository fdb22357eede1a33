"""Every page in Chromium, with long names and things that have failed."""

from itertools import cycle

import pytest
from django.contrib import admin
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.db import connection
from django.urls import reverse

from nodes.batches.models import Reachability, Result
from nodes.control.models import MadeImage
from nodes.groups import actions as groups
from nodes.models import Asset, BootLog
from nodes.profiles import actions as profiles
from project.networks.models import Role
from stacks.models import Revision
from tests.browser.accessibility import SCREENS, faults
from tests.browser.watching import chromium, watched
from tests.pages.test_access import PAGES, url
from tests.pages.visitor import Visitor, viewer

__all__ = ["url", "viewer"]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(connection.vendor != "sqlite", reason="Pages look alike on any database."),
]

LONG = "PaymentsReconciliationWorkerEuropeWestBlueCanary01"
PRINTED = f"\x1b[31mE: no package {LONG * 3}\x1b[0m\n" * 30
GROW_OLD = """for (const each of document.querySelectorAll("time"))
    each.textContent = each.textContent.replace("just now", "59\xa0minutes ago")"""
OUTSIDE_NETWORKS = [
    *("account_change_password", "account_reauthenticate", "account_logout", "account-tokens"),
    *("account_inactive", "mfa_index", "mfa_activate_totp", "api-manual", "admin:index"),
    *("admin:nodes_flavor_add", "admin:flavors_upload", "admin:flavors_discover"),
    *("admin:networks_network_add", "admin:auth_user_add"),
]


def roughen(yard):
    """Gives the addresses of the pages that this adds."""
    network = yard.network
    network.nodes.update(name=LONG)
    Asset.objects.update(label=LONG)
    MadeImage.objects.update(name=LONG, node_name=LONG)
    Result.objects.update(name=LONG, status="failed", output={"stdout": [PRINTED, len(PRINTED)]})
    for node in network.nodes.all():
        groups.join(node, [LONG])
        Reachability.objects.create(node=node, reachable=False, reason="No answer.")
        BootLog.objects.update_or_create(node=node, defaults={"status": "failed", "text": PRINTED})
    network.stacks.update(drifted=True, status="UPDATE_FAILED", reason=f"No room for {LONG}.")
    Revision.objects.update(succeeded=False)
    network.providers.create(name=LONG, driver="simulator")
    profiles.save(yard.access, LONG, "small", {"provider": LONG, "groups": [LONG]})
    named = ("provider", "provider-settings", "group", "group-delete", "profile")
    return [reverse(name, args=[network, LONG]) for name in named]


def addresses(yard, url):
    yield from roughen(yard)
    yield from (url(name) for name, (get, *_) in PAGES.items() if get)
    yield f"{url('search')}&q=o"
    yield from map(reverse, OUTSIDE_NETWORKS)
    for model in admin.site._registry:
        yield reverse(admin_urlname(model._meta, "changelist"))


def whole_pages(client, addresses):
    """Without downloads, fragments and refusals, and each once, whatever leads to it."""
    found = {}
    for address in addresses:
        answer = client.get(address, follow=True)
        assert answer.status_code in (200, 409), address
        body = answer.getvalue()
        if answer.status_code == 200 and b"<!doctype html>" in body[:50].lower():
            assert b"\x1b" not in body, f"{address} shows a terminal's escapes."
            found[answer.wsgi_request.get_full_path()] = None
    return list(found)


def test_no_page_has_an_error_a_request_out_a_barrier_or_too_much_width(
    yard, url, live_server, pytestconfig
):
    owner = Visitor(yard, LONG, Role.ADMIN, password="secret", is_superuser=True, is_staff=True)
    owner.post(reverse("account_reauthenticate"), {"password": "secret"})
    pages = whole_pages(owner.client, addresses(yard, url))
    assert len(pages) > len(PAGES) / 2
    cookies = [
        {"name": name, "value": cookie.value, "url": live_server.url}
        for name, cookie in owner.client.cookies.items()
    ]
    looks = cycle([SCREENS] if pytestconfig.getoption("--all") else zip(SCREENS))
    # Django refuses queries while Playwright's loop runs, so the browser is no fixture here.
    with chromium() as browser, watched(browser, live_server.url) as (page, found):
        page.goto(reverse("account_login"))
        found += faults(page)
        page.context.add_cookies(cookies)
        for address, audited in zip(pages, looks, strict=False):
            page.goto(address)
            page.evaluate(GROW_OLD)
            found += faults(page, audited)
    assert not found, "\n".join(map(str, found))
