"""The verbs of `stack` that change one: each shows its plan, asks, and follows the job."""

import shlex
import sys
from collections.abc import Callable
from typing import Any

from nodes.cli.following import finish, follow
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity
from project.errors import Refused
from project.jobs.models import Job, Status
from project.shell.lines import Styled, error
from project.shell.verbs import Shell, Unsuccessful
from stacks import actions, reports
from stacks.cli import text
from stacks.engine.request import Request
from stacks.engine.revisions import data_loss_message

Locate = Callable[[Diagnostic], Diagnostic]


def planned(shell: Shell, request: Request, locate: Locate) -> Job:
    """Raises Refusal if the plan stops."""
    job = finish(shell, actions.plan(shell.access, request))
    if job.result["blocked"]:
        raise _refusal(shell, request, job.result["plan"], locate)
    return job


def carry_out(shell: Shell, request: Request, locate: Locate = lambda same: same) -> None:
    options = shell.options
    shell.require_a_way_to_ask()
    rollback = getattr(options, "rollback", False)
    if options.yes and options.json:  # Nobody will read a plan, and the job makes its own.
        request.allow_data_loss, request.rollback_on_failure = options.allow_data_loss, rollback
        job = actions.deploy(shell.access, request)
    else:
        plan = planned(shell, request, locate)
        provider = shell.access.network.providers.get(id=request.provider_id)
        title = f"{request.words.capitalize()} {request.name} on {provider}"
        shell.say(Styled((title, "bold")), *text.plan(plan.result["plan"]), "")
        _ask(shell, request, plan.result["plan"]["data_loss"])
        job = actions.deploy_plan(
            shell.access, plan, allow_data_loss=True, rollback_on_failure=rollback
        )
    follow(shell, job, quietly=options.json and not sys.stderr.isatty())
    stack = shell.access.network.stacks.filter(id=request.stack_id).first()
    if "diagnostics" in job.result and "mandate" not in job.result:
        raise _refusal(shell, request, job.result, locate)
    if stack is None:
        raise Refused(job.error or "The stack was never made.")
    detail = reports.stack_detail(shell.access, stack, reveal=getattr(options, "reveal", False))
    shell.answer(detail, lambda document: ["", *text.stack(document)])
    if job.status != Status.SUCCEEDED:
        shell.say("")
        shell.warn(error(job.error or "Cancelled."))
        if stack.failed:
            shell.warn(f"`stackyard stack retry {stack}` goes on from where it stopped.")
        raise Unsuccessful


def _ask(shell: Shell, request: Request, losses: list[str]) -> None:
    if losses and not shell.options.allow_data_loss:
        if shell.options.yes:
            raise Refused(data_loss_message(losses))
        shell.confirm("Data will be lost. Type the stack's name to go ahead:", request.name)
    else:
        shell.confirm("Go ahead?")


def _refusal(shell: Shell, request: Request, result: dict[str, Any], locate: Locate) -> Refusal:
    provider = shell.access.network.providers.get(id=request.provider_id)
    for what, asked in sorted({(each["what"], each["asked"]) for each in result["unknown_names"]}):
        command = f"stackyard provider alias {provider} {what} {shlex.quote(asked)} {what.upper()}"
        shell.warn(f"To use another {what} in its place, now and later: {command}")
    return Refusal(
        *(
            locate(
                Diagnostic(
                    Severity(d["severity"]),
                    Position(d["file"], d["line"], d["column"]),
                    d["message"],
                )
            )
            for d in result["diagnostics"]
        )
    )
