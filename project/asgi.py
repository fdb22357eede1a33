"""The dashboard and its static files, which are served from where they lie."""

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

application = ServeStaticASGI(get_asgi_application(), allow_all_origins=False)

_folders = {storage.path(""): None for finder in get_finders() for _, storage in finder.list([])}
for _folder in reversed(_folders):  # The last one added wins, and Django's rule is the first.
    application.add_files(_folder, prefix=settings.STATIC_URL)
