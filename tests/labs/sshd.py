"""Real sshd hosts: `with Lab() as lab: web, db = lab.hosts(2)`.

Each has its own address, host key, processes and files, which are a layer over the node image. They
share a network namespace that hangs off the tests' own, so to Stackyard they are other machines.
"""

import ipaddress
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nodes.drivers.containers import image
from nodes.drivers.containers.locks import locked
from nodes.ssh import keys
from tests.labs import containers
from tests.labs.processes import Process

USER = "ops"
"""May use sudo. The lab's key also signs in as `root`, and as `guest`, who may not."""
CONFIG = """\
ListenAddress {address}:{port}
HostKey /etc/ssh/host_key
AuthorizedKeysFile .ssh/authorized_keys
TrustedUserCAKeys /etc/ssh/authority.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
MaxStartups 200
PidFile none
Subsystem sftp internal-sftp
"""
# A host's root keeps no capability that reaches beyond the host's own files and processes.
START = """\
mount -t overlay overlay -o "lowerdir=$1,upperdir=upper,workdir=work" root
mount -t proc -o ro proc root/proc
mount -t tmpfs -o mode=755 tmpfs root/dev
for each in null zero random urandom tty; do cp -a /dev/$each root/dev; done
mkdir -p root/dev/pts root/dev/shm root/run/sshd
chmod 1777 root/dev/shm
mount -t devpts -o newinstance,ptmxmode=666,gid=5 devpts root/dev/pts
ln -s pts/ptmx /proc/self/fd root/dev
ln -s fd/0 root/dev/stdin; ln -s fd/1 root/dev/stdout; ln -s fd/2 root/dev/stderr
hostname "$2"
exec env -i PATH=/usr/sbin:/usr/bin setpriv --bounding-set \
-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+net_bind_service,+sys_chroot,\
+audit_write chroot root sh -c '/usr/sbin/sshd -De & wait'
"""
PREPARE = f"""\
useradd -m -s /bin/bash -p '*' {USER}
useradd -m -s /bin/bash -p '*' guest
echo '{USER} ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/lab
"""
HOMES = {"root": ("root", 0), USER: (f"home/{USER}", 1000), "guest": ("home/guest", 1001)}

_numbers = itertools.count()


def _unpacked():
    """The node image as a folder, which every run on this machine shares and none writes to."""
    root = image.tarball().with_suffix(".sshd")
    with locked(root.parent):
        if not root.exists():
            partial = Path(tempfile.mkdtemp(dir=root.parent))
            subprocess.run(["tar", "-xf", image.tarball(), "-C", partial], check=True)
            subprocess.run(["chroot", partial, "sh", "-ec", PREPARE], check=True)
            partial.rename(root)
    return root


