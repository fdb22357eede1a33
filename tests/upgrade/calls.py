"""The ways to a Site that the maker and the test share."""

import re

import boto3
import requests

NETWORK = "lab"
"""Not `default`, whose providers depend on the machine."""
ENVIRONMENT = {"STACKYARD_URL": "http://stackyard.invalid"}
"""So that links are the same on whichever port it listens."""


def call(site, method, path, /, **body):
    answer = site.api(method, f"networks/{NETWORK}/{path}", body or None)
    assert answer.ok, f"{method} {path}: {answer.text}"
    return answer.json() if answer.content else None


def run(site, method, path, /, ends="succeeded", **body):
    finish(site, call(site, method, path, **body)["job"]["id"], ends)


def finish(site, job_id, ends="succeeded"):
    job = site.api("GET", f"jobs/{job_id}?wait=80").json()
    assert job["status"] == ends, job


def submit(browser, page, **fields):
    """Sends the form of a page that a requests.Session has got."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)', page.text)[1]
    answer = browser.post(page.url, fields | {"csrfmiddlewaretoken": token})
    assert answer.ok and answer.history, answer.text
    return answer


def send_signal(site, handle, name):
    body = {"Status": "SUCCESS", "UniqueId": name, "Data": name}
    requests.put(f"http://127.0.0.1:{site.signal_port}{handle}", json=body).raise_for_status()


def cloudformation(site, key):
    return boto3.client(
        "cloudformation",
        region_name="us-east-1",
        endpoint_url=f"{site.url}/cloudformation/",
        aws_access_key_id=key["access_key_id"],
        aws_secret_access_key=key["secret_access_key"],
    )
