"""A real server with three accounts, on which each test makes a project of its own."""

import json
import subprocess
import time
from contextlib import ExitStack, contextmanager
from itertools import count
from urllib.parse import urlsplit

import httpx

from tests.serving import COMMAND, environment_for, server

PEOPLE = ("owner", "first", "second")
PASSWORD = "a long enough phrase"


class Office:
    def __init__(self, folder, running):
        self._folder, self._running, self._numbers, self._cookies = folder, running, count(), {}
        self.address = running.enter_context(server("serve", folder))[0]
        added = subprocess.check_output(
            [COMMAND, "user", "add", "--admin", *PEOPLE, "--data", folder],
            text=True,
            env=environment_for(folder),
        )
        self._tokens = dict(map(str.split, added.splitlines()))
        self._http = httpx.Client(base_url=f"{self.address}api/v1/", timeout=60)

    def call(self, person, method, path, **request):
        headers = {"Authorization": f"Token {self._tokens[person]}"}
        answer = self._http.request(method, path, headers=headers, **request)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def cookies_of(self, person):
        """Those of a browser in which the person has signed in."""
        if person not in self._cookies:
            link = self.call("owner", "POST", f"users/{person}/reset-link/")["url"]
            with httpx.Client(timeout=60) as browser:
                browser.get(link)
                token = browser.cookies["csrftoken"]
                form = {"action": "redeem", "password": PASSWORD, "csrfmiddlewaretoken": token}
                assert browser.post(link, data=form).is_redirect
                self._cookies[person] = dict(browser.cookies)
        cookies = self._cookies[person].items()
        return [{"name": name, "value": value, "url": self.address} for name, value in cookies]

    def project(self, texts, **options):
        return Project(self, f"p{next(self._numbers)}", texts, **options)

    @contextmanager
    def stopped(self):
        self._running.close()
        try:
            yield
        finally:
            self._running.enter_context(server("serve", self._folder, urlsplit(self.address).port))


@contextmanager
def open_office(folder):
    with ExitStack() as running:
        yield Office(folder, running)


class Project:
    """Each topic is pooled with every one of `texts`, for one vote each."""

    def __init__(self, office, slug, texts, *, topics=({"id": "t", "query": "flat tyre"},)):
        self.office, self.slug = office, slug
        self.desk = f"{office.address}projects/{slug}/judge/"
        office.call("owner", "POST", "projects/", json={"slug": slug, "name": "Bike repair"})
        for person in PEOPLE[1:]:
            self.call("POST", "members/", username=person, role="assessor")
        documents = [{"id": doc, "text": text} for doc, text in texts.items()]
        run = [f"{t['id']} Q0 {doc} 1 {-n} run" for t in topics for n, doc in enumerate(texts)]
        self.upload("topics/", map(json.dumps, topics))
        self.upload("documents/", map(json.dumps, documents))
        self.upload("runs/", run)
        self.finish(self.call("POST", "pools/", depth=len(texts), judgments_per_item=1))

    def call(self, method, path, *, by="owner", **body):
        return self.office.call(by, method, f"projects/{self.slug}/{path}", json=body or None)

    def upload(self, path, lines, **fields):
        files = {"file": "\n".join(lines).encode()}
        address = f"projects/{self.slug}/{path}"
        self.finish(self.office.call("owner", "POST", address, files=files, data=fields))

    def history(self, person="first"):
        """Every answer that is stored, corrections too, oldest first."""
        return sorted(self.call("GET", "my-record/", by=person)["history"], key=lambda a: a["time"])

    def finish(self, accepted):
        path = f"jobs/{accepted['job']}/"
        while (job := self.office.call("owner", "GET", path))["state"] != "done":
            assert not job["error"], job["error"]
            time.sleep(0.02)

    def wait_until_idle(self):
        while self.call("GET", "")["counts"]["pending_jobs"]:
            time.sleep(0.05)
