"""Django's settings, from the environment. `docs/configuration.md` lists the variables."""

from pathlib import Path
from typing import Any

import django_stubs_ext
from django.http.request import split_domain_port

from project.documents import limits
from project.site import environment, keys, storage
from project.site.home import Home

django_stubs_ext.monkeypatch()  # Lets classes such as Field take type arguments.

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the pages inside the package; a checkout has them at the top.
PAGES = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DATA = Home.locate()
HOME = DATA.path
SIGNAL_PORT = environment.signal_port(DATA)
SIGNAL_HOSTS = environment.signal_hosts()
KEEP_DAYS = environment.keep_days()

_postgresql = environment.postgresql()
KEYS = keys.load(DATA, must_be_given=_postgresql is not None)
SECRET_KEY = KEYS.secret

_url = environment.site_url(DATA)
SITE_URL = _url.geturl()
ALLOWED_HOSTS = [split_domain_port(_url.netloc)[0], "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_SERIALIZER = "project.networks.sessions.Serializer"
# With the prefix, a node's page on a neighbouring host name cannot plant cookies of these names.
_cookie = "__Host-stackyard" if _url.scheme == "https" else "stackyard"
SESSION_COOKIE_NAME = f"{_cookie}_session"
CSRF_COOKIE_NAME = f"{_cookie}_csrf"
BROWSER_COOKIE_NAME = f"{_cookie}_browser"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _url.scheme == "https"
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _url.scheme == "https" else 0
SILENCED_SYSTEM_CHECKS = [
    "security.W005",  # HSTS for subdomains, which are not Stackyard's to decide for.
    "security.W021",  # HSTS preloading, which needs that, and a whole domain.
    "security.W008",  # A redirect to HTTPS is the proxy's. Probes come by plain HTTP, behind it.
]

INSTALLED_APPS = [
    "project",
    "project.site",
    "project.networks",
    "project.jobs",
    "nodes",
    "nodes.drivers.simulator",
    "nodes.batches",
    "nodes.control",
    "nodes.groups",
    "nodes.machines",
    "nodes.provisioning",
    "nodes.terminal",
    "nodes.flavors",
    "nodes.profiles",
    "nodes.states",
    "stacks",
    "stacks.cloudformation",
    "stacks.editor",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "template_partials",
]

MIDDLEWARE = [
    "project.operating.views.AnyHostForProbes",
    "project.api.errors.ErrorsAsJson",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "csp.middleware.CSPMiddleware",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **dict.fromkeys(("default-src", "base-uri", "frame-ancestors"), ("'none'",)),
        **dict.fromkeys(
            ("script-src", "style-src", "img-src", "connect-src", "form-action"), ("'self'",)
        ),
    }
}

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
ACCOUNT_ADAPTER = "project.networks.accounts.Adapter"
# For codes, by account. Passwords are counted in project.networks.throttle.
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "5/5m/key,100/d/key"}
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_REAUTHENTICATION_REQUIRED = True  # Or a first password would stand in for the code.
ACCOUNT_SESSION_REMEMBER = True
MFA_ADAPTER = "project.networks.two_factor.Adapter"
MFA_TOTP_ISSUER = "Stackyard"
MFA_TOTP_TOLERANCE = 1  # A code still counts if it changed while it was being typed.
MFA_RECOVERY_CODES_SHOW_ONCE = True
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
# Failed sign-ins are counted here.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

DATA_UPLOAD_MAX_NUMBER_FILES = DATA_UPLOAD_MAX_NUMBER_FIELDS = 2 * limits.BUNDLE_FILES
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * limits.BUNDLE_BYTES
FILE_UPLOAD_MAX_MEMORY_SIZE = 2 * limits.BUNDLE_BYTES  # Uploads may hold secrets.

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

# There is no CONN_MAX_AGE: project.views.handler says which of the requests' connections stay.
SQLITE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "stackyard.sqlite3",
    "OPTIONS": {
        # A deferred transaction that meets another writer fails at once, whatever the timeout.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASES = {"default": _postgresql or SQLITE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False  # Every number, date and URL on a page would look up the language.

CELERY_BROKER_URL = environment.broker_url(DATA)

# What `up` runs beside the dashboard and the workers: see project.site.services.Part.
UP_PARTS = {"containers": "nodes.management.containers"}
SIGNAL_LISTENER = "stacks.signals.listener.serve"
DOCTOR = {"containers": "nodes.doctor.containers", "providers": "nodes.doctor.providers"}
METRICS = ["project.operating.metrics.of_site", "stacks.metrics.of_stacks_and_nodes"]
# By the name of a page's URL, the ASGI application that takes a WebSocket at the same address.
WEBSOCKETS = {"terminal": "nodes.terminal.websocket.serve"}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "project.networks.logs.WithoutLinks",
            "format": "%(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},  # Its warnings quote paths, and some paths are secrets.
        "django.request": {"filters": [storage.in_one_line]},
        "paramiko": {"level": "CRITICAL"},  # It logs a traceback for each node that is not up yet.
    },
}

JOB_LEASE_SECONDS = 15.0
FIRST_RETRY_SECONDS = 0.25
