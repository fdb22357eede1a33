"""The doctor's checks of the container engine and of providers."""

from collections.abc import Iterator

from nodes.drivers.containers import host, image
from nodes.drivers.containers.engine import Engine
from nodes.drivers.contract import DriverError
from nodes.management import containers as part
from nodes.models import Provider
from project.operating import processes
from project.operating.findings import Finding, fault, ok, skipped, warning
from project.site import status


def containers() -> Iterator[Finding]:
    if not processes.up_is_running():
        yield processes.STOPPED
    elif "containers" in status.left_out():
        yield skipped("`up` was told to do without them.")
    elif problems := part.problems():
        yield warning(problems[0], "`stackyard up --yes` installs Podman.")
    else:
        yield _engine()


def _engine() -> Finding:
    try:
        has_image = Engine(host.wait_for_engine()).has_image(image.REFERENCE)
    except DriverError as error:
        return fault(str(error), "Start the engine, or restart `up`.")
    if has_image:
        return ok("The engine answers, and has the node image.")
    return fault("The engine lacks the node image.", "`stackyard node-image`, or wait for `up`.")


def providers() -> Iterator[Finding]:
    for provider in Provider.objects.select_related("network"):
        name = f"{provider.network}/{provider}"
        try:
            driver = provider.connect()
            with driver.standing_in():
                driver.offers()
        except DriverError as error:
            yield fault(f"{name}: {error}", "Correct its settings with `stackyard provider set`.")
        else:
            yield ok(f"{name} answers.")
