"""Models that run on the server itself: which are allowed, and loading one at a time."""

import logging
import threading
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings

from projects.errors import Conflict
from qrelsmith.errors import quoted
from qrelsmith.wording import some_of

logger = logging.getLogger(__name__)

_LIBRARY = "sentence_transformers"


class LocalModels:
    """The models of one class of Sentence Transformers that an administrator lists in a setting."""

    def __init__(self, *, noun: str, setting: str, extra: str, library_class: str) -> None:
        self._noun, self._setting, self._extra, self._class = noun, setting, extra, library_class
        # Threads share the model, whose tokenizer serves one at a time.
        self.in_use = threading.Lock()
        self._kept = lru_cache(maxsize=1)(self._load)

    def on_offer(self) -> dict[str, str]:
        """From a name to what is loaded. Only an administrator need know where a folder is."""
        listed = getattr(settings, self._setting)
        return {Path(each).name if Path(each).is_absolute() else each: each for each in listed}

    def why_none(self) -> str:
        if find_spec(_LIBRARY) is None:
            cure = f"An administrator can install qrelsmith with its extra `{self._extra}`."
            return f"The server cannot run any {self._noun}. {cure}"
        if not self.on_offer():
            cure = f"An administrator lists them in QRELSMITH_{self._setting}."
            return f"No {self._noun} is allowed. {cure}"
        return ""

    def require_usable(self, name: str, *, field: str = "model") -> None:
        if why := self.why_none():
            raise Conflict(why)
        if name not in self.on_offer():
            allowed = f"An administrator has allowed only {some_of([*self.on_offer()])}"
            raise Conflict(f"{allowed}, not {quoted(name)}.", field=field)

    def loaded(self, name: str) -> Any:
        self.require_usable(name)
        try:
            with self.in_use:
                return self._kept(self.on_offer()[name])
        except Exception as error:  # The library may raise anything, and name any path.
            logger.warning("The %s %s could not be loaded: %r", self._noun, name, error)
            cause = f"{type(error).__name__}; the server's log has the rest"
            raise Conflict(f"The {self._noun} could not be loaded ({cause}).") from None

    def unload(self) -> None:
        self._kept.cache_clear()

    def _load(self, source: str) -> Any:
        return getattr(import_module(_LIBRARY), self._class)(source, trust_remote_code=False)
