import json
import sys
from collections.abc import Iterator
from typing import Any

from nodes.actions import provider_named
from nodes.cli.following import follow
from nodes.flavors import actions, reading, writing
from nodes.models import Provider
from project.errors import Refused
from project.jobs.models import Job, Status
from project.shell import files
from project.shell.lines import Styled, listing, status
from project.shell.verbs import Shell, Unsuccessful, VerbCommand, Verbs, argument, flag

verb = Verbs()

FILE = argument("file", metavar="FILE", help="YAML, JSON or CSV; - is standard input")
TEST = flag("--test", "say what would change, and change nothing")
ON = argument("--provider", metavar="NAME", help="default: site-wide")
PROVIDER = argument("provider", metavar="PROVIDER")
WORDS = {True: "ok", None: "pending", False: "failed"}


class Command(VerbCommand):
    verbs = verb


@verb("list", ON)
def list_flavors(shell: Shell) -> None:
    """List the site's and this network's flavors, or those that one provider may use."""
    columns = ("name", "ram", "vcpus", "disk", "ephemeral", "swap", "is_public", "provider", "id")
    flavors = actions.known_to(shell.access, _provider(shell))
    if_none = "No flavors. `stackyard flavor apply FILE` makes some."
    shell.answer(flavors, lambda _: listing(flavors, *columns), if_none)


@verb("apply", FILE, TEST, ON)
def apply(shell: Shell) -> None:
    """Make flavors present or absent: site-wide, or as a provider's own and there too."""
    entries = reading.read(shell.options.file, files.read(shell.options.file))
    _report(shell, actions.apply(shell.access, entries, _provider(shell), test=shell.options.test))


@verb("export", ON, argument("--format", choices=writing.MEDIA_TYPES, default="yaml"))
def export(shell: Shell) -> None:
    """Print the site-wide flavors, or a provider's own, as a file that `apply` reads."""
    form: writing.Format = "json" if shell.options.json else shell.options.format
    sys.stdout.write(actions.export(shell.access, _provider(shell), form))


@verb("discover", PROVIDER)
def discover(shell: Shell) -> None:
    """Take in a provider's flavors as its own."""
    provider = provider_named(shell.access.network, shell.options.provider)
    _report(shell, actions.discover(shell.access, provider))


@verb("publish", PROVIDER, argument("names", nargs="+", metavar="FLAVOR"), TEST)
def publish(shell: Shell) -> None:
    """Make flavors on an OpenStack provider, or update them there."""
    provider = provider_named(shell.access.network, shell.options.provider)
    flavors = actions.named(provider, shell.options.names)
    _report(shell, actions.publish(shell.access, provider, flavors, test=shell.options.test))


def _provider(shell: Shell) -> Provider | None:
    name = shell.options.provider
    return provider_named(shell.access.network, name) if name else None


def _report(shell: Shell, done: actions.Outcomes | Job) -> None:
    if not isinstance(done, Job):
        results, trouble = done, ""
    else:
        follow(shell, done, quietly=True)
        results = actions.outcomes(done)
        trouble = "" if done.status == Status.SUCCEEDED else done.error or "Cancelled."
    if trouble and not results:
        raise Refused(trouble)
    shell.answer(results, _lines)
    if trouble:
        shell.say(trouble)
    if trouble or any(each["result"] is False for each in results.values()):
        raise Unsuccessful


def _lines(results: dict[str, Any]) -> Iterator[str]:
    for name, each in results.items():
        yield Styled(status(f"{WORDS[each['result']]:8}"), f" {name}: {each['comment']}")
        for field, change in each["changes"].items():
            old, new = (json.dumps(change[key], ensure_ascii=False) for key in ("old", "new"))
            yield f"{'':11}{field}: {new if change['old'] is None else f'{old} → {new}'}"
