"""The real settings, on a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

from qrelsmith_site.provider_and_mail import VARIABLES
from tests.serving import SERVICES

os.environ["QRELSMITH_DATA"] = tempfile.mkdtemp(prefix="qrelsmith-tests-")
atexit.register(shutil.rmtree, os.environ["QRELSMITH_DATA"], ignore_errors=True)

# From names of their own, so that tests never reach a database that the shell is set up for.
os.environ.pop("REDIS_URL", None)
os.environ.pop("QRELSMITH_URL", None)
os.environ.pop("QRELSMITH_STORAGE", None)
os.environ.pop("QRELSMITH_SECRET_KEY", None)
for _name in VARIABLES:
    os.environ.pop(_name, None)
os.environ["DATABASE_URL"] = SERVICES.get("DATABASE_URL", "")

from qrelsmith_site.settings import *  # noqa: E402, F403
from qrelsmith_site.settings import DATA_DIR, DATABASES  # noqa: E402

del os.environ["DATABASE_URL"]  # A command that a test starts is given its own.
if not SERVICES.get("DATABASE_URL"):
    # A file and not memory, so that threads and locks behave as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "PRAGMA synchronous=OFF;"
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_qrelsmith_{os.getpid()}"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or every test client would list the static files anew.
WHITENOISE_AUTOREFRESH = True
