"""The one engine and the one folder that a walk may have the server reach."""

import json
import threading
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from django.conf import settings

from pooling.models.endpoints import Endpoint
from projects.errors import Refusal
from projects.models.corpora import Corpus
from projects.models.hosts import AllowedHost
from projects.outgoing import hosts
from projects.outgoing.calls import Line
from tests.campaign import run_jobs
from tests.engines import Engine, results
from tests.judging.assistant.steps import Model, completion
from workflows.corpora import registering

REPLIES = {}
"""By the path that the engine is asked at. At any other it finds the document a."""


@cache
def own_engine():
    """It lasts as long as the process, since remembered scenes hold its address."""
    engine = Engine()
    engine.answer = lambda request: REPLIES.get(request.path, results("a"))
    threading.Thread(target=engine.serve_forever, args=[None], daemon=True).start()
    return engine


@cache
def _own_folder():
    return Path(mkdtemp(dir=settings.DATA_DIR))


@cache
def own_file(name="shelf.tsv", content="shelved\ttext on a shelf\n"):
    (path := _own_folder() / name).write_text(content)
    return str(path)


def allowed_host():
    return AllowedHost.objects.get_or_create(origin=own_engine().origin)[0].pk


def attached_corpus(campaign, path):
    Corpus.objects.get_or_create(name="shelf", path=path, all_projects=True)
    assert campaign.job("corpus/", "PUT", name="shelf")["state"] == "done"
    return "shelf"


def endpoint_of(campaign, team, **settings):
    """The id of a new one, for the own engine."""
    settings = {"url": own_engine().url, "retries": 0, "requests_per_second": 1000, **settings}
    added = campaign.owner.post(f"{campaign.path}endpoints/", **settings)
    assert added.status_code == 201, added.content
    made = Endpoint.objects.filter(public_id=added.json()["id"])
    made.update(team=made.get().project.teams.get(name=team))
    return added.json()["id"]


def querying_of(campaign, endpoint, **asked):
    allowed_host()
    accepted = campaign.owner.post(f"{campaign.path}endpoints/{endpoint}/query/", **asked)
    assert accepted.status_code == 202, accepted.content
    run_jobs()
    return accepted.json()["querying"]


def labeller_of(campaign, runs, *, grade=2, word=str, prose=str, **settings):
    """The ids of a new model at the own engine, and of a labelling that stopped at its cap.

    The model has failed on the first pair of the runs, and labelled the others.
    """
    allowed_host()
    engine, path = own_engine(), "/v1/chat/completions"
    settings |= {"name": word("labeller"), "model": word("model"), "requests_per_minute": 60_000}
    model = Model(campaign, engine, instructions=prose("instructions"), explain=True, **settings)
    REPLIES[path] = completion(prose("rambling"))
    model.label(runs=runs, max_calls=1)
    stopped = model.latest["id"]
    reply = json.dumps({"reason": prose("reasoning"), "grade": grade})
    REPLIES[path] = completion(reply) | {"model": word("served")}
    assert model.label(runs=runs)["state"] == "done"
    return {"models": model.path.split("/")[1], "labellings": stopped}


def fence_in(monkeypatch):
    """Whatever an administrator then sends, no other host is allowed, and no other path read."""
    allow, exchange, require_readable = hosts.allow, Line.exchange, registering._require_readable

    def allow_only_own(by, *, url):
        if hosts.origin_of(url) != own_engine().origin:
            raise Refusal("A walk allows only its own engine.", field="url")
        return allow(by, url=url)

    def call_only_own(line, call, seconds):
        assert hosts.origin_of(call.url) == own_engine().origin
        return exchange(line, call, seconds)

    def read_only_own(corpus):
        if corpus.dataset or corpus.path not in ("", *map(str, _own_folder().iterdir())):
            raise Refusal("A walk reads only its own files.", field="path")
        require_readable(corpus)

    monkeypatch.setattr(hosts, "allow", allow_only_own)
    monkeypatch.setattr(Line, "exchange", call_only_own)
    monkeypatch.setattr(registering, "_require_readable", read_only_own)
