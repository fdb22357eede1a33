"""Prometheus metrics. They are read from the database, so every process gives the same."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Min, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from project.jobs.control import live_workers
from project.jobs.models import QUEUES, Event, Job
from project.networks.models import AuditRecord
from project.site import storage

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        for path in settings.METRICS:
            yield from import_string(path)()


def exposition() -> bytes:
    return generate_latest(_Site())


def gauge(name: str, words: str, value: float) -> Metric:
    return GaugeMetricFamily(f"stackyard_{name}", words, value)


def counted(name: str, words: str, rows: QuerySet[Any], **labels: str) -> Metric:
    """How many rows have each value of the fields, which must have few."""
    family = GaugeMetricFamily(f"stackyard_{name}", words, labels=list(labels))
    groups = rows.order_by(*labels.values()).values_list(*labels.values()).annotate(Count("pk"))
    for *values, count in groups:
        family.add_metric(values, count)
    return family


def of_site() -> Iterator[Metric]:
    now, active = timezone.now(), Job.objects.active()
    workers = GaugeMetricFamily("stackyard_workers", "Live workers.", labels=["queue"])
    for queue in QUEUES:  # Each, so that an alert can see a zero.
        workers.add_metric([queue], live_workers(queue).count())
    yield workers
    yield counted("jobs_active", "Unfinished jobs.", active, queue="queue", status="status")
    ended = Job.objects.filter(pruned=False, finished_at__gte=now - timedelta(hours=1))
    yield counted("jobs_ended_last_hour", "Jobs that ended.", ended, kind="kind", status="status")
    since = active.filter(started_at=None).aggregate(since=Min("created_at"))["since"] or now
    waited = (now - since).total_seconds()
    yield gauge("queue_wait_seconds", "The age of the oldest job that has not begun.", waited)
    last = Event.objects.aggregate(last=Max("id"))["last"] or 0  # Counting them would be slow.
    yield CounterMetricFamily("stackyard_events", "Events written.", last)
    yield gauge("home_free_bytes", "Room on the data directory's disk.", storage.free_bytes())
    backup = AuditRecord.objects.filter(network=None, action="site.backup").first()
    when = backup.at.timestamp() if backup else 0
    yield gauge("last_backup_timestamp_seconds", "When a backup was last made, or 0.", when)
