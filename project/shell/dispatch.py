"""Runs one of Django's management commands, on a home that is ready for it."""

import gc
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from project import memory
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.shell.usage import COMMANDS, show_help
from project.site import keys, storage

# Of Django's own commands, these use the data. The others are tools for developers.
NEED_DATA = {"changepassword", "clearsessions", "createsuperuser", "dumpdata", "shell"}
# Of ours, these take the database as they find it: old, broken, or not there.
UNPREPARED = {"backup", "doctor", "restore"}
DJANGO_OPTIONS = {
    *("--version", "--verbosity", "--settings", "--pythonpath"),
    *("--traceback", "--no-color", "--force-color"),
}


def run(arguments: list[str]) -> int:
    """Gives the exit status, or raises Refused."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except ImproperlyConfigured as error:
        raise Refused(str(error)) from None
    except (OSError, DatabaseError) as error:
        if words := storage.for_operators(error):
            raise Refused(words) from None
        raise


def _dispatch(arguments: list[str]) -> int:
    match arguments:
        case ["keys", "generate"]:  # Before the settings, which may be lacking these keys.
            print(keys.new_variables())
            return 0
        case ["help", name, *verb]:
            return _execute(name, [*verb, "--help"])
        case ["doctor", *options]:
            return _doctor(options)
    return _execute(arguments[0], arguments[1:])


def _doctor(options: list[str]) -> int:
    from project.operating import findings

    try:
        return _execute("doctor", options)
    except (ImproperlyConfigured, OSError, ValueError) as error:  # The settings did not load.
        found = findings.fault(str(error), "Correct that. Until then, nothing else is checked.")
        return findings.show([("settings", found)], "--json" in options)


def _execute(name: str, arguments: list[str]) -> int:
    module, about = name.replace("-", "_"), COMMANDS.get(name.replace("_", "-"))
    with _starting():
        django.setup()
        if module not in get_commands():
            return _unknown(name, "stackyard", "command", COMMANDS)
        command = load_command_class(get_commands()[module], module)
    if about:
        command.help = about
        command.requires_system_checks = []  # They import every view. CI runs them.
        command.suppressed_base_arguments = DJANGO_OPTIONS
    from project.shell.verbs import VerbCommand  # Models need Django to be set up.

    if isinstance(command, VerbCommand):
        match arguments:
            case [] | ["help" | "--help" | "-h"]:
                return show_help(command.overview(name), is_asked_for=bool(arguments))
            case [verb, *_] if verb not in command.verbs.all:
                return _unknown(verb, f"stackyard {name}", "verb", command.verbs.all)
        command.chosen = arguments[0]
    needs_data = (about or module in NEED_DATA) and module not in UNPREPARED
    with ExitStack() as held:
        if needs_data and _will_run(command, name, arguments):
            from project.site.preparation import prepare

            held.enter_context(settings.DATA.lock("use", shared=True))  # Keeps a restore out.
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


def _unknown(word: str, program: str, what: str, known: Collection[str]) -> int:
    hint = did_you_mean(word, known) or f" `{program} --help` lists them."
    usage = f"usage: {program} {what.upper()} [ARGUMENTS]"
    print(f'{usage}\nerror: "{word}" is not a {what}.{hint}', file=sys.stderr)
    return 2


@contextmanager
def _starting() -> Iterator[None]:
    """What imports make lives for ever, so the garbage collector need never look at it."""
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(memory.USUAL, 3)
    gc.enable()
