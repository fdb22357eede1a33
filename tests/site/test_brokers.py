import ssl
import threading
from contextlib import suppress
from queue import Empty

import pytest
from kombu import Connection

from project.site import environment
from tests.labs.site import Installation


def test_the_file_transport_never_shows_a_reader_half_a_message(tmp_path):
    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))

    def connect():
        transport = "project.site.file_transport:Transport"
        return Connection(transport=transport, transport_options=options)

    def publish():
        with connect() as connection, connection.SimpleQueue("jobs", no_ack=True) as queue:
            for number in range(300):
                queue.put([number, "x" * 100_000])

    received = []
    with connect() as connection, connection.SimpleQueue("jobs", no_ack=True) as queue:
        publisher = threading.Thread(target=publish)
        publisher.start()
        while publisher.is_alive() or queue.qsize():
            with suppress(Empty):
                received.append(queue.get_nowait().payload[0])
    assert sorted(received) == list(range(300))


def test_publishing_to_a_broker_that_is_down_fails_without_a_retry(tmp_path):
    code = """
import kombu.utils.functional
from project.celery import app
kombu.utils.functional.sleep = None  # A wait for a retry would be a TypeError.
try:
    app.send_task("run_job", ["1"])
except Exception as error:
    print(type(error).__name__)
"""
    assert Installation(tmp_path).python(code) == "OperationalError"


@pytest.mark.parametrize(
    ("query", "check"),
    [
        ("", ssl.CERT_REQUIRED),
        ("?ssl_ca_certs=ca.pem", ssl.CERT_REQUIRED),
        ("?ssl_cert_reqs=none", ssl.CERT_NONE),
    ],
)
def test_the_certificate_of_redis_is_checked_unless_the_url_says_not_to(monkeypatch, query, check):
    monkeypatch.setenv("REDIS_URL", f"rediss://:word@redis.invalid/0{query}")
    assert Connection(environment.broker_url(None)).ssl["ssl_cert_reqs"] == check
