"""From a file to a run, and from a preview to the run that applies it."""

from typing import Any, Final

from django.db.models import QuerySet

from nodes.groups import layers
from nodes.profiles import options
from nodes.states import actions
from nodes.states.models import STATES
from nodes.states.reading import read
from nodes.states.reading.secrecy import Secrecy
from nodes.states.state import Outcome
from project.errors import Refused
from project.jobs.masking import Masker
from project.jobs.models import Job
from project.jobs.reports import JobReport, job_report
from project.networks.access import Access
from project.networks.models import Role

PREVIEW: Final = "Preview: "
DESTROYS: Final = {"absent": "node", "volume_absent": "volume"}


def of_network(access: Access) -> QuerySet[Job]:
    return access.network.jobs.filter(kind=STATES)


def run_file(access: Access, file_name: str, content: bytes, *, test: bool) -> Job:
    access.require(Role.OPERATOR)  # Reading tells of the settings.
    settings = layers.of_network(access.network)
    secrecy = Secrecy(settings.secrets)
    states = read(
        file_name, content, settings.values, secrecy, lambda given: options.read(given).remarks
    )
    secrets = sorted({*settings.secrets, *secrecy.printed.secrets})
    title = f"{PREVIEW * test}Apply {file_name}"
    return actions.submit(access, states, test=test, title=title, secrets=secrets)


def doomed(preview: Job, outcomes: dict[str, Outcome]) -> list[tuple[str, Outcome]]:
    """Also what the preview would leave alone: guards and requisites are judged anew."""
    return [
        (DESTROYS[state.function], outcomes[state.key])
        for state in actions.states_of(preview)
        if state.function in DESTROYS and state.key in outcomes
    ]


def words_to_type(losses: list[tuple[str, Outcome]]) -> str:
    if len(losses) > 1:
        return f"destroy {len(losses)}"
    return losses[0][1]["name"] if losses else ""


def is_whole_preview(job: Job, outcomes: dict[str, Outcome]) -> bool:
    is_whole = len(outcomes) == len(actions.states_of(job))
    return actions.is_test(job) and is_whole and not (job.is_active or job.pruned)


def apply(access: Access, preview: Job, confirm: str = "") -> Job:
    """Runs the states as they were read for the preview, whatever the settings are now."""
    access.require(Role.OPERATOR)
    if preview.pruned:
        raise Refused("This preview has been pruned, so it cannot be applied. Make a new one.")
    outcomes = actions.outcomes(preview)
    if not is_whole_preview(preview, outcomes):
        raise Refused("Only a preview that has come to its end can be applied.")
    if (words := words_to_type(doomed(preview, outcomes))) and confirm.strip() != words:
        raise Refused(f'This can destroy data, so it must be confirmed with "{words}".')
    return actions.submit(
        access,
        actions.states_of(preview),
        test=False,
        title=preview.title.removeprefix(PREVIEW),
        secrets=actions.secrets_of(preview),
    )


def shown(outcomes: dict[str, Outcome], job: Job) -> dict[str, Outcome]:
    """Jinja may have put a secret into an id. A masked one is numbered, to stay unique."""
    mask = Masker(actions.secrets_of(job))
    return {
        key if mask(key) == key else f"{mask(key)} ({number})": outcome
        for number, (key, outcome) in enumerate(outcomes.items(), 1)
    }


def remains(job: Job) -> dict[str, Any]:
    """Of a pruned run's payload, only what names its outcomes, with the ids as they are shown."""
    outcomes = actions.outcomes(job)
    keys = dict(zip(outcomes, shown(outcomes, job), strict=True))
    states = [
        {"key": keys.get(each.key, ""), "function": each.function, "name": ""}
        for each in actions.states_of(job)
    ]
    return {**job.payload, "states": states, "secrets": []}


class StateRun(JobReport):
    test: bool
    results: dict[str, Outcome]


def report(job: Job) -> StateRun:
    return {
        **job_report(job),
        "test": actions.is_test(job),
        "results": shown(actions.outcomes(job), job),
    }
