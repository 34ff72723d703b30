"""Where an installation keeps its rows and files, and what wakes its workers."""

import json
import os
from typing import Any

import environ

from qrelsmith.errors import InputError
from qrelsmith_site.data_folder import SQLITE_FILE, default_folder

DATA_DIR = default_folder()
MEDIA_ROOT = DATA_DIR / "files"
_WAIT_FOR_LOCK_SECONDS = 60


def _sqlite() -> dict[str, Any]:
    return {
        "ENGINE": "qrelsmith_site.sqlite",
        "NAME": DATA_DIR / SQLITE_FILE,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": _WAIT_FOR_LOCK_SECONDS,
            # FULL, because an acknowledged judgment must outlive a power cut too.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
        },
    }


def _postgresql(url: str) -> dict[str, Any]:
    # The address holds a password, so no message repeats it.
    fault = InputError("DATABASE_URL must look like postgresql://user:password@host:5432/name")
    if url.partition("://")[0] not in ("postgres", "postgresql"):
        raise fault
    try:
        database = environ.Env.db_url_config(url, engine="qrelsmith_site.postgresql")
    except ValueError:
        raise fault from None
    if not database["NAME"]:
        raise fault
    # To compile a search with many subqueries would take longer than to run it.
    flags = f"-c lock_timeout={_WAIT_FOR_LOCK_SECONDS}s -c jit=off"
    options = {"connect_timeout": 10, "options": flags}
    # The check finds a connection that a restart of the database has broken.
    return {
        **database,
        "OPTIONS": options | database.get("OPTIONS", {}),
        "CONN_HEALTH_CHECKS": True,
    }


_URL = os.environ.get("DATABASE_URL")
DATABASES = {"default": {**(_postgresql(_URL) if _URL else _sqlite()), "CONN_MAX_AGE": None}}


def _storage(text: str) -> dict[str, Any]:
    # The options may hold keys, so no message repeats them.
    form = 'must be JSON like {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {...}}'
    try:
        chosen = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"QRELSMITH_STORAGE {form}: see character {error.pos + 1}") from None
    if not (
        isinstance(chosen, dict)
        and chosen.keys() <= {"BACKEND", "OPTIONS"}
        and isinstance(chosen.get("BACKEND"), str)
        and isinstance(chosen.get("OPTIONS", {}), dict)
    ):
        raise InputError(f"QRELSMITH_STORAGE {form}")
    if _URL and not os.environ.get("QRELSMITH_SECRET_KEY", "").strip():
        raise InputError(
            "QRELSMITH_STORAGE needs QRELSMITH_SECRET_KEY, or each data folder would make a key "
            "of its own. Use the file secret-key of the old folder, or `openssl rand -hex 32`."
        )
    return chosen


_STORAGE = os.environ.get("QRELSMITH_STORAGE", "").strip()
CHOSEN_STORAGE = _storage(_STORAGE) if _STORAGE else {}
STORAGES = {
    "default": {"BACKEND": "qrelsmith_site.storage.Files"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# Otherwise django-storages holds the whole of a file that is being read in memory.
AWS_S3_MAX_MEMORY_SIZE = 8 * 1024**2

REDIS_URL = os.environ.get("REDIS_URL", "")
if REDIS_URL and REDIS_URL.partition("://")[0] not in ("redis", "rediss"):
    raise InputError("REDIS_URL must look like redis://:password@host:6379/0")
# Installations can then share a Redis.
REDIS_PREFIX = f"qrelsmith:{DATABASES['default']['NAME']}:"
