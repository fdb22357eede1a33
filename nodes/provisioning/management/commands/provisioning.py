from collections.abc import Iterator
from typing import Any

from django.template.defaultfilters import pluralize

from nodes.batches.actions import refusing_bad_values
from nodes.provisioning import local_files, reports, setup
from nodes.provisioning.remotes import Remote
from project.shell.files import read_text
from project.shell.verbs import Shell, VerbCommand, Verbs, argument, flag

verb = Verbs()
SOURCE = argument("source", help="`project`, `identities`, or the name of a package")


def _show(shell: Shell) -> None:
    shell.answer(reports.of_setup(shell.access), _lines)


def _lines(report: dict[str, Any]) -> Iterator[str]:
    count = len(report["bootstrap"].splitlines())
    yield f"bootstrap script: {f'{count} line{pluralize(count)}' if count else 'none'}"
    for name, each in report["sources"].items():
        words = (each["git"], each["revision"]) if "git" in each else each["contents"]
        yield f"{name}: {' '.join(words)}".strip()
    for group, files in report["run_lists"].items():
        yield f"run list of {group}: {' '.join(files)}"


@verb("show")
def show(shell: Shell) -> None:
    """Show the bootstrap script, the sources and the run lists."""
    _show(shell)


@verb("script", argument("file", help="an empty one removes the script"))
def script(shell: Shell) -> None:
    """Set the network's bootstrap script."""
    setup.set_script(shell.access, read_text(shell.options.file))
    _show(shell)


@verb("upload", SOURCE, argument("file", metavar="PATH", help="a folder, an archive or one file"))
def upload(shell: Shell) -> None:
    """Store files as a source."""
    name = shell.options.source
    setup.upload(shell.access, name, local_files.uploads(shell.options.file, name))
    _show(shell)


@verb(
    "git",
    SOURCE,
    argument("url"),
    argument("--revision", default="", help="a branch, a tag or a commit; default: HEAD"),
    argument("--secret-file", metavar="FILE", help="a token, or for SSH a private key"),
    argument("--host-key", default="", help="for SSH, a line as in known_hosts"),
    flag("--allow-host", "the repository may be on Stackyard's own host"),
)
def git(shell: Shell) -> None:
    """Make a git repository a source."""
    options = shell.options
    with refusing_bad_values():
        remote = Remote(
            git=options.url,
            revision=options.revision,
            secret=read_text(options.secret_file) if options.secret_file else None,
            host_key=options.host_key,
            allow_host=options.allow_host,
        )
    setup.set_repository(shell.access, options.source, remote)
    _show(shell)


@verb("remove", SOURCE)
def remove(shell: Shell) -> None:
    """Remove a source. Nodes keep their copies until they are seeded again."""
    setup.remove_source(shell.access, shell.options.source)
    _show(shell)


@verb("run-list", argument("group"), argument("files", nargs="*", metavar="FILE"))
def run_list(shell: Shell) -> None:
    """Set the files of the project that a group's nodes run, in order. None removes the list."""
    setup.set_run_list(shell.access, shell.options.group, shell.options.files)
    _show(shell)


class Command(VerbCommand):
    verbs = verb
