"""The Celery app. Its messages carry a job's id and nothing else."""

from celery import Celery

app = Celery("stackyard")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
