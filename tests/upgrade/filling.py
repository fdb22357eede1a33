"""Fills a running Site as its users would: by commands, pages and the two APIs."""

import base64
import re
import socket
from urllib.parse import urlsplit

import requests

from tests.labs.processes import wait_until
from tests.teams.authenticator import code_for
from tests.upgrade import samples
from tests.upgrade.calls import NETWORK, call, cloudformation, run, send_signal, submit


def fill(site):
    """Returns the credentials that were handed out, which a later version must still take."""
    add_network(site)
    credentials = {"token": site.token, "member": add_member(site)}
    add_nodes(site)
    add_settings(site)
    add_machine(site)
    add_stacks(site)
    credentials["access_key"] = use_cloudformation(site)
    credentials["parked"] = park_a_job(site)
    return credentials


def add_network(site):
    browser = requests.Session()
    submit(browser, browser.get(site.sign_in_link()))
    submit(browser, browser.get(f"{site.url}/admin/networks/network/add/"), name=NETWORK)
    site.api("DELETE", "networks/default/providers/local")  # Only some machines have it.


def add_member(site):
    call(site, "POST", "invitations", role="viewer", note="Still open")
    link = call(site, "POST", "invitations", role="operator")["link"]
    browser, password = requests.Session(), samples.PASSWORD
    page = browser.get(site.url + urlsplit(link).path)
    submit(browser, page, username="ada", password1=password, password2=password)
    page = browser.get(f"{site.url}/account/two-factor/totp/activate/")
    key = re.search(r'class="secret">(\w+)', page.text)[1]
    submit(browser, page, code=code_for(key))
    return {"login": "ada", "password": password, "two_factor": key}


def add_nodes(site):
    call(
        site, "POST", "providers/simulator/aliases", what="image", pattern="ami-*", target="debian"
    )
    call(site, "POST", "flavors/apply", file=samples.FLAVORS)
    options = {
        "provider": "simulator",
        "image": "debian",
        "user_data": f"#!/bin/sh\n: {samples.SECRET}",
    }
    call(site, "PUT", "profiles/base", options=options)
    call(
        site, "PUT", "profiles/web", extends="base", options={"flavor": "g1.lab", "groups": ["web"]}
    )
    run(site, "POST", "profiles/web/launches", count=2)
    run(site, "POST", "states", content=samples.STATES)
    run(site, "POST", "actions/stop", references=["web-2"])
    run(site, "POST", "actions/image", references=["web-2"], name="golden")
    run(site, "POST", "batches/command", references=["web-1"], command="uptime", ends="failed")


def add_machine(site):
    """One that never answers, since a real one would tell of the machine that this runs on."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"ops@127.0.0.1:{closed.getsockname()[1]}"
        run(
            site,
            "POST",
            "machines",
            source=f"rack {address}",
            key="default",
            jump=address,
            ends="failed",
        )
        run(site, "POST", "provisioning/runs", references=["rack"], timeout=1, ends="failed")


def add_settings(site):
    call(site, "POST", "groups/production", holds=["web"])
    for layer in "", "?group=web", "?node=web-1":
        settings = {"motd": f"Grüße{layer}", "db": {"port": 5432, "password": samples.SECRET}}
        call(site, "PUT", f"settings{layer}", settings=settings)
    call(site, "PUT", "attachments/licence.bin", data=base64.b64encode(bytes(range(256))).decode())
    call(site, "PUT", "provisioning/bootstrap", text="#!/bin/sh\necho ready\n")
    call(site, "PUT", "provisioning/sources/site/files", files={"web.sh": samples.BOOT})
    call(site, "PUT", "provisioning/run-lists/web", files=["site/web.sh"])


def add_stacks(site):
    def deploy(name, template, **more):
        run(site, "PUT", f"stacks/{name}", provider="simulator", template=template, **more)

    secret, files = {"password": samples.SECRET}, {"boot.sh": samples.BOOT}
    for size in 1, 2:
        deploy("heat", samples.HEAT, files=files, parameters=secret | {"size": size})
    deploy("tosca", samples.TOSCA, parameters=secret)
    deploy("cfn", samples.CLOUDFORMATION, parameters={"Password": samples.SECRET})
    call(site, "PUT", "stacks/cfn/protection", protected=True)
    run(site, "POST", "stacks/heat/drift")
    call(site, "POST", "catalog/ours/versions", stack="heat", note="As it runs")
    faults = [{"call": "create", "kind": "server", "name": "doomed", "effect": "break", "times": 1}]
    call(site, "PATCH", "providers/simulator", settings={"faults": faults})
    deploy("failed", samples.FAILING, ends="failed")


def use_cloudformation(site):
    key = site.json("access-key", "create", "admin", "--provider=simulator", f"--network={NETWORK}")
    client = cloudformation(site, key)
    stack = {"StackName": "aws", "TemplateBody": samples.CLOUDFORMATION}
    quickly = {"Delay": 1, "MaxAttempts": 90}

    def password(value):
        return [{"ParameterKey": "Password", "ParameterValue": value}]

    tags = [{"Key": "team", "Value": "web"}]
    client.create_stack(
        **stack, Parameters=password(samples.SECRET), Tags=tags, ClientRequestToken="a"
    )
    client.get_waiter("stack_create_complete").wait(StackName="aws", WaiterConfig=quickly)
    change = client.create_change_set(**stack, Parameters=password("another"), ChangeSetName="next")
    client.get_waiter("change_set_create_complete").wait(
        ChangeSetName=change["Id"], WaiterConfig=quickly
    )
    return key


def park_a_job(site):
    """It has had one of the two signals that it waits for."""
    slow = {"answer_signals": False}
    call(site, "POST", "providers", name="silent", driver="simulator", settings=slow)
    run(site, "PUT", "stacks/parked", provider="silent", template=samples.HANDLE)
    handle = urlsplit(call(site, "GET", "stacks/parked?reveal=true")["outputs"]["Url"]).path
    job = call(site, "PUT", "stacks/parked", template=samples.HANDLE + samples.WAIT)["job"]["id"]
    wait_until(lambda: "Wait" in site.api("GET", f"jobs/{job}/events").text, "the wait to begin")
    send_signal(site, handle, "first")
    return {"job": job, "handle": handle}
