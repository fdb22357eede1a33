import getpass
import sys
from argparse import BooleanOptionalAction, Namespace
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import ValidationError

from nodes.cli.following import follow
from nodes.groups.references import resolve
from nodes.machines import actions
from nodes.machines.formats import Format
from nodes.machines.importing import Import
from nodes.machines.models import endpoint
from nodes.machines.reports import login_report
from nodes.models import Node
from nodes.ssh.keys import is_locked
from project.db import writing
from project.errors import Refused
from project.jobs.models import Status
from project.shell.files import read_text
from project.shell.verbs import Shell, Unsuccessful, Verbs, argument, flag

verb = Verbs()

NODE = argument("node", metavar="REFERENCE", help="a node's name or address")
NODES = argument("nodes", metavar="REFERENCE", nargs="+", help="a name, group, address or glob")
FILES = {
    "private_key": "a private key",
    "certificate": "its certificate",
    "jump_private_key": "another key for the jump host",
    "known_hosts": "host keys to pin",
}
SIGN_IN = (
    argument("--user", help="whom to sign in as"),
    argument("--port", type=int, help="of sshd"),
    argument("--key", metavar="NAME", help="one of the network's key pairs"),
    argument("--sudo", action=BooleanOptionalAction, help="whether the user may use sudo"),
    argument("--jump", metavar="[USER@]ADDRESS[:PORT]", help="a jump host"),
    *(argument(f"--{x.replace('_', '-')}", metavar="FILE", help=FILES[x]) for x in FILES),
    argument("--passphrase", metavar="FILE", help="holds the key's passphrase; else it is asked"),
    argument("--jump-passphrase", metavar="FILE", help="the same for the jump host's key"),
)


def _given(options: Namespace, *more: str) -> dict[str, Any]:
    said = {name: value for name, value in vars(options).items() if value is not None}
    given = {
        name: said[name] for name in ("user", "port", "key", "sudo", "jump", *more) if name in said
    }
    given |= {name: read_text(said[name]) for name in FILES if name in said}
    for prefix in ("", "jump_"):
        if file := said.get(f"{prefix}passphrase"):
            given[f"{prefix}passphrase"] = read_text(file).rstrip("\r\n")
        elif is_locked(given.get(f"{prefix}private_key", "")) and sys.stdin.isatty():
            given[f"{prefix}passphrase"] = getpass.getpass(
                f"Passphrase of {said[f'{prefix}private_key']}: "
            )
    try:
        Import(**{"source": ""} | {name: each for name, each in given.items() if name != "address"})
    except ValidationError as error:
        raise Refused(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.") from None
    return given


def _import_lines(report: dict[str, Any]) -> Iterator[str]:
    for each in report["machines"]:
        where = f"{each['user'] or '?'}@{endpoint(each['address'], each['port'])}"
        via = f" through {each['jump']}" if each["jump"] else ""
        yield f"{each['name']}  {where}{via}  {', '.join(each['groups'])}"
    yield from (f"note: {note}" for note in report["notes"])


def _login_lines(reports: list[dict[str, Any]]) -> Iterator[str]:
    for report in reports:
        yield report["name"]
        said = ((name, each) for name, each in report.items() if name != "name")
        yield from (f"  {name.replace('_', ' ')}: {each}" for name, each in said if each)


def _show(shell: Shell, nodes: Sequence[Node]) -> None:
    shell.answer([login_report(actions.login_of(node)) for node in nodes], _login_lines)


def _works(shell: Shell, nodes: Sequence[Node]) -> bool:
    follow(shell, job := actions.try_logins(shell.access, nodes))
    return job.status == Status.SUCCEEDED


@verb(
    "import",
    argument("file", metavar="FILE", help="a list, an OpenSSH config or an inventory; - for stdin"),
    argument("--format", choices=get_args(Format), default="auto"),
    argument("--provider"),
    argument("--group", dest="groups", action="append", metavar="NAME"),
    flag("--leasable", "let stacks lease them"),
    flag("--dry-run", "only show what would be added"),
    *SIGN_IN,
)
def import_machines(shell: Shell) -> None:
    """Add existing machines, and test the sign-in to each. Nothing on them is changed."""
    options, access = shell.options, shell.access
    given = _given(options, "format", "provider", "groups", "leasable")
    asked = Import(source=read_text(options.file), **given)
    found, nodes = (
        (actions.preview(access, asked), []) if options.dry_run else actions.add(access, asked)
    )
    if nodes and not _works(shell, nodes):
        shell.say("All were added, though Stackyard could not sign in to every one.")
    shell.answer(found.report(), _import_lines)


@verb("login", NODE, argument("--address"), *SIGN_IN)
def login(shell: Shell) -> None:
    """Show how Stackyard signs in to a node, or change it."""
    node = actions.named(shell.access, shell.options.node)
    if changes := _given(shell.options, "address"):
        actions.amend_login(shell.access, node, changes)
    _show(shell, [node])


@verb("test-login", NODES)
def test_login(shell: Shell) -> None:
    """Sign in to machines, and show a host key that has changed."""
    works = _works(shell, nodes := resolve(shell.access.network, shell.options.nodes))
    _show(shell, nodes)
    if not works:
        raise Unsuccessful


@verb("accept-key", NODE, argument("fingerprint", metavar="SHA256:…"))
def accept_key(shell: Shell) -> None:
    """Accept the changed host key of a machine or of its jump host, if it is this one."""
    node = actions.named(shell.access, shell.options.node)
    follow(shell, actions.try_logins(shell.access, [node]), quietly=True)
    actions.accept_key(shell.access, node, shell.options.fingerprint)
    _show(shell, [node])


@verb("leasable", NODE, argument("answer", choices=("yes", "no")))
def leasable(shell: Shell) -> None:
    """Say whether stacks may lease a machine."""
    node = actions.named(shell.access, shell.options.node)
    actions.set_leasable(shell.access, node, shell.options.answer == "yes")
    _show(shell, [node])


@verb("release", NODES)
def release(shell: Shell) -> None:
    """Let machines that stacks have returned be leased again. They are not wiped."""
    with writing():
        for node in (nodes := resolve(shell.access.network, shell.options.nodes)):
            actions.release(shell.access, node)
    _show(shell, nodes)
