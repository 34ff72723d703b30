"""What the fork server loads once. Most of the time that a start takes goes into imports."""

import gc
from importlib import import_module

from qrelsmith_site.data_folder import default_folder, set_up_django

set_up_django(default_folder())
for module in ("server_commands", "worker_commands", "backups.upgrading", "urls"):
    import_module(f"qrelsmith_site.{module}")
gc.freeze()
