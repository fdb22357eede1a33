from nodes.states import runs
from nodes.states.models import STATES
from nodes.states.running.runner import Runner
from project.jobs.registry import register
from project.jobs.run import Run

register.remains[STATES] = runs.remains


@register.job(STATES)
async def run_states(run: Run) -> None:
    await Runner(run).run()
