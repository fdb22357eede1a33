from nodes import actions as node_actions
from nodes import providers
from nodes.cli.following import finish
from nodes.drivers import DRIVERS
from nodes.models import Provider
from nodes.names import OFFERINGS, Names
from project.documents.document import Document
from project.shell.files import read_text
from project.shell.lines import Table, listing
from project.shell.verbs import Shell, VerbCommand, Verbs, argument, pair
from stacks.actions import find_provider

verb = Verbs()

NAME = argument("name", metavar="PROVIDER", help="its name")


class Command(VerbCommand):
    verbs = verb


@verb("list")
def list_providers(shell: Shell) -> None:
    """List the providers."""
    found = list(shell.access.network.providers.values("name", "driver"))
    if_none = "No providers. `stackyard provider add NAME DRIVER` adds one."
    shell.answer(found, lambda _: listing(found, "name", "driver"), if_none)


@verb("show", NAME)
def show(shell: Shell) -> None:
    """Test the connection, and list the provider's images, flavors, keys and aliases."""
    provider = find_provider(shell.access, shell.options.name)
    finish(shell, node_actions.list_offers(shell.access, provider))
    provider.refresh_from_db()
    names = Names.of(provider)
    rows = [(str(what), *offer[:2]) for what in OFFERINGS for offer in names.choices(what)]
    rows += [(what, pattern, f"stands for {target}") for what, pattern, target in names.aliases]
    document = {"name": provider.name, "offers": names.offers, "aliases": names.aliases}
    rows.sort(key=lambda row: row[0])
    shell.answer(document, lambda _: [Table(rows, ("WHAT", "NAME", "NOTE"))])


SETTINGS = (
    argument("changes", type=pair, nargs="*", metavar="KEY=VALUE", help="an empty VALUE unsets it"),
    argument(
        "--file",
        dest="read",
        type=pair,
        action="append",
        default=[],
        metavar="KEY=FILE",
        help="take a setting from a file, which keeps a secret out of the shell's history",
    ),
)


@verb("add", NAME, argument("driver", choices=DRIVERS), *SETTINGS)
def add(shell: Shell) -> None:
    """Add a provider."""
    name, network = shell.options.name, shell.access.network
    _save(shell, Provider(network=network, name=name, driver=shell.options.driver))


@verb("set", NAME, *SETTINGS)
def set_settings(shell: Shell) -> None:
    """Change some of a provider's settings."""
    _save(shell, find_provider(shell.access, shell.options.name))


def _save(shell: Shell, provider: Provider) -> None:
    schemas, settings = providers.described(provider.driver), {}
    from_files = [(key, read_text(file).rstrip("\n")) for key, file in shell.options.read]
    for key, value in (*shell.options.changes, *from_files):
        is_text = key not in schemas or schemas[key].get("type") == "string"
        settings[key] = value if is_text else Document(key, value.encode(errors="replace")).data
    providers.change(shell.access, provider, settings)
    words = f"Saved. `stackyard provider show {provider}` tests the connection."
    shell.answer({"name": provider.name, "driver": provider.driver}, lambda _: [words])


@verb(
    "alias",
    NAME,
    argument("what", choices=OFFERINGS),
    argument("pattern", metavar="NAME", help="as templates spell it; * matches anything"),
    argument("target", metavar="TARGET", help="as `provider show` lists it"),
)
def alias(shell: Shell) -> None:
    """Say what a name in templates means on a provider."""
    options = shell.options
    provider = find_provider(shell.access, options.name)
    node_actions.use_instead(shell.access, provider, options.what, options.pattern, options.target)
    document = {"what": options.what, "pattern": options.pattern, "target": options.target}
    shell.answer(
        document, lambda each: ["{pattern} now stands for the {what} {target}.".format_map(each)]
    )
