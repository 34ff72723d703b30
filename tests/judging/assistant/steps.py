import json

from tests.campaign import Person, run_jobs
from tests.remembering import remembered

RANKED = {"1": ["a", "b", "c"], "2": ["b", "d"]}
# The best ranks first.
PAIRS = [("1", "a"), ("2", "b"), ("1", "b"), ("2", "d"), ("1", "c")]
GRADES = {"a": 3, "b": 0, "c": 1, "d": 2}
KEY = "sk-a-long-secret-key"


def completion(content, *, ended="stop", usage=(100, 10), **message):
    counted = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    choice = {"message": {"content": content, **message}, "finish_reason": ended}
    return {"model": "tiny-2026", "choices": [choice], "usage": counted}


def shown_in(request):
    return json.loads(request.json["messages"][1]["content"])


def pair_in(request):
    shown = shown_in(request)
    return shown["topic"]["query"].removeprefix("query "), shown["document"]["text"][-1]


def by_document(request):
    return completion(json.dumps({"grade": GRADES[pair_in(request)[1]]}))


def give_roles(campaign, *roles):
    campaign.change(f"members/{campaign.owner.name}/", "PUT", roles=list(roles))


@remembered
def stocked(campaign):
    """Its owner is no assessor. Returns an administrator."""
    campaign.stock(RANKED)
    give_roles(campaign, "owner")
    return Person("ada", admin=True)


class Model:
    """A model of the project, behind a stand-in for a chat endpoint."""

    def __init__(self, campaign, engine, **settings):
        self.campaign, self.engine = campaign, engine
        settings = {"url": f"{engine.origin}/v1", "model": "tiny", **settings}
        added = campaign.owner.post(f"{campaign.path}models/", **settings)
        assert added.status_code == 201, added.content
        self.path = f"models/{added.json()['id']}/"

    def call(self, method, path="", by=None, **body):
        sender = by or self.campaign.owner
        return sender.send(method, self.campaign.path + self.path + path, **body)

    def change(self, **settings):
        return self.campaign.change(self.path, **settings)

    def estimate(self, **choice):
        return self.campaign.change(f"{self.path}estimate/", "POST", **choice)

    def label(self, **asked):
        """The job, however it ended."""
        return self.campaign.job(f"{self.path}labellings/", **asked)

    def resume(self, **caps):
        return self.campaign.job(f"{self.path}labellings/{self.latest['id']}/resume/", **caps)

    def rows(self, **query):
        run_jobs()
        listed = self.campaign.get(f"{self.path}labels/", **query)["results"]
        return {(row["topic"], row["doc"]): row for row in listed}

    @property
    def latest(self):
        return self.campaign.get(f"{self.path}labellings/")["results"][0]

    @property
    def grades(self):
        return {pair: row["grade"] for pair, row in self.rows().items()}

    @property
    def failures(self):
        return {pair: row["failure"] for pair, row in self.rows(failed="true").items()}

    @property
    def asked(self):
        return [pair_in(request) for request in self.engine.requests]
