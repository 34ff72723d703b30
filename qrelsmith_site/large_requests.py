"""Making waitress refuse a request that is too large at once, and in the API's words."""

import json
from typing import Any

from waitress.channel import HTTPChannel
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from projects.web.limits import TOO_LARGE


class _Explained(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:  # type: ignore[override]
        body = json.dumps({"detail": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _ErrorTask(ErrorTask):
    def execute(self) -> None:
        request: Any = self.request
        if isinstance(request.error, RequestEntityTooLarge):
            request.error = _Explained(TOO_LARGE)
        super().execute()


class Channel(HTTPChannel):
    error_task_class = _ErrorTask

    def send_continue(self) -> None:
        # Waitress would ask even for a body that it has refused, and take it up to the limit.
        if not (self.request and self.request.error):
            super().send_continue()