class Host:
    def __init__(self, lab, name, address, port, local):
        self.lab, self.name, self.address, self.port = lab, name, address, port
        folder = lab.folder / address
        self._upper = folder / "upper"
        for each in ("upper/etc/ssh", "work", "root"):
            (folder / each).mkdir(parents=True)
        for home, owner in HOMES.values():
            file = self._write(f"{home}/.ssh/authorized_keys", lab.key.public + "\n")
            for path in (file, file.parent, file.parent.parent):
                os.chown(path, owner, owner)
        self._write("etc/ssh/sshd_config", CONFIG.format(address=address, port=port))
        self._write("etc/ssh/authority.pub", lab.authority.public + "\n")
        self._write("etc/hosts", f"127.0.0.1 localhost {name}\n")
        self._make_key()
        command = [
            *([] if local else ["nsenter", f"--net=/run/netns/{lab.name}"]),
            *("unshare", "--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child"),
            *("sh", "-ec", START, "sh", lab.root, name),
        ]
        self.process = Process(
            command, folder / "log", ["Server listening"], stop_signal=signal.SIGKILL, cwd=folder
        )

    def path(self, inside):
        """Where a test reads or writes one of the running host's files."""
        return Path(f"/proc/{self._init}/root") / inside.lstrip("/")

    def run(self, script):
        """What a script prints, as the host's root, without SSH."""
        enter = ["nsenter", f"--target={self._init}", "--all", "--root", "--wd", "sh", "-c", script]
        return subprocess.run(enter, capture_output=True, text=True, check=True).stdout

    def changed_files(self):
        """All that differ from the image's, with the time of the change."""
        files = (each for each in self._upper.rglob("*") if each.is_file())
        return {f"/{each.relative_to(self._upper)}": each.stat().st_mtime_ns for each in files}

    @property
    def known_hosts(self):
        where = self.address if self.port == 22 else f"[{self.address}]:{self.port}"
        return f"{where} {self.host_key}\n"

    def start(self):
        self.process.start()

    def stop(self):
        """Ends its processes, and keeps its files. Connections to it are then refused."""
        if self.process._popen and self.process._popen.poll() is None:
            os.kill(self._init, signal.SIGKILL)  # Its parent ends once all the others have.
            self.process._popen.wait()

    def change_key(self):
        self.stop()
        self._make_key()
        self.start()

    @property
    def _init(self):
        pid = self.process.pid
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())

    def _make_key(self):
        private, self.host_key = keys.generate()
        self._write("etc/ssh/host_key", private).chmod(0o600)

    def _write(self, inside, text):
        path = self._upper / inside
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path


class Lab:
    def __enter__(self):
        containers.require()
        number = next(_numbers) % 64
        self.name, self.root = f"sshd{number}", _unpacked()
        self.key, self.authority = keys.generate(), keys.generate()
        self._open = ipaddress.ip_network(f"198.18.{number * 4}.0/22")
        self._hidden = ipaddress.ip_network(f"198.19.{number * 4}.0/22")
        self._local = ipaddress.ip_network(f"127.18.{number * 4}.0/22")
        self.gateway = f"198.19.255.{number * 4 + 1}"  # Where the hosts reach the tests.
        self._count = itertools.count(1)
        with ExitStack() as self._cleanup:
            self.folder = Path(tempfile.mkdtemp(prefix="stackyard-sshd-"))
            self._cleanup.callback(shutil.rmtree, self.folder)
            self._wire(f"198.19.255.{number * 4 + 2}")
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    @contextmanager
    def for_a_while(self):
        """The hosts that are started inside end with it."""
        lasting = self._cleanup
        with ExitStack() as self._cleanup:
            self._cleanup.callback(setattr, self, "_cleanup", lasting)
            yield

    def hosts(self, wanted, *, port=22, hidden=False, local=False):
        """Starts a number of hosts, or one for each name.

        Only other hosts reach a `hidden` one. A `local` one is on Stackyard's own loopback.
        """
        block = self._local if local else self._hidden if hidden else self._open
        made = []
        for name in [None] * wanted if isinstance(wanted, int) else wanted:
            number = next(self._count)
            made.append(Host(self, name or f"host{number}", str(block[number]), port, local))
            made[-1].process.launch()
            self._cleanup.callback(made[-1].stop)
        for host in made:
            host.process.wait_for(*host.process.ready)
        return made

    def host(self, name=None, **options):
        return self.hosts([name], **options)[0]

    def _wire(self, far):
        def ip(*lines, inside=()):
            subprocess.run(["ip", *inside, "-b", "-"], input="\n".join(lines).encode(), check=True)

        ip(f"netns add {self.name}")
        self._cleanup.callback(ip, f"netns del {self.name}")
        ip(f"link add {self.name} type veth peer name eth0 netns {self.name}")
        self._cleanup.callback(ip, f"link del {self.name}")
        ip(
            *("link set lo up", "link set eth0 up", f"addr add {far}/30 dev eth0"),
            *(f"route add local {block} dev lo" for block in (self._open, self._hidden)),
            inside=("-n", self.name),
        )
        ip(
            f"addr add {self.gateway}/30 dev {self.name}",
            f"link set {self.name} up",
            f"route add {self._open} via {far}",
        )
