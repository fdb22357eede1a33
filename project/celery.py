"""The Celery app. Its messages carry a job's id and nothing else."""

from typing import Any

from celery import Celery, signals
from django.apps import apps
from django.conf import settings
from django.db import connections

# Celery's own Django support puts the working directory first on the import path, so a command
# that is run in a stranger's folder of templates would import the stranger's code.
app = Celery("stackyard", fixups=[])
app.set_default()
app.autodiscover_tasks(lambda: [config.name for config in apps.get_app_configs()])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_max_retries=None,
    task_default_queue="jobs",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    # The sweep makes up for a lost message, so no publisher waits for a broker that is down,
    # and Redis keeps no copy of a message that it has handed out.
    task_publish_retry=False,
    broker_transport_options={
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 2,
        "ack_emulation": False,
    },
)
if settings.CELERY_BROKER_URL == "filesystem://":
    app.conf.update(
        broker_transport="project.site.file_transport:Transport",
        broker_transport_options={
            "data_folder_in": str(settings.DATA.queue),
            "data_folder_out": str(settings.DATA.queue),
            "control_folder": str(settings.DATA.queue),
            "polling_interval": 0.05,
        },
    )


def load_for_sending() -> None:
    """Celery imports these on first use, for which the first job would wait 0.15 s."""
    _ = app.connection_for_write().transport, app.backend, app.AsyncResult


@signals.task_postrun.connect
def _close_connections(**_: Any) -> None:
    """An idle slot holds no connection, so none goes stale when the database restarts."""
    for connection in connections.all(initialized_only=True):
        if not connection.in_atomic_block:
            connection.close()
