"""Galaxy roles and teardown operations on a real node."""

import pytest

from tests.fixtures.yard import bundle_of
from tests.tosca.samples import tosca

HOST = """
    node_templates:
      box:
        type: Compute
        interfaces: {Standard: {create: pack.sh}}
"""
APP = """\
      app:
        type: SoftwareComponent
        requirements: [host: box]
        artifacts:
          role: {type: tosca.artifacts.AnsibleGalaxy.role, file: "file:///srv/a.tgz,,greeter"}
        interfaces:
          Standard:
            inputs: {word: hello}
            create: play.yaml
            stop: stop.sh
            delete: delete.sh
"""
FILES = {
    "pack.sh": """#!/bin/sh -e
        mkdir -p /srv/a/tasks /srv/a/meta && cd /srv
        echo 'galaxy_info: {}' >a/meta/main.yml
        printf '%s\\n' '- shell: echo {{ word }} >>/srv/log' >a/tasks/main.yml
        tar czf a.tgz a
    """,
    "play.yaml": "- {hosts: localhost, connection: local, gather_facts: no, roles: [greeter]}\n",
    "stop.sh": 'echo "stop $word" >>/srv/log\n',
    "delete.sh": "echo delete >>/srv/log\n",
}


@pytest.mark.slow
def test_a_role_is_there_for_create_and_a_removed_node_is_stopped_then_deleted(local):
    try:
        for topology in (HOST + APP, HOST):
            local.deploy(bundle_of(tosca(topology), FILES))
        assert local.ssh(local.ids()["box"], "cat /srv/log") == "hello\nstop hello\ndelete\n"
    finally:
        assert local.delete().status == "succeeded"
