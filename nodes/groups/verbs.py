from nodes.groups import actions, inventory, reports
from nodes.groups.references import resolve_one
from nodes.groups.search import UNREACHABLE, Filters
from project.shell.lines import Document, Lines, Table, heading, status
from project.shell.verbs import Shell, Verbs, argument, flag
from project.templatetags.pages import as_text

verb = Verbs()

NODE = argument("node", metavar="REFERENCE", help="a node's name or address")
CHOSEN = argument("references", nargs="*", metavar="REFERENCE", help="default: every node")
FILTERS = (
    argument("--search", dest="q", default="", metavar="TEXT", help="part of a name or address"),
    *(
        argument(f"--{name}", default="", help=f"only nodes with this {name}")
        for name in ("group", "provider", "stack", "status")
    ),
)
FACTS = (
    "name",
    "id",
    "status",
    "address",
    "public_address",
    "provider",
    "stack",
    "image",
    "flavor",
)


def _status(node: Document) -> str:
    return status(node["status"] + f", {UNREACHABLE}" * (node["reachable"] is False))


def _list_lines(nodes: list[Document]) -> Lines:
    rows = (
        (
            n["name"],
            _status(n),
            n["address"],
            n["provider"],
            n["stack"] or "",
            " ".join(n["groups"]),
        )
        for n in nodes
    )
    return [Table(rows, ("NAME", "STATUS", "ADDRESS", "PROVIDER", "STACK", "GROUPS"))]


def _node_lines(node: Document) -> Lines:
    facts = {name: node[name] for name in FACTS} | {
        "status": _status(node),
        "groups": " ".join(node["all_groups"]),
        "attached": " ".join(each["name"] for each in node["attachments"]),
    }
    yield Table((name.replace("_", " "), value) for name, value in facts.items() if value)
    if node["settings"]:
        yield heading("Settings")
        yield Table(map(_setting, node["settings"]), ("NAME", "LAYER", "VALUE"), "  ")


def _setting(each: Document) -> tuple[str, str, str]:
    value = "(needs a value)" if each["unset"] else as_text(each["value"]).replace("\n", " ")
    return each["name"], each["layer"], value


@verb("list", CHOSEN, *FILTERS)
def list_nodes(shell: Shell) -> None:
    """List nodes."""
    filters = Filters.model_validate(vars(shell.options))
    network = shell.access.network
    if_none = "No nodes. `stackyard node add NAME` makes one, and `node import` adds your own."
    found = reports.nodes(network, filters, shell.options.references)
    shell.answer(found, _list_lines, "No node matches." if network.nodes.exists() else if_none)


@verb("show", NODE)
def show(shell: Shell) -> None:
    """Show a node, with each setting and the layer that it came from."""
    shell.answer(reports.node(resolve_one(shell.access.network, shell.options.node)), _node_lines)


@verb("set-groups", NODE, argument("groups", nargs="*", metavar="GROUP"))
def set_groups(shell: Shell) -> None:
    """Give a node exactly these groups, in this order."""
    node = resolve_one(shell.access.network, shell.options.node)
    actions.set_groups(shell.access, node, shell.options.groups)
    shell.answer(reports.node(node), _node_lines)


@verb("inventory", CHOSEN, flag("--reveal", "include secret settings; the audit trail records it"))
def show_inventory(shell: Shell) -> None:
    """Print an Ansible inventory."""
    options = shell.options
    if options.json:
        shell.answer(
            inventory.as_json(shell.access, options.references, reveal=options.reveal), list
        )
    else:
        print(inventory.as_yaml(shell.access, options.references, reveal=options.reveal), end="")
