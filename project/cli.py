"""The `stackyard` command: Django's management commands, on a home that is ready for them."""

import gc
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand, CommandError

from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.shell.output import discard
from project.shell.usage import menu
from project.site import keys

ABOUT = "Deploys CloudFormation, Heat and TOSCA templates, and runs the nodes. Begin with `up`."
TOPICS = {
    "Stacks": ("stack", "template", "job", "provider"),
    "Nodes": ("node", "group", "settings", "provisioning", "profile", "flavor", "state", "network"),
    "Access": ("sign-in-link", "token", "access-key", "two-factor"),
    "Running Stackyard": ("up", "web", "worker", "signals", "keys"),
    "Upkeep (Django's commands, such as `shell`, work too)": (
        *("node-image", "node-revive", "reference"),
    ),
}
OWN = [name for names in TOPICS.values() for name in names]
# Of Django's own commands, these use the data. The others are tools for developers.
NEED_DATA = {"changepassword", "clearsessions", "createsuperuser", "dumpdata", "shell"}
DJANGO_OPTIONS = {
    *("--version", "--verbosity", "--settings", "--pythonpath"),
    *("--traceback", "--no-color", "--force-color"),
}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
        sys.exit(status)
    except BrokenPipeError:
        discard(sys.stdout)
        sys.exit(141)
    except (Refused, ImproperlyConfigured) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> int:
    if arguments == ["keys", "generate"]:  # Before the settings, which may be lacking these keys.
        print(keys.new_variables())
        return 0
    with _starting():
        django.setup()
    match arguments:
        case []:
            print(_overview(), file=sys.stderr)
            return 2
        case ["help" | "--help" | "-h"]:
            print(_overview())
            return 0
        case ["help", name, *verb]:
            return _execute(name, [*verb, "--help"])
    return _execute(arguments[0], arguments[1:])


def _execute(name: str, arguments: list[str]) -> int:
    module = name.replace("-", "_")
    if module not in get_commands():
        return _unknown(name, "stackyard", "command", OWN)
    with _starting():
        command = _load(module)
    from project.shell.verbs import VerbCommand  # Models need Django to be set up.

    if isinstance(command, VerbCommand):
        match arguments:
            case [] | ["help" | "--help" | "-h"]:
                print(command.overview(name), file=sys.stdout if arguments else sys.stderr)
                return 0 if arguments else 2
            case [verb, *_] if verb not in command.verbs.all:
                return _unknown(verb, f"stackyard {name}", "verb", command.verbs.all)
    is_own = name.replace("_", "-") in OWN
    if is_own:
        command.requires_system_checks = []  # They import every view. CI runs them.
        command.suppressed_base_arguments = DJANGO_OPTIONS
    if (is_own or module in NEED_DATA) and _will_run(command, name, arguments):
        from project.site.preparation import prepare

        prepare()
    command.run_from_argv(["stackyard", name, *arguments])
    return 0


def _will_run(command: BaseCommand, name: str, arguments: list[str]) -> bool:
    """False for wrong usage. For `--help`, this prints it and exits."""
    try:
        command.create_parser("stackyard", name).parse_args(arguments)
    except CommandError:
        return False
    return True


def _load(module: str) -> BaseCommand:
    return load_command_class(get_commands()[module], module)


def _unknown(word: str, program: str, what: str, known: Collection[str]) -> int:
    hint = did_you_mean(word, known) or f" `{program} --help` lists them."
    usage = f"usage: {program} {what.upper()} [ARGUMENTS]"
    print(f'{usage}\nerror: "{word}" is not a {what}.{hint}', file=sys.stderr)
    return 2


def _overview() -> str:
    with _starting():
        topics = {
            topic: {name: _load(name.replace("-", "_")).help for name in names}
            for topic, names in TOPICS.items()
        }
    return menu("stackyard COMMAND", ABOUT, topics)


@contextmanager
def _starting() -> Iterator[None]:
    """What imports make lives for ever, so the garbage collector need never look at it."""
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
