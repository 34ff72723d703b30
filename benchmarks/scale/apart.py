"""Steps that each need Django on another installation, and so a process of their own."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from qrelsmith_site.data_folder import open_installation


def apart(folder: Path, environment: dict[str, str], step: str, *given: Any) -> Any:
    """`step` is a module of this package and its function, since it cannot be imported before."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_inside, folder, environment, step, given).result()


def _inside(folder: Path, environment: dict[str, str], step: str, given: tuple[Any, ...]) -> Any:
    os.environ.update(environment, QRELSMITH_ALLOWED_HOSTS="*")
    open_installation(folder)
    module, function = step.split(".")
    return getattr(import_module(f"{__package__}.{module}"), function)(*given)
