"""Django's settings, from the environment. `docs/configuration.md` lists the variables."""

import os
from pathlib import Path

import dj_database_url
import django_stubs_ext
import platformdirs

django_stubs_ext.monkeypatch()  # Lets classes such as Field take type arguments.

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the pages inside the package; a checkout has them at the top.
PAGES = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = Path(os.environ.get("STACKYARD_HOME") or platformdirs.user_data_dir("stackyard")).resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
SIGNAL_PORT = int(os.environ.get("STACKYARD_SIGNAL_PORT", "8701"))

SECRET_KEY = "placeholder"
ENCRYPTION_KEYS = ["cGxhY2Vob2xkZXJwbGFjZWhvbGRlcnBsYWNlaG9sZGU="]

INSTALLED_APPS = [
    "project",
    "project.networks",
    "project.jobs",
    "nodes",
    "nodes.drivers.simulator",
    "stacks",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django_htmx",
    "template_partials",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "project.urls"
STATIC_URL = "/static/"
STATICFILES_DIRS = [PAGES / "static"]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PAGES / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "stackyard.sqlite3",
    "CONN_MAX_AGE": None,
    "OPTIONS": {
        # A deferred transaction that meets another writer fails at once, whatever the timeout.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASES = {"default": dj_database_url.config() or SQLITE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"

CELERY_BROKER_URL = os.environ.get("REDIS_URL", f"redis+socket://{HOME}/redis.sock")

JOB_LEASE_SECONDS = 15.0
