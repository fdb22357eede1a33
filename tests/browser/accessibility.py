"""What would keep somebody from using a page, on a light laptop and on a dark phone."""

from axe_playwright_python.sync_playwright import Axe

SCREENS = {"light": {"width": 1280, "height": 800}, "dark": {"width": 390, "height": 800}}
OPTIONS = {"resultTypes": ["violations"], "preload": False}
HIDDEN_BUTTONS = """[...document.querySelectorAll(".scroll :is(button, .button)")]
    .filter(each => each.getBoundingClientRect().right > innerWidth).map(each => each.innerText)"""


def faults(page, audited=tuple(SCREENS)):
    """The width is measured on both screens. Axe takes far longer, and runs on those `audited`."""
    for scheme, size in SCREENS.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            yield page.url, scheme, "wider than the screen"
        if hidden := page.evaluate(HIDDEN_BUTTONS):
            yield page.url, scheme, "buttons beyond the screen's edge", hidden
        if scheme in audited:
            yield from ((page.url, scheme, *each) for each in _serious(page))


def _serious(page):
    """Axe comes in by the browser's debugging protocol, so the page's CSP stays as it is."""
    for rule in Axe().run(page, options=OPTIONS).response["violations"]:
        if rule["impact"] in ("serious", "critical"):
            yield rule["id"], [node["html"] for node in rule["nodes"]]
