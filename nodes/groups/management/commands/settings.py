from argparse import ArgumentParser

from nodes.groups import actions, attachments, reports, texts
from nodes.groups.layers import Owner, layer_of
from nodes.groups.references import resolve_one
from nodes.models import Node
from project.errors import Refused
from project.shell import files
from project.shell.lines import listing
from project.shell.verbs import YAML_FILE, Shell, VerbCommand, Verbs, argument

verb = Verbs()

NODE = argument("--node", metavar="REFERENCE", help="default: the network")


def whose(parser: ArgumentParser) -> None:
    layer = parser.add_mutually_exclusive_group()
    for kind in ("provider", "group", "node"):
        layer.add_argument(f"--{kind}", metavar="NAME", help="default: the network")


def _owner(shell: Shell) -> Owner:
    options = shell.options
    return actions.owner_named(shell.access.network, options.provider, options.group, options.node)


def _node(shell: Shell) -> Node | None:
    reference = shell.options.node
    return None if reference is None else resolve_one(shell.access.network, reference)


def _show_attached(shell: Shell, node: Node | None) -> None:
    found = reports.attached(shell.access.network, node)
    if_none = "Nothing is attached. `stackyard settings attach FILE` attaches a file."
    shell.answer(found, lambda _: listing(found, "name", "kind", "size"), if_none)


@verb("show", whose)
def show(shell: Shell) -> None:
    """Print one layer as YAML, with its secrets hidden."""
    layer = reports.layer(_owner(shell))
    if shell.options.json:
        shell.answer(layer, list)
    elif layer["settings"]:
        print(texts.write(layer["settings"]), end="")
    else:
        shell.warn("No settings. `stackyard settings set FILE` sets some.")


@verb("set", YAML_FILE, whose)
def set_layer(shell: Shell) -> None:
    """Replace one layer with a file. A hidden secret keeps its value."""
    file, owner = shell.options.file, _owner(shell)
    data = files.read(file)
    if not data.strip() and layer_of(owner).tree:  # As a command that failed leaves it.
        raise Refused(f"{file} is empty. To remove all the layer's settings, write {{}} in it.")
    changes = actions.set_settings(shell.access, owner, texts.read_layer(file, data))
    shell.answer({"changes": changes}, lambda _: changes or ["Nothing changed."])


@verb("attachments", NODE)
def list_attachments(shell: Shell) -> None:
    """List what is attached."""
    _show_attached(shell, _node(shell))


@verb(
    "attach",
    argument("files", nargs="*", metavar="FILE"),
    argument(
        "--key", action="append", default=[], metavar="NAME", help="one of the network's keys"
    ),
    NODE,
)
def attach(shell: Shell) -> None:
    """Attach files and key pairs."""
    access, options, node = shell.access, shell.options, _node(shell)
    if "-" in options.files:
        raise Refused("An attachment takes its file's name, and standard input has none.")
    named = {files.own_name(file): files.read(file) for file in options.files}
    if len(named) < len(options.files) or not (named or options.key):
        raise Refused("Give a --key, or files with different names.")
    with actions.changing(access):
        for name, data in named.items():
            attachments.attach_file(access, node, name, data)
        for name in options.key:
            attachments.attach_key(access, node, name)
    _show_attached(shell, node)


@verb("detach", argument("name", metavar="NAME"), NODE)
def detach(shell: Shell) -> None:
    """Remove an attachment."""
    attachments.detach(shell.access, node := _node(shell), shell.options.name)
    _show_attached(shell, node)


class Command(VerbCommand):
    verbs = verb
