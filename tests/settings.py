"""The product's settings on a scratch home. DATABASE_URL and REDIS_URL are honoured."""

import atexit
import os
import shutil
import tempfile

from project.site import keys

os.environ["STACKYARD_HOME"] = tempfile.mkdtemp(prefix="stackyard-test-")
atexit.register(shutil.rmtree, os.environ["STACKYARD_HOME"], ignore_errors=True)
# Nothing answers there, so no test finds, or even looks for, the machine's own container engine.
os.environ["DOCKER_HOST"] = "unix:///nonexistent/engine.sock"
if os.environ.get("DATABASE_URL"):
    os.environ[keys.SECRET_VARIABLE] = keys.new_secret()
    os.environ[keys.ENCRYPTION_VARIABLE] = keys.new_encryption_key()

from project.settings import *  # noqa: F403
from project.settings import SQLITE

# A file, because threads share it. Scratch data need not outlive a power cut.
SQLITE["TEST"] = {"NAME": SQLITE["NAME"]}
SQLITE["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

CELERY_BROKER_URL = os.environ.get("REDIS_URL") or "memory://"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
