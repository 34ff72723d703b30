from pooling.models import Run
from pooling.runs import ranking_if_kept
from tests.campaign import Person, run_jobs, upload


class Live:
    """A project with the topics 1 (tea) and 2 (rum), and an engine on an allowed host."""

    def __init__(self, campaign, engine):
        self.campaign, self.owner, self.engine = campaign, campaign.owner, engine
        self.admin = Person("ada", admin=True)
        self.allow(engine)
        campaign.do("topics/", file=upload("1\ttea\n2\trum\n"))

    def allow(self, engine):
        return self.admin.post("hosts/", url=engine.url).json()["id"]

    def call(self, method, path, by=None, **body):
        return (by or self.owner).send(method, self.campaign.path + path, **body)

    def add(self, by=None, **settings):
        """The new endpoint's path."""
        settings = {"name": "shop", "url": self.engine.url, **settings}
        added = self.call("POST", "endpoints/", by, **settings)
        assert added.status_code == 201, added.content
        return f"endpoints/{added.json()['id']}/"

    def attempt(self, **settings):
        tried = self.call("POST", "endpoints/try/", **{"url": self.engine.url, **settings})
        assert tried.status_code == 200, tried.content
        return tried.json()

    def query(self, endpoint, by=None, **asked):
        """The querying, once all its jobs have run."""
        accepted = self.call("POST", f"{endpoint}query/", by, **{"depth": 2, **asked})
        assert accepted.status_code == 202, accepted.content
        run_jobs()
        return self.call("GET", f"queryings/{accepted.json()['querying']}/", by).json()

    def ranked(self, name):
        """A run as pools and scores read it."""
        ranking = ranking_if_kept(Run.objects.get(name=name)).sort("topic", "rank")
        return dict(ranking.group_by("topic").agg("doc").rows())

    def texts(self):
        return {each["id"]: each["text"] for each in self.campaign.get("documents/")["results"]}
