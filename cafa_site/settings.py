"""SQLite, an embedded broker and a disk by default; PostgreSQL, Redis and S3 by variables."""

import logging
import math
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from assessment import __version__
from cafa_site.home import secret_key
from cafa_site.logs import outage_in_one_line
from cafa_site.storages import storages

django_stubs_ext.monkeypatch()
env = environ.Env()
_ENDLESS = 1e9


def _number(name: str, default: float) -> float:
    """Compose passes a variable that is not set as an empty one."""
    try:
        if 0 < (number := float(env.str(name, "") or default)) <= _ENDLESS:
            return number
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} must be a number above 0, not “{env.str(name)}”.")


BASE_DIR = Path(__file__).resolve().parent.parent
HOME = Path(env.str("CAFA_HOME", "") or "~/.cafa").expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

_storage_url = env.str("CAFA_STORAGE_URL", "")
if _storage_url and not env.str("CAFA_SECRET_KEY", ""):
    raise ImproperlyConfigured(
        "Machines that share a bucket must share CAFA_SECRET_KEY too, or a login would hold on one "
        "of them alone. Make one with `openssl rand -hex 32`."
    )
SECRET_KEY = env.str("CAFA_SECRET_KEY", "") or secret_key(HOME)
DEBUG = env.bool("CAFA_DEBUG", False)

PUBLIC_URL = env.str("CAFA_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or _public.path or not _public.hostname):
    raise ImproperlyConfigured("CAFA_URL must look like https://cafa.example.org, with no path.")
SITE_URL = PUBLIC_URL  # for mail. Without it, `cafa serve` puts its own address here.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if PUBLIC_URL else []
if _public.scheme == "https":  # so a proxy stands in front, and ends TLS
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^health/"]
    # HSTS for subdomains and its preload list would bind hosts that are not the site's own.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
    ALLAUTH_TRUSTED_PROXY_COUNT = 1

INSTALLED_APPS = [
    "cafa_site",
    "assessment",
    "predictors",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "assessment.views.health.answer_for_any_host",
    "assessment.views.middleware.links_to_public_url",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "assessment.views.middleware.refuse_large_bodies",
]
ROOT_URLCONF = "cafa_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [BASE_DIR / "templates", BASE_DIR / "cafa_site" / "templates"],  # or a wheel's
        "OPTIONS": {"environment": "assessment.templatetags.leaderboard.environment"},
    },
]
TIME_ZONE = "UTC"
USE_I18N = False

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if _database_url := env.str("CAFA_DATABASE_URL", ""):
    try:
        DATABASES = {"default": env.db_url_config(_database_url)}
        if not DATABASES["default"].get("ENGINE"):
            raise ValueError
    except ValueError:  # whose message may quote the password
        raise ImproperlyConfigured(
            "CAFA_DATABASE_URL must look like postgres://user:password@host/name. "
            "In the password, write / as %2F, # as %23 and ? as %3F."
        ) from None
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "db.sqlite3"}}
# A new PostgreSQL connection costs more than a page does, and there is one for each web thread.
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A deferred transaction that later writes fails at once, where an immediate one waits its turn.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    # Neither end may wait for ever for a machine that has gone, least of all with rows locked.
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 10,
        "keepalives_idle": 15,
        "keepalives_interval": 5,
        "keepalives_count": 3,
        "options": "-c tcp_keepalives_idle=15 -c tcp_keepalives_interval=2",
    } | DATABASES["default"].get("OPTIONS", {})
WEB_PROCESSES = math.ceil(_number("CAFA_WEB_PROCESSES", 2))
WEB_THREADS = 40  # each may hold a connection, and PostgreSQL allows 100 unless told otherwise
CACHES = {
    # It counts login attempts, so every process must see the same one.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "throttle": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
    "comparisons": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "comparisons",
        "TIMEOUT": None,
        "OPTIONS": {"MAX_ENTRIES": 1_000},
    },
}

# There is no MEDIA_URL: stored files leave only through views that check who is asking.
STORAGES = storages(HOME, _storage_url, env.str("CAFA_IMPORT_FOLDER", ""))
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_TEMP_DIR = HOME / "incoming"  # beside the storage, so that saving is a rename
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
COPIES_FOLDER = HOME / "copies"  # of a bucket's files
COPIES_BYTES = _number("CAFA_COPIES_GB", 20) * 1e9

STATIC_URL = "static/"
_plotly = find_spec("plotly")
assert _plotly and _plotly.origin
STATICFILES_DIRS = [("plotly", Path(_plotly.origin).parent / "package_data")]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

