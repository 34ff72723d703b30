"""Whom the server answers, and how it guards what it sends."""

import os

from qrelsmith_site.data_folder import secret_key
from qrelsmith_site.settings.stores import DATA_DIR

SECRET_KEY = secret_key(DATA_DIR)
_HOSTS = os.environ.get("QRELSMITH_ALLOWED_HOSTS") or "127.0.0.1,localhost,[::1]"
ALLOWED_HOSTS = [host.strip() for host in _HOSTS.split(",")]
