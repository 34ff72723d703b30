import gzip
import json
from datetime import timedelta

import httpx
import pytest
from django.core.wsgi import get_wsgi_application

import qrelsmith
from monitoring import clock
from monitoring.models.schedules import Check
from monitoring.models.watch import Watch
from projects.models import Upload
from qrelsmith.client.errors import NotFound
from tests.campaign import run_jobs, run_text, upload
from tests.monitoring.scenes import HOUR, START, lists, tick_at
from tests.monitoring.schedules.conftest import troubles

RUN = run_text("live", lists())


def push(scene, text=RUN, *, now=START + HOUR, **fields):
    with clock.held_at(now):
        return scene.campaign.job(f"{scene.path}runs/", file=upload(text, "live.run"), **fields)


def test_any_shape_of_run_gives_the_same_check_and_leaves_no_file(scene):
    scores = {t: {doc: -rank for rank, doc in enumerate(docs)} for t, docs in lists().items()}
    rows = (f"{t};{doc};{score}\r\n" for t in scores for doc, score in scores[t].items())
    files = Upload.objects.count()

    shapes = [
        RUN,
        gzip.compress(RUN.encode()),
        json.dumps(scores),
        "qid;docno;score\r\n" + "".join(rows),
    ]
    for hour, text in enumerate(shapes):
        assert push(scene, text, now=START + hour * HOUR)["result"]["added"]

    assert set(Check.objects.values_list("recall", "ranking")) == {
        (0.5, scene.schedule.baseline_id)
    }
    assert (Upload.objects.count(), scene.project.runs.count()) == (files, 0)


def test_sending_twice_adds_nothing(scene):
    first = push(scene)["result"]
    again = push(scene, now=START + HOUR + timedelta(minutes=9))["result"]
    assert (again["check"], again["added"]) == (first["check"], False)

    assert push(scene, at="2026-03-01T14:00:00+02:00")["result"]["added"]
    assert not push(scene, at="2026-03-01T12:00Z", now=START + 9 * HOUR)["result"]["added"]
    other = push(scene, run_text("live", lists(bad=1)), at="2026-03-01T12:00Z")
    assert "Another run has been pushed for that very time" in other["error"]
    assert Check.objects.count() == 2


def test_a_missing_topic_scores_0_unless_it_is_said_to_have_failed(scene):
    scene.check()
    short = run_text("live", lists(failed=2))

    assert push(scene, short)["result"]["notes"] == ["The run lacks 2 topics, scored 0: 10, 9."]
    push(scene, short, failed="9 10", now=START + 2 * HOUR)

    figures = Check.objects.filter(at__gt=START).order_by("at").values_list("recall", "good", "bad")
    assert list(figures) == [(0.4, 8, 2), (None, 8, 0)]
    assert "spaces, not commas" in push(scene, short, failed="9,10")["error"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(RUN + "1 Q0 z 1 high live\n", "line 121"), ("q1 Q0 1a 1 1 live\n", "no golden topic")],
    ids=["score", "topics"],
)
def test_a_bad_file_is_no_check(scene, text, cause):
    error = push(scene, text)["error"]

    assert "live.run" in error
    assert cause in error
    assert not Check.objects.exists()


@pytest.mark.parametrize(
    ("at", "cause"),
    [
        ("2026-03-01 12:00", "no time zone"),
        ("01/03/2026", "not a day and time"),
        ("2026-03-03T00:00Z", "not come yet"),
        ("2020-03-03T00:00Z", "keeps 400 days"),
    ],
)
def test_a_doubtful_time_is_refused(scene, at, cause):
    path = f"{scene.campaign.path}{scene.path}runs/"
    with clock.held_at(START):
        refused = scene.campaign.owner.post(path, file=upload(RUN), at=at)

    assert refused.status_code == 400
    assert cause in refused.json()["detail"]


def test_silence_raises_an_alert_after_two_intervals_and_a_run_ends_it(scene):
    tick_at(START + 48 * HOUR)
    assert troubles(scene) == []
    tick_at(START + 49 * HOUR)
    assert "No pushed run has been scored since 2 Mar 2026, 00:00 UTC" in troubles(scene)[0]

    push(scene, now=START + 50 * HOUR)
    assert troubles(scene) == []
    Watch.objects.update(simulated=True)
    tick_at(START + 20_000 * HOUR)
    assert (troubles(scene), Check.objects.count()) == ([], 1)


def test_the_client_pushes_a_run_and_notes_a_deploy(transactional_db, scene, monkeypatch):
    transport, send = httpx.WSGITransport(get_wsgi_application()), httpx.Client.send
    monkeypatch.setattr(httpx.Client, "_transport_for_url", lambda client, url: transport)
    monkeypatch.setattr(
        httpx.Client, "send", lambda *a, **named: (run_jobs(), send(*a, **named))[1]
    )
    client = qrelsmith.Client("http://testserver", scene.campaign.owner.token, progress=False)
    project, now = client.project("trial"), clock.now().replace(microsecond=0)

    assert project.push_run({"1": {"1a": 2.0}}, at=now - HOUR, failed=[2, 3])["added"]
    project.note_deploy("reranker 2", at=now)

    assert Check.objects.values_list("at", "unrated").get() == (now - HOUR, 8)
    assert scene.project.notes.values_list("at", "text").get() == (now, "reranker 2")
    with pytest.raises(NotFound, match="takes pushed runs: live"):
        project.push_run({"1": {"1a": 2.0}}, schedule="canary")
