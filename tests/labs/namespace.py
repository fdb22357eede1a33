"""Moves the test process into a network of its own, which has only loopback and no way out."""

import ctypes
import functools
import shutil
import subprocess
import sys
from pathlib import Path

CLONE_NEWNS = 0x00020000
CLONE_NEWNET = 0x40000000


@functools.cache
def enter():
    """True if this thread, and all that it starts from now on, is inside. That takes root.

    Call it before any thread or server starts. Mounts become private too, so that a container
    engine's go with the process.
    """
    if sys.platform != "linux" or not shutil.which("ip"):
        return False
    if ctypes.CDLL(None).unshare(CLONE_NEWNET | CLONE_NEWNS) != 0:
        return False
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for folder in ("/run/stackyard", "/run/netns"):
        Path(folder).mkdir(exist_ok=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", folder], check=True)
    return True
