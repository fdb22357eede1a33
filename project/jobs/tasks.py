from celery import signals
from django.db import close_old_connections

from project import memory
from project.celery import app
from project.jobs.turn import take_turn

signals.task_prerun.connect(memory.work_begins)
signals.task_postrun.connect(memory.work_ends)


@app.task(name="run_job", ignore_result=True)
def run_job(job_id: str) -> None:
    close_old_connections()
    take_turn(job_id)
