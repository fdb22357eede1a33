from nodes.groups import actions, reports
from project.shell.lines import Document, Lines, Table
from project.shell.verbs import YES, Shell, VerbCommand, Verbs, argument

verb = Verbs()

NAME = argument("name", metavar="GROUP")
MEMBERS = (
    argument("nodes", nargs="*", metavar="REFERENCE", help="a name, group, address, glob or `all`"),
    argument(
        "--holds", nargs="+", action="extend", default=[], metavar="GROUP", help="inner groups"
    ),
)


def _lines(*groups: Document) -> Lines:
    rows = ((each["name"], each["nodes"], " ".join(each["holds"])) for each in groups)
    return [Table(rows, ("NAME", "OWN NODES", "HOLDS"))]


@verb("list")
def list_groups(shell: Shell) -> None:
    """List groups."""
    if_none = "No groups. `stackyard group add GROUP REFERENCE…` makes one."
    shell.answer(reports.groups(shell.access.network), lambda groups: _lines(*groups), if_none)


@verb("add", NAME, *MEMBERS)
def add(shell: Shell) -> None:
    """Put nodes and other groups in a group, which is made if need be."""
    options = shell.options
    group = actions.add(shell.access, options.name, options.nodes, options.holds)
    shell.answer(reports.group(group), _lines)


@verb("take-out", NAME, *MEMBERS)
def take_out(shell: Shell) -> None:
    """Take nodes and other groups out of a group."""
    options = shell.options
    group = actions.group_named(shell.access.network, options.name)
    actions.take_out(shell.access, group, options.nodes, options.holds)
    shell.answer(reports.group(group), _lines)


@verb("delete", NAME, YES)
def delete(shell: Shell) -> None:
    """Delete a group with its settings and its run list. Its nodes stay."""
    group = actions.group_named(shell.access.network, shell.options.name)
    shell.confirm(f"Delete the group {group} with its settings and its run list?")
    actions.delete(shell.access, group)
    shell.answer({"deleted": group.name}, lambda _: [f"The group {group} is deleted."])


class Command(VerbCommand):
    verbs = verb
