"""The dashboard, its WebSockets, and its static files, which are served from where they lie."""

from typing import Any

import django
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.signals import request_finished, request_started
from django.urls import Resolver404, resolve
from django.utils.module_loading import import_string
from servestatic import ServeStaticASGI

from project import memory
from project.views.handler import Handler

django.setup(set_prefix=False)  # Before anything that imports a model.
request_started.connect(memory.work_begins)
request_finished.connect(memory.work_ends)
_django = Handler()
_polls = import_string("project.views.rounds.Rounds")(_django)
_pages = ServeStaticASGI(_polls, allow_all_origins=False)

_folders = {storage.path(""): None for finder in get_finders() for _, storage in finder.list([])}
for _folder in reversed(_folders):  # The last one added wins, and Django's rule is the first.
    _pages.add_files(_folder, prefix=settings.STATIC_URL)

_websockets = {name: import_string(path) for name, path in settings.WEBSOCKETS.items()}


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    if scope["type"] != "websocket":
        await _pages(scope, receive, send)
        return
    try:
        page = resolve(scope["path"])
        serve = _websockets[page.view_name]
    except (Resolver404, KeyError):
        await send({"type": "websocket.close"})
    else:
        await serve(scope, receive, send, **page.kwargs)
