import threading
from contextlib import suppress
from queue import Empty

from kombu import Connection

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
