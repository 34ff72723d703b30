"""Django settings. An installation is configured by its environment; see docs/operations.md."""

from qrelsmith_site.settings.base import *  # noqa: F403
from qrelsmith_site.settings.logs import *  # noqa: F403
from qrelsmith_site.settings.security import *  # noqa: F403
from qrelsmith_site.settings.sign_in import *  # noqa: F403
from qrelsmith_site.settings.stores import *  # noqa: F403