CELERY_BROKER_URL = env.str("CAFA_BROKER_URL", "") or f"sqla+sqlite:///{HOME / 'broker.sqlite3'}"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep makes up for a lost message
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # spares tasks acknowledged early
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
if CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "max_retries": 0,
    }

# By name, so that the web process never loads the scorer, and `assessment` needs no predictor.
JOB_HANDLERS = {
    "score": "assessment.usecases.evaluations.scores.score_submission",
    "default boards": "assessment.usecases.leaderboards.default_boards.prepare",
    "board intervals": "assessment.usecases.evaluations.intervals.resample_for_board",
    "method intervals": "assessment.usecases.evaluations.intervals.resample_for_method",
    "analysis": "assessment.usecases.evaluations.analyses.analyse",
    "benchmark": "assessment.usecases.challenges.benchmarks.rebuild_benchmark",
    "build": "assessment.usecases.builds.handlers.run_build",
    "publish": "assessment.usecases.builds.handlers.publish_build",
    "export": "assessment.usecases.exports.making.make_export",
    "fetch": "assessment.usecases.builds.fetches.run_fetch",
    "series": "assessment.usecases.series.looking.look",
    "container": "predictors.site.image_runs.run_image",
    "mail": "assessment.usecases.submissions.notices.send_outcome",
    "alert": "assessment.usecases.submissions.notices.send_alert",
    "message": "assessment.usecases.mail.send_message",
    "mailing": "assessment.usecases.challenges.mailings.send",
    "baseline": "predictors.site.runs.run_baseline",
}
JOB_SECONDS = {
    queue: round(60 * _number(f"CAFA_{queue.upper()}_MINUTES", minutes))
    for queue, minutes in {
        "scoring": 60,
        "analysis": 120,
        "building": 720,
        "training": 20_160,
    }.items()
}
REGISTRIES = [name.strip("/") for name in env.str("CAFA_REGISTRIES", "").replace(",", " ").split()]
CONTAINER_LIMITS: dict[str, Any] = {
    name: type(usual)(_number(f"CAFA_CONTAINER_{name.upper()}", usual))
    for name, usual in {
        "memory_gb": 32.0,
        "processes": 512,
        "minutes": 2880.0,
        "output_gb": 20.0,
    }.items()
}
JOB_SECONDS["containers"] = round(60 * CONTAINER_LIMITS["minutes"]) + 7200  # for pulling it
JOB_MEMORY_GB = _number("CAFA_JOB_MEMORY_GB", _ENDLESS)
# A supervisor sets these two for its children.
WORKER_NAME = env.str("CAFA_WORKER_NAME", "")
WATCHDOG_PIPE = env.int("CAFA_WATCHDOG_PIPE", 0)

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
] + [{"NAME": "cafa_site.accounts.passwords.RevokeTokens"}]
ACCOUNT_ADAPTER = "cafa_site.accounts.adapter.AccountAdapter"
CSRF_FAILURE_VIEW = "assessment.views.refusals.expired_form"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*", "password2*"]
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[CAFA] "
_email_url = env.str("CAFA_EMAIL_URL", "")
globals().update(env.email_url_config(_email_url or "consolemail://"))
DEFAULT_FROM_EMAIL = env.str("CAFA_EMAIL_FROM", "") or f"cafa@{_public.hostname or 'localhost'}"
EMAIL_TIMEOUT = 20
SENDS_MAIL = bool(_email_url)
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SENDS_MAIL else "none"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "assessment.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["assessment.api.throttling.Throttle"],
    "DEFAULT_THROTTLE_RATES": {"user": env.str("CAFA_API_RATE", "") or "1200/min"},
    "NUM_PROXIES": int(_public.scheme == "https"),
    "EXCEPTION_HANDLER": "assessment.api.errors.explain",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "CAFA platform",
    "VERSION": __version__,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {
        "SubmissionState": "assessment.models.submission.SubmissionState",
        "JobState": "assessment.models.job.JobState",
    },
}

_log_level = env.str("CAFA_LOG_LEVEL", "").upper() or "INFO"
if _log_level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("CAFA_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s [%(process)d] %(message)s"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "plain",
            "filters": [outage_in_one_line],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "assessment": {"level": _log_level},
        "django.request": {"level": "ERROR"},
        # The supervisor says in one line what Celery would say in several tracebacks.
        "celery.worker.consumer": {"level": logging.CRITICAL + 1},
        "celery.worker.request": {"level": "CRITICAL"},
    },
}
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
