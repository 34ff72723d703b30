"""A project with two teams, and a clock that a test can set."""

from datetime import datetime
from types import SimpleNamespace
from urllib.parse import quote

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.campaign import run_jobs, run_text, upload

DEADLINE = "2030-01-31T23:59:59-12:00"
EARLY, LAST_MOMENT, LATE = "2030-01-01T00:00Z", "2030-02-01T11:59:59.9Z", "2030-02-01T12:00Z"


class SharedTask:
    def __init__(self, campaign, monkeypatch):
        self.campaign, self.owner, self.path = campaign, campaign.owner, campaign.path
        monkeypatch.setattr("pooling.submissions.timezone", SimpleNamespace(now=lambda: self.now))
        self.at(EARLY)
        campaign.do("topics/", file=upload("1\ttea\n"))
        self.lab, self.shop = (
            campaign.add(t.lower(), "researcher", team=t) for t in ("Lab", "Shop")
        )
        self.set(deadline=DEADLINE)

    def at(self, instant):
        self.now = datetime.fromisoformat(instant)

    def set(self, **rules):
        return self.campaign.change("submission-rules/", **rules)

    def team(self, name):
        listed = self.campaign.get("teams/")["results"]
        return next(f"teams/{team['id']}/" for team in listed if team["name"] == name)

    def send(self, person, *tags, **more):
        """Runs that each find the document of their own name. Their jobs are left waiting."""
        files = [upload(run_text(tag, {"1": [tag]}), f"{tag}.run") for tag in tags]
        return person.post(f"{self.path}runs/", file=files, **more)

    def submit(self, person, *tags, **more):
        return self.receipts(person, self.send(person, *tags, **more))

    def replace(self, person, name, content, tag=None):
        text = content if " " in content else run_text(tag or name, {"1": [content]})
        body = encode_multipart(BOUNDARY, {"file": upload(text, "new.run")})
        return person.client.put(f"/api/v1/{self.path}runs/{quote(name)}/", body, MULTIPART_CONTENT)

    def receipts(self, person, sent):
        assert sent.status_code == 202, sent.content
        run_jobs()
        return [person.get(f"{self.path}receipts/{id}/").json() for id in sent.json()["receipts"]]

    def runs(self, field):
        return {run["name"]: run[field] for run in self.campaign.get("runs/")["results"]}

    def call(self, person, method, path, **body):
        return person.send(method, self.path + path, **body)

    def preview(self, person, method, path, **body):
        answer = self.call(person, method, f"{path}?preview=true", **body)
        assert answer.status_code == 200, answer.content
        return " ".join(answer.json()["changes"] + answer.json()["stays"])

    def pooled(self, **choice):
        """The names of a new pool's runs, and its notes."""
        result = self.campaign.do("pools/", depth=1, **choice)
        pools = self.campaign.get("pools/")["results"]
        [pool] = (each for each in pools if each["id"] == result["pool"])
        return {run["name"] for run in pool["runs"]}, " ".join(result["notes"])
