"""What would keep somebody from using a page, on a light laptop and on a dark phone."""

from axe_playwright_python.sync_playwright import Axe

LOOKS = {"light": {"width": 1280, "height": 800}, "dark": {"width": 390, "height": 800}}


def faults(page):
    """Axe comes in by the browser's debugging protocol, so the page's CSP stays as it is."""
    for scheme, size in LOOKS.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        report = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
        for rule in report.response["violations"]:
            if rule["impact"] in ("serious", "critical"):
                yield page.url, scheme, rule["id"], [node["html"] for node in rule["nodes"]]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            yield page.url, scheme, "wider than the screen"
