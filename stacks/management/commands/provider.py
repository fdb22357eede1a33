import yaml

from nodes import actions as node_actions
from nodes.names import OFFERINGS, Names
from project.errors import Refused
from project.jobs.models import Status
from stacks.actions import find_provider
from stacks.cli import text
from stacks.cli.base import Shell, VerbCommand, Verbs, argument
from stacks.cli.files import pair
from stacks.cli.following import follow

verb = Verbs()

NAME = argument("name", metavar="PROVIDER")


class Command(VerbCommand):
    help = "List providers, change their settings and give them aliases."
    verbs = verb


@verb("list")
def list_providers(shell: Shell) -> None:
    """List the providers."""
    found = list(shell.access.network.providers.values("name", "driver"))
    shell.answer(
        found, lambda _: text.table([("NAME", "DRIVER"), *(tuple(each.values()) for each in found)])
    )


@verb("show", NAME)
def show(shell: Shell) -> None:
    """Test the connection, and list the provider's images, flavors, keys and aliases."""
    provider = find_provider(shell.access, shell.options.name)
    follow(shell, job := node_actions.list_offers(shell.access, provider), quietly=True)
    if job.status != Status.SUCCEEDED:
        raise Refused(job.error or "Cancelled.")
    provider.refresh_from_db()
    names = Names.of(provider)
    rows = [(str(what), *offer[:2]) for what in OFFERINGS for offer in names.choices(what)]
    rows += [(what, pattern, f"stands for {target}") for what, pattern, target in names.aliases]
    document = {"name": provider.name, "offers": names.offers, "aliases": names.aliases}
    shell.answer(document, lambda _: text.table(sorted(rows, key=lambda row: row[0])))


@verb(
    "set",
    NAME,
    argument("changes", type=pair, nargs="+", metavar="KEY=VALUE", help="VALUE is YAML"),
)
def set_settings(shell: Shell) -> None:
    """Change some of a provider's settings."""
    provider = find_provider(shell.access, shell.options.name)
    try:
        changes = {key: yaml.safe_load(value) for key, value in shell.options.changes}
    except yaml.YAMLError as error:
        raise Refused(f"A value is not YAML: {error}") from None
    node_actions.change_settings(shell.access, provider, changes)
    shell.answer({"changed": list(changes)}, lambda _: [f"Changed {', '.join(changes)}."])


@verb(
    "alias",
    NAME,
    argument("what", choices=OFFERINGS),
    argument("pattern", metavar="NAME", help="as templates spell it; * matches anything"),
    argument("target", metavar="TARGET"),
)
def alias(shell: Shell) -> None:
    """Say what a name in templates means on a provider."""
    options = shell.options
    provider = find_provider(shell.access, options.name)
    node_actions.use_instead(shell.access, provider, options.what, options.pattern, options.target)
    document = {"what": options.what, "pattern": options.pattern, "target": options.target}
    shell.answer(
        document, lambda each: ["The {what} {target} now stands for {pattern}.".format_map(each)]
    )
