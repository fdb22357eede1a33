from django.db import close_old_connections

from project.celery import app
from project.jobs.turn import take_turn


@app.task(name="run_job", ignore_result=True)
def run_job(job_id: str) -> None:
    close_old_connections()
    take_turn(job_id)
