"""What needs the template language is imported by its verb, so that the others start sooner."""

from datetime import timedelta

from nodes.cli.following import finish, follow
from project.documents.diagnostics import did_you_mean
from project.errors import Refused
from project.jobs.reports import event_report, job_report
from project.shell.lines import Table, event, moment
from project.shell.verbs import YES, Shell, VerbCommand, Verbs, argument, flag, pair
from stacks import actions, reports
from stacks.cli import text
from stacks.cli.changes import Locate, carry_out, planned
from stacks.cli.options import inputs
from stacks.engine.request import Request
from stacks.models import Revision, Stack, StoredBundle

verb = Verbs()

NAME = argument("name", metavar="NAME", help="the stack's name")
REVEAL = flag("--reveal", "show secret outputs; the audit trail records it")
CONSENT = (YES, flag("--allow-data-loss", "go ahead even if a volume is destroyed"))
TEMPLATE = (
    argument("file", metavar="FILE", help="a template, a zip or a CSAR"),
    inputs,
    argument("--provider", metavar="NAME", help="default: the stack's own, or the only real one"),
    argument(
        "--rename",
        type=pair,
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="the resource NEW is the one that was called OLD",
    ),
    flag("--reset-parameters", "parameters that are not given go back to their defaults"),
)


class Command(VerbCommand):
    verbs = verb


def _stack(shell: Shell) -> Stack:
    stacks, name = shell.access.network.stacks.live(), shell.options.name
    if stack := stacks.filter(name=name).first():
        return stack
    hint = did_you_mean(name, stacks.values_list("name", flat=True))
    raise Refused(f'There is no stack "{name}".{hint}')


def _revision(stack: Stack, number: int) -> Revision:
    if revision := stack.revisions.filter(number=number).first():
        return revision
    raise Refused(f"The stack {stack} has no revision {number}.")


def _request(shell: Shell) -> tuple[Request, Locate]:
    from stacks.cli.files import Source

    options, access = shell.options, shell.access
    source = Source(options.file, options, shell.sources)
    request = actions.request_deploy(
        access,
        options.name,
        actions.find_provider(access, options.provider, options.name),
        StoredBundle.store(access.network, source.bundle()),
        dict(options.parameter),
        renames=options.rename,
        keep_parameters=not options.reset_parameters,
    )
    return request, source.located


@verb("plan", NAME, *TEMPLATE)
def plan(shell: Shell) -> None:
    """Show what a deploy would do."""
    shell.answer(planned(shell, *_request(shell)).result["plan"], text.plan)


@verb("deploy", NAME, *TEMPLATE, *CONSENT, REVEAL, flag("--rollback", "roll back if it fails"))
def deploy(shell: Shell) -> None:
    """Create a stack, or update it."""
    carry_out(shell, *_request(shell))


@verb("list")
def list_stacks(shell: Shell) -> None:
    """List the stacks."""
    if_none = "No stacks. `stackyard stack deploy NAME FILE` makes one."
    shell.answer(reports.stack_list(shell.access), text.stacks, if_none)


@verb("show", NAME, REVEAL)
def show(shell: Shell) -> None:
    """Show a stack's status, resources and outputs."""
    detail = reports.stack_detail(shell.access, _stack(shell), reveal=shell.options.reveal)
    shell.answer(detail, text.stack)


@verb("events", NAME)
def events(shell: Shell) -> None:
    """Show what has happened to a stack, oldest first."""
    stacks = shell.access.network.stacks.filter(name=shell.options.name)
    stack = stacks.order_by("created_at").last() or _stack(shell)
    found = [event_report(each) for each in reports.events_of(stack)]
    if stack.has_pruned_events:
        shell.warn("The events of older jobs have been pruned.")
    shell.answer(found, lambda each: map(event, each))


