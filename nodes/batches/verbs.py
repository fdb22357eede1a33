"""The verbs of `stackyard node` that run batches and read their results."""

import base64
import shlex
from pathlib import Path
from typing import Any, get_args

from nodes.batches import actions, cli, fetched
from nodes.batches.cli import PACE, REFERENCES
from nodes.batches.commands import tool_for
from nodes.batches.errand import Errand, errand_class
from nodes.cli.following import follow
from nodes.cli.jobs import ID_HELP, job_named
from nodes.software.task import Tool
from project.shell import files
from project.shell.verbs import Shell, Verbs, after_dashes, argument, flag

verb = Verbs()

ROOT = flag("--root", "as root, by sudo")
KEY = (
    argument("key", metavar="KEY_FILE", help="a .pub file"),
    REFERENCES,
    argument("--user", default="", help="default: the node's own user"),
)
BATCH = argument("batch", help=ID_HELP)


def _errand(kind: str, **fields: Any) -> Errand:
    with actions.refusing_bad_values():
        return errand_class(kind)(**fields)


@verb("exec", REFERENCES, after_dashes("words", "COMMAND"), ROOT, *PACE)
def execute(shell: Shell) -> None:
    """Run the COMMAND after `--`: one quoted line for the shell, or a program and its arguments."""
    words = shell.options.words
    command = words[0] if len(words) == 1 else shlex.join(words)
    cli.carry_out(shell, _errand("command", command=command, root=shell.options.root))


@verb(
    "script",
    argument("file", metavar="FILE"),
    REFERENCES,
    argument("--tool", choices=get_args(Tool), help="default: by the file's ending"),
    flag("--dry-run", "only say what a playbook or manifest would change"),
    *PACE,
)
def script(shell: Shell) -> None:
    """Run a script, playbook or manifest as root, with each node's settings."""
    given = shell.options
    text, tool = files.read_text(given.file), given.tool or tool_for(given.file)
    cli.carry_out(shell, _errand("script", text=text, tool=tool, dry_run=given.dry_run))


@verb(
    "upload",
    argument("file", metavar="FILE"),
    argument("path", metavar="PATH", help="the file or folder on each node"),
    REFERENCES,
    argument("--mode", default="", help="default: that of the file it replaces, or 644"),
    ROOT,
    *PACE,
)
def upload(shell: Shell) -> None:
    """Put a file on nodes."""
    given = shell.options
    file = {
        "content": base64.b64encode(files.read(given.file)).decode(),
        "name": files.own_name(given.file),
    }
    errand = _errand("upload", path=given.path, mode=given.mode, root=given.root, **file)
    cli.carry_out(shell, errand)


@verb(
    "download",
    argument("path", metavar="PATH", help="the file on each node"),
    REFERENCES,
    argument("--to", type=Path, default=Path(), metavar="FOLDER", help="it gets NODE/NAME"),
    ROOT,
    *PACE,
)
def download(shell: Shell) -> None:
    """Fetch a file from nodes. No file here is overwritten."""
    job = cli.start(shell, _errand("download", path=shell.options.path, root=shell.options.root))
    ticker = cli.Ticker(shell, job) if shell.options.live else None
    follow(shell, job, look=ticker.tell if ticker else None)
    for name, data in fetched.all_of(shell.access, job):
        shell.say(f"Saved {fetched.save(shell.options.to / name, data)}")
    cli.report(shell, job, with_output=not ticker)


@verb("authorize", *KEY, *PACE)
def authorize(shell: Shell) -> None:
    """Let a public key sign in to nodes."""
    _change_key(shell, "authorize")


@verb("revoke", *KEY, *PACE)
def revoke(shell: Shell) -> None:
    """Take a public key off nodes."""
    _change_key(shell, "revoke")


def _change_key(shell: Shell, kind: str) -> None:
    key = files.read_text(shell.options.key)
    cli.carry_out(shell, _errand(kind, key=key, user=shell.options.user))


@verb("facts", REFERENCES, *PACE)
def facts(shell: Shell) -> None:
    """Gather each node's OS, CPUs, memory, disks and addresses."""
    cli.carry_out(shell, _errand("facts"))


@verb("results", BATCH)
def results(shell: Shell) -> None:
    """Show how a batch went, or is going."""
    cli.report(shell, job_named(shell, shell.options.batch))


@verb("again", BATCH, flag("--undone", "also where a cancel or the failure limit stopped it"))
def again(shell: Shell) -> None:
    """Run a batch again on the nodes where it failed."""
    cli.see_through(
        shell,
        actions.again(
            shell.access, job_named(shell, shell.options.batch), undone=shell.options.undone
        ),
    )
