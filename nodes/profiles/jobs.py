from nodes.profiles.models import LAUNCH
from nodes.provisioning.jobs import add_nodes
from nodes.provisioning.making import Recipe
from project.jobs.registry import register
from project.jobs.run import Run


@register.job(LAUNCH)
async def launch(run: Run) -> None:
    recipe, names = run.job.payload["recipe"], run.job.payload["names"]
    await add_nodes(run, {key: Recipe(**recipe | {"name": name}) for key, name in names.items()})
