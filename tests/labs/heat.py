"""The real Heat on loopback, over MariaDB, with no Keystone and no cloud.

It is set to be as quick as it can: the legacy engine, in the API's process, without its pauses.
"""

import getpass
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

from tests.labs.processes import Process, free_port

SETTINGS = """
[DEFAULT]
host = lab
transport_url = fake://
rpc_response_timeout = 600
convergence_engine = false
keystone_backend = heat.engine.clients.os.keystone.fake_keystoneclient.FakeKeystoneClient
deferred_auth_method = password
auth_encryption_key = {secret}
max_resources_per_stack = -1
max_events_per_stack = 0
max_template_size = 16777216
max_json_body_size = 33554432
plugin_dirs = {folder}/empty
environment_dir = {folder}/empty
template_dir = {folder}/empty
default_log_levels = heat=WARN,oslo=WARN,oslo_messaging=WARN,sqlalchemy=WARN,stevedore=ERROR
[database]
connection = mysql+pymysql://heat:{secret}@127.0.0.1:{port}/heat
max_pool_size = 64
[paste_deploy]
flavor = noauth
api_paste_config = {venv}/etc/heat/api-paste.ini
[oslo_messaging_notifications]
driver = noop
[oslo_policy]
policy_file = {folder}/policy.json
"""
# With no Keystone, callers have the role admin alone, and none that it would imply.
POLICY = """
import json, re
from heat import policies

rules = {rule.name: rule.check_str for rule in policies.list_rules()}
print(re.sub("role:(reader|member)", "role:admin", json.dumps(rules)))
"""
# Heat ships only a WSGI application.
SERVER = """
import functools, sys

import heat.cmd.engine  # It picks the threading back end, so it comes first.
from cheroot.wsgi import Server
from heat.api.openstack import wsgi
from heat.engine import scheduler, service

port = int(sys.argv.pop())
application = wsgi.init_application()
# Heat 27 never forgets a finished thread, and would hang at a stack's thousandth event.
group = service.ThreadGroup
group.__init__ = functools.partialmethod(group.__init__, max_threads=10**6)
scheduler.ENABLE_SLEEP = False
service.EngineService("lab", "engine").start()
server = Server(("127.0.0.1", port), application)
server.prepare()
print("Listening", flush=True)
server.serve()
"""


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _mariadb(folder, port, secret):
    (folder / "init.sql").write_text(
        "CREATE DATABASE heat CHARACTER SET utf8mb3;\n"
        f"CREATE USER heat@'127.0.0.1' IDENTIFIED BY '{secret}';\n"
        "GRANT ALL ON heat.* TO heat@'127.0.0.1';\n"
    )
    both = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
    both += [f"--user={getpass.getuser()}", "--skip-name-resolve"]
    _run("mariadb-install-db", *both, "--skip-test-db")
    command = ["mariadbd", *both, f"--socket={folder}/socket", f"--init-file={folder}/init.sql"]
    command += ["--bind-address=127.0.0.1", f"--port={port}", "--max-connections=1000"]
    command += ["--innodb-buffer-pool-size=256M", "--innodb-flush-log-at-trx-commit=2"]
    return Process(command, folder / "mariadb.log", ["ready for connections"])


@contextmanager
def running(venv, folder):
    """Gives the API's address. `venv` holds Heat, PyMySQL and cheroot; MariaDB is on PATH."""
    (folder / "empty").mkdir(parents=True)
    secret, database_port, port = secrets.token_hex(16), free_port(), free_port()
    python, settings = venv / "bin/python", folder / "heat.conf"
    settings.write_text(
        SETTINGS.format(venv=venv, folder=folder, secret=secret, port=database_port)
    )
    (folder / "policy.json").write_text(_run(python, "-I", "-c", POLICY))
    database = _mariadb(folder, database_port, secret)
    command = [python, "-I", "-c", SERVER, "--config-file", settings, port]
    server = Process(command, folder / "heat.log", ["Listening"])
    with ExitStack() as cleanup:
        cleanup.callback(database.stop)
        cleanup.callback(server.stop)
        database.start()
        _run(venv / "bin/heat-manage", "--config-file", settings, "db_sync")
        server.start()
        yield f"http://127.0.0.1:{port}/v1/admin"
