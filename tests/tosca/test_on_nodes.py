"""A translation at work on real nodes."""

import pytest

from tests.labs.site import Site
from tests.tosca.samples import tosca

TEMPLATE = tosca("""
    node_templates:
      a: {type: Compute, capabilities: {os: {properties: {distribution: debian, version: 12}}}}
      b: {type: Compute}
      pages:
        type: WebServer
        artifacts: {page: page.txt}
        capabilities: {data_endpoint: {properties: {port: 8000, protocol: http}}}
        requirements: [host: a]
        interfaces:
          Standard:
            start: {implementation: serve.sh, inputs: {page: {get_artifact: [SELF, page]}}}
      reader:
        type: SoftwareComponent
        requirements:
          - host: b
          - pages:
              node: pages
              relationship:
                type: ConnectsTo
                interfaces:
                  Configure:
                    pre_configure_source:
                      implementation: fetch.py
                      inputs:
                        address: {get_attribute: [TARGET, data_endpoint, ip_address]}
                        name: {get_operation_output: [TARGET, Standard, start, name]}
        interfaces: {Standard: {configure: read.sh}}
    outputs: {read: {value: {get_operation_output: [reader, Standard, configure, text]}}}
""")
FILES = {
    "page.txt": "from the artifact",
    "serve.sh": """#!/bin/sh -e
        cd "$(dirname "$page")"
        setsid python3 -m http.server 8000 >/dev/null 2>&1 </dev/null &
        until python3 -c 'import socket; socket.create_connection(("127.0.0.1", 8000))'; do :; done
        export name="$(basename "$page")"
    """,
    "fetch.py": "#!/usr/bin/env python3\nimport os, urllib.request as r\n"
    "r.urlretrieve('http://{address}:8000/{name}'.format(**os.environ), '/srv/read')\n",
    "read.sh": 'export text="$(cat /srv/read)"\n',
}


@pytest.mark.slow
def test_an_artifact_is_served_by_one_node_and_read_by_another(tmp_path):
    with Site(tmp_path, containers=True) as site:
        body = {"provider": "local", "template": TEMPLATE, "files": FILES}
        job = site.api("PUT", "networks/default/stacks/app", body).json()["job"]["id"]
        while (state := site.api("GET", f"jobs/{job}?wait=30").json())["status"] in (
            "queued",
            "running",
        ):
            pass
        assert state["status"] == "succeeded", state
        assert site.json("stack", "show", "app")["outputs"] == {"read": "from the artifact"}
        site.command("stack", "delete", "app", "--yes")
