"""Settings. All that an operator can change comes from the environment: see docs/deployment.md."""

import os
import secrets
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from platformdirs import user_data_path

from recsite import __version__

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates, static and fixtures inside the package; a checkout, beside it.
BASE_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(os.environ.get("RECSITE_DATA_DIR") or user_data_path("recsite")).resolve()
PUBLIC_URL = os.environ.get("RECSITE_PUBLIC_URL", "").rstrip("/")
days = os.environ.get("RECSITE_RETENTION_DAYS", "").strip()
if days and not (days.isdecimal() and 1 <= int(days) <= 36500):
    raise SystemExit(f"RECSITE_RETENTION_DAYS is {days!r}. Give 1 to 36500 days.")
RETENTION_DAYS = int(days) if days else None

DEFAULT_PORT = 8000

DEBUG = False
# Without one of the operator's, `database.prepare` swaps in the key that all processes share.
OPERATOR_SECRET_KEY = os.environ.get("RECSITE_SECRET_KEY", "")
SECRET_KEY = OPERATOR_SECRET_KEY or secrets.token_urlsafe(50)

INSTALLED_APPS = [
    "recsite.ops",
    "recsite.accounts",
    "recsite.catalog",
    "recsite.shop",
    "recsite.studies",
    "recsite.embedding",
    "recsite.insight",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django_htmx",
    "template_partials",
    "crispy_forms",
    "crispy_bootstrap5",
]
MIDDLEWARE = [
    "recsite.ops.serving.admission.expected_peers_only",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "recsite.ops.serving.admission.long_bodies_from_owners_only",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "recsite.studies.participants.middleware.release_the_departed",
    "recsite.studies.participants.middleware.hold_for_changed_plugins",
]
FILE_UPLOAD_HANDLERS = ["recsite.ops.serving.spool.UploadHandler"]
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000  # the editor sends ten for each of up to 200 features
ROOT_URLCONF = "recsite.urls"
WSGI_APPLICATION = "recsite.wsgi.application"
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
            ],
        },
    }
]
CRISPY_ALLOWED_TEMPLATE_PACKS = CRISPY_TEMPLATE_PACK = "bootstrap5"
MESSAGE_TAGS = {40: "danger"}  # Bootstrap's name for messages.ERROR

STATIC_URL = f"/static/{__version__}/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(os.environ["DATABASE_URL"], conn_health_checks=True)
    if os.environ.get("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "recsite.sqlite3"}
}
DATABASES["default"]["CONN_MAX_AGE"] = None
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
            # On macOS, a plain fsync leaves the data in the drive's cache.
            "PRAGMA fullfsync=ON; PRAGMA checkpoint_fullfsync=ON"
        ),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "accounts:console"
SESSION_COOKIE_AGE = 90 * 24 * 3600

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}
ALLOWED_HOSTS = ["*"] if os.environ.get("RECSITE_ANY_HOST") else ["localhost", "127.0.0.1", "[::1]"]
try:
    PROXIES = [
        ip_network(each, strict=False)
        for each in os.environ.get("RECSITE_PROXIES", "").replace(",", " ").split()
    ]
except ValueError as error:
    raise SystemExit(f"RECSITE_PROXIES: {error}. Write it as 10.0.0.5 or 10.0.0.0/24.") from None
if PUBLIC_URL:
    public = urlsplit(PUBLIC_URL)
    if public.scheme not in ("http", "https") or not public.hostname or public.path:
        raise SystemExit(f"RECSITE_PUBLIC_URL is {PUBLIC_URL!r}. Write it as https://example.org.")
    ALLOWED_HOSTS.append(public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    if public.scheme == "https":
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
        SECURE_REDIRECT_EXEMPT = [r"^health$"]
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
        SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"route_only": {"()": "recsite.ops.logs.RouteOnly"}},
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "plain",
            "filters": ["route_only"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "recsite": {"level": "INFO"}},
}
