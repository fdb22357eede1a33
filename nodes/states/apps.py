from django.apps import AppConfig


class StatesConfig(AppConfig):
    name = "nodes.states"

    def ready(self) -> None:
        from nodes.states.models import STATES
        from project.jobs.models import Job

        Job.pages[STATES] = "state-run"
