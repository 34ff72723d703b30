"""A real server, and people who reach it over HTTP."""

import html
import json
import re
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import httpx

from tests.serving import COMMAND, environment_for, server

_CSRF = "c" * 32
RECOUNT_SECONDS, NEAR_THE_END = 30, 50  # As in static/desk/view.js.
_FACTS = re.compile(r'data-facts="([^"]*)"')


class Project:
    """The project `p`, as one person reaches it through the API."""

    def __init__(self, address: str, token: str) -> None:
        self.address, headers = address, {"Authorization": f"Token {token}"}
        self._http = httpx.Client(base_url=f"{address}api/v1/", headers=headers, timeout=600)

    def create(self) -> None:
        self._http.post("projects/", json={"slug": "p", "name": "Benchmark"}).raise_for_status()

    def post(self, path: str, **body: Any) -> Any:
        return self._http.post(f"projects/p/{path}", json=body).raise_for_status().json()

    def post_json(self, path: str, body: bytes) -> Any:
        headers = {"Content-Type": "application/json"}
        sent = self._http.post(f"projects/p/{path}", content=body, headers=headers)
        return sent.raise_for_status().json()

    def patch(self, path: str, **body: Any) -> None:
        self._http.patch(f"projects/p/{path}", json=body).raise_for_status()

    def get(self, path: str) -> Any:
        return self._http.get(f"projects/p/{path}").raise_for_status().json()

    def download(self, path: str) -> bytes:
        return self._http.get(f"projects/p/{path}").raise_for_status().content

    def send(self, path: str, lines: list[str], **fields: str) -> Any:
        files = {"file": "\n".join(lines).encode()}
        sent = self._http.post(f"projects/p/{path}", data=fields, files=files)
        return sent.raise_for_status().json()

    def upload(self, path: str, lines: list[str]) -> None:
        self.finish(self.send(path, lines))

    def finish(self, accepted: dict[str, str]) -> None:
        while (job := self._http.get(f"jobs/{accepted['job']}/").json())["state"] != "done":
            if job["error"]:
                raise RuntimeError(job["error"])
            time.sleep(0.1)

    def wait_until_idle(self) -> None:
        while self.get("")["counts"]["pending_jobs"]:
            time.sleep(0.5)

    def judge(self, assignment: dict[str, Any]) -> Any:
        path = f"assignments/{assignment['id']}/judgment/"
        self._http.post(path, json={"grade": 1}).raise_for_status()
        return self.post("assignments/next/")

    def judge_all(self) -> list[tuple[str, str]]:
        """With three in hand, until none is left. The pairs that were judged."""
        pairs = []
        while held := self.post("assignments/hand/")["assignments"]:
            path = f"assignments/{held[0]['id']}/judgment/"
            self._http.post(path, json={"grade": 1}).raise_for_status()
            pairs.append((held[0]["topic"]["id"], held[0]["document"]["id"]))
        return pairs


@contextmanager
def new_project(folder: str) -> Iterator[Project]:
    with server("serve", folder) as addresses:
        project = Project(addresses[0], *tokens_for(folder, ["owner"]))
        project.create()
        yield project


def tokens_for(folder: str, names: list[str]) -> list[str]:
    command = [COMMAND, "user", "add", *names, "--data", folder]
    added = subprocess.check_output(command, text=True, env=environment_for(folder))
    return added.split()[1::2]


class Browser:
    """A signed-in person's requests. It is light, since it shares the cores with the server."""

    def __init__(self, address: str, session: str) -> None:
        self._http = HTTPConnection(urlsplit(address).netloc, timeout=120)
        cookies = f"sessionid={session}; csrftoken={_CSRF}"
        self._headers = {"Cookie": cookies, "X-CSRFToken": _CSRF}

    def send(self, path: str, body: Any = None) -> bytes:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        headers = self._headers | {"Content-Type": "application/json"}
        self._http.request(method, f"/projects/p/{path}", content, headers)
        response = self._http.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path}: {response.status} {answer[:200]!r}")
        return answer


class Desk:
    """Sends what the judging page sends."""

    def __init__(self, address: str, session: str, user: int) -> None:
        self._browser, self._user = Browser(address, session), user
        self._stamps: dict[str, str] = {}
        self._counted: dict[str, float] = {}
        self._exchange()

    def judge(self, grade: int = 1) -> None:
        answer = {"id": next(iter(self._stamps)), "grade": grade, "seconds": 5, "replaces": ""}
        self._exchange(answer | {"submission_key": uuid.uuid4().hex, "rubric": 1})

    def _exchange(self, *answers: dict[str, Any]) -> None:
        # The first rubric of a new installation.
        sent = {"user": self._user, "rubric": 1, "answers": answers, "have": self._stamps}
        now = time.monotonic()
        sent["counting"] = [key for key, at in self._counted.items() if now - at < RECOUNT_SECONDS]
        reply = json.loads(self._browser.send("judge/exchange/", sent))
        for topic, (_, left, _) in reply["progress"].items():
            self._counted[topic] = now if left > NEAR_THE_END else now - RECOUNT_SECONDS
        if any(reply["refused"]):
            raise RuntimeError(reply["refused"])
        for found in _FACTS.findall("".join(reply["cards"])):
            facts = json.loads(html.unescape(found))
            self._stamps[facts["id"]] = facts["stamp"]
        self._stamps = {key: self._stamps[key] for key in reply["hand"]}


def owners_desk(folder: str, address: str) -> Desk:
    arguments = [COMMAND, "user", "link", "owner", "--url", address, "--data", folder]
    link = subprocess.check_output(arguments, text=True).strip()
    with httpx.Client() as http:
        http.get(link)
        form = {"csrfmiddlewaretoken": http.cookies["csrftoken"], "password": uuid.uuid4().hex}
        http.post(link, data={"action": "redeem", **form})
        # The first account of a new installation.
        return Desk(address, http.cookies["sessionid"], user=1)