@verb(
    "delete",
    NAME,
    *CONSENT,
    argument("--leave", action="append", default=[], metavar="RESOURCE", help="leave it behind"),
)
def delete(shell: Shell) -> None:
    """Delete a stack. A deploy under way is cancelled first."""
    carry_out(shell, actions.request_delete(_stack(shell), shell.options.leave))


@verb("retry", NAME, *CONSENT)
def retry(shell: Shell) -> None:
    """Go on from where a failed or cancelled job stopped."""
    carry_out(shell, actions.request_retry(_stack(shell)))


@verb("rollback", NAME, *CONSENT)
def rollback(shell: Shell) -> None:
    """Take a failed stack back to the last revision that succeeded."""
    carry_out(shell, actions.request_rollback(_stack(shell)))


@verb(
    "scale",
    NAME,
    argument("resource", metavar="RESOURCE", help="a scaling group, or one of its policies"),
    argument("size", type=int, nargs="?", metavar="SIZE", help="for a group"),
    *CONSENT,
)
def scale(shell: Shell) -> None:
    """Change the size of a scaling group."""
    from stacks import scaling

    options = shell.options
    carry_out(shell, scaling.request_scale(_stack(shell), options.resource, options.size))


@verb("cancel", NAME)
def cancel(shell: Shell) -> None:
    """Stop what is being done to a stack."""
    stack = _stack(shell)
    follow(shell, job := actions.cancel(shell.access, stack), quietly=True)
    shell.answer(job_report(job), lambda each: ["{title}: {status}".format_map(each)])


@verb("revisions", NAME)
def revisions(shell: Shell) -> None:
    """List who deployed what."""
    found = [reports.revision_report(each) for each in _stack(shell).revisions.all()]
    rows = [(each["number"], moment(each["at"]), each["actor"], each["note"]) for each in found]
    shell.answer(found, lambda _: [Table(rows, ("REVISION", "AT", "BY", "NOTE"))])


@verb(
    "diff",
    NAME,
    argument("old", type=int, metavar="OLD", help="a revision's number"),
    argument("new", type=int, metavar="NEW", help="another"),
)
def diff(shell: Shell) -> None:
    """Compare two revisions."""
    from stacks.history import compare

    stack = _stack(shell)
    lines = compare(_revision(stack, shell.options.old), _revision(stack, shell.options.new))
    shell.answer({"diff": lines}, lambda _: text.diff(lines or ["Nothing differs."]))


@verb(
    "return", NAME, argument("revision", type=int, metavar="REVISION", help="its number"), *CONSENT
)
def return_to(shell: Shell) -> None:
    """Deploy an earlier revision again."""
    stack = _stack(shell)
    carry_out(shell, actions.request_return(stack, _revision(stack, shell.options.revision)))


@verb(
    "drift",
    NAME,
    argument("--every", type=int, metavar="MINUTES", help="schedule checks; 0 ends them"),
)
def drift(shell: Shell) -> None:
    """Compare a stack with what the provider really has."""
    stack, minutes = _stack(shell), shell.options.every
    if minutes is not None:
        every = timedelta(minutes=max(min(minutes, 10**9), -1)) if minutes else None
        actions.schedule_drift_checks(shell.access, stack, every)
    found = finish(shell, actions.check_drift(shell.access, stack)).result["drift"]
    shell.answer({"name": stack.name, "drifted": bool(found), "drift": found}, text.drift)


@verb("repair", NAME, *CONSENT)
def repair(shell: Shell) -> None:
    """Undo the drift that the last check found."""
    carry_out(shell, actions.request_repair(_stack(shell)))


@verb("protect", NAME, flag("--off", "lift the protection"))
def protect(shell: Shell) -> None:
    """Protect a stack from deletion."""
    actions.protect(shell.access, stack := _stack(shell), not shell.options.off)
    words = f"{stack} is {'' if stack.protected else 'not '}protected from deletion."
    shell.answer(reports.stack_summary(stack), lambda _: [words])
