"""A server's API from Python. Of its classes, only `Client` is made by its users."""

import os
from typing import Any, Self

from qrelsmith.client.connection import Connection, segment
from qrelsmith.client.project import Project
from qrelsmith.errors import InputError


class Client:
    """A qrelsmith server, as one account sees it.

    `url` and `token` default to `QRELSMITH_URL` and `QRELSMITH_TOKEN`. `ca` is the PEM file of a
    private certificate authority. Without `progress`, there are no bars and no summaries.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        ca: str | os.PathLike[str] | None = None,
        progress: bool = True,
    ) -> None:
        url = url or os.environ.get("QRELSMITH_URL") or "http://127.0.0.1:8000"
        token = token or os.environ.get("QRELSMITH_TOKEN")
        if not token:
            raise InputError(
                "pass a token, or set QRELSMITH_TOKEN. Make one on your account's page."
            )
        self._connection, self._progress = Connection(url, token, ca), progress

    def create_project(self, slug: str, name: str = "", **settings: Any) -> Project:
        """`settings` are those of the API, such as `scale="binary"`."""
        made = self.request("POST", "projects/", slug=slug, name=name or slug, **settings)
        return Project(self._connection, made["slug"], progress=self._progress)

    def project(self, slug: str) -> Project:
        self.request("GET", f"projects/{segment(slug)}/rubric/")
        return Project(self._connection, slug, progress=self._progress)

    def request(self, method: str, path: str, /, **fields: Any) -> Any:
        """Any route under `/api/v1/`. It gives parsed JSON, a download's bytes, or None."""
        return self._connection.call(method.upper(), path, fields)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<qrelsmith.Client of {self._connection.url}>"
