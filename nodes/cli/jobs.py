"""Names a job on the command line."""

from project.errors import Refused
from project.jobs.models import Job
from project.shell.verbs import Shell

ID_HELP = "its id, or the start of that, as `job list` shows it"


def job_named(shell: Shell, start: str) -> Job:
    ids = shell.access.network.jobs.values_list("id", flat=True)
    matching = [
        each for each in ids.filter(id__istartswith=start[:8]) if str(each).startswith(start)
    ]
    if len(matching) != 1:
        raise Refused(
            f'{"Several jobs have" if matching else "No job has"} an id that starts with "{start}".'
        )
    return Job.objects.get(id=matching[0])
