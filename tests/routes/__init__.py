"""Each area's routes, for the tests that try every route as everybody. A module here has:

PAGES: by URL name, the roles that GET and POST need, and the things that its arguments name.
BODIES: by API method and path, a valid body and the status that a viewer gets with it.
things(yard): makes those things, and gives them by name. An API path's arguments name them too.
"""

from importlib import import_module
from pathlib import Path

AREAS = [
    import_module(f"tests.routes.{file.stem}")
    for file in sorted(Path(__file__).parent.glob("[a-z]*.py"))
]
