"""Debian's nginx. It is unpacked, since to install it would start a server on port 80."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.labs import needs
from tests.labs.processes import Process

FOLDER = needs.CACHE / "nginx"
MAIN = """
daemon off;
master_process off;
pid pid;
error_log stderr notice;
events {}
http {
    access_log access.log;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    include site.conf;
}
"""


def find():
    return shutil.which("nginx") or shutil.which(FOLDER / "usr/sbin/nginx")


def install():
    """It downloads, so it must come before pytest leaves the network."""
    if find():
        return
    print("Unpacking nginx", flush=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        script = 'apt-get download -qq nginx && dpkg-deb --extract nginx_*.deb "$0"'
        if subprocess.run(["sh", "-c", script, FOLDER], cwd=folder, check=False).returncode:
            print("Could not unpack nginx, so its tests cannot run.", flush=True)


def serving(folder, site):
    """`site` is the text of a file for `conf.d`."""
    program = find() or needs.unavailable("nginx is missing. `./run test --all` unpacks it.")
    Path(folder, "site.conf").write_text(site)
    Path(folder, "nginx.conf").write_text(MAIN)
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    return Process(command, Path(folder, "nginx.log"), ready=["getrlimit"])
