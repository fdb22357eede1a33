"""The `stackyard` command: Django's management commands, on a home that is ready for them."""

import difflib
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand, CommandError

from project.errors import Refused
from project.site import keys

OWN_PACKAGES = ("project", "nodes", "stacks")
USAGE = "usage: stackyard COMMAND [ARGUMENTS]"
# Of Django's own commands, these use the data. The others are tools for developers.
NEED_DATA = {"changepassword", "clearsessions", "createsuperuser", "dumpdata", "shell"}
DJANGO_OPTIONS = {
    *("--version", "--verbosity", "--settings", "--pythonpath"),
    *("--traceback", "--no-color", "--force-color"),
}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
    try:
        sys.exit(_run(sys.argv[1:]))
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
        case ["help", name]:
            return _execute(name, ["--help"])
    return _execute(arguments[0], arguments[1:])


def _execute(name: str, arguments: list[str]) -> int:
    module = name.replace("-", "_")
    if module not in get_commands():
        close = difflib.get_close_matches(name, _own_commands(), n=1)
        hint = f'Did you mean "{close[0]}"?' if close else "`stackyard --help` lists them."
        print(f'{USAGE}\nerror: "{name}" is not a command. {hint}', file=sys.stderr)
        return 2
    with _starting():
        command = _load(module)
    is_own = name.replace("_", "-") in _own_commands()
    if is_own:
        command.requires_system_checks = []  # They import every view. CI runs them.
        command.suppressed_base_arguments = DJANGO_OPTIONS
    if (is_own or module in NEED_DATA) and _will_run(command, name, arguments):
        from project.site.preparation import prepare  # Models need Django to be set up.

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


def _own_commands() -> list[str]:
    return sorted(
        module.replace("_", "-")
        for module, app in get_commands().items()
        if app.partition(".")[0] in OWN_PACKAGES
    )


def _overview() -> str:
    lines = [f"  {name:<14}{_load(name.replace('-', '_')).help}" for name in _own_commands()]
    more = "`stackyard COMMAND --help` says more. Django's commands, such as `shell`, work too."
    return "\n".join([USAGE, "", *lines, "", more])


@contextmanager
def _starting() -> Iterator[None]:
    """What imports make lives for ever, so the garbage collector need never look at it."""
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
