import json
from base64 import b64encode

import numpy as np
import pytest

from monitoring.log import logs, tallies
from monitoring.log.events import Checker
from monitoring.log.ingesting import ingest
from monitoring.log.values import Fault
from monitoring.models.log import EarlyRating
from qrelsmith.client.query_log import batches_of
from tests.campaign import Campaign
from tests.monitoring.log.scenes import (
    LOG,
    NOW,
    ago,
    everything,
    owner_of,
    send,
    stored,
    whole_database,
)


def checked(**fields):
    return Checker(lambda text, kind: "hash").event({"id": "1", "query": "q", **fields}, 1)


@pytest.mark.parametrize(
    "time",
    [
        *("2025-03-31T14:07:00Z", "2025-03-31 16:07+02:00", "2025-03-31T14:07:00.000+0000"),
        *("2025-03-31 14:07:00 UTC", 1743430020, 1743430020.0, "1743430020000", 1743430020 * 10**9),
    ],
)
def test_a_time_is_read_in_each_usual_spelling(time):
    assert checked(time=time).at == NOW


def test_an_error_is_told_from_the_words_for_none():
    fine = [False, None, 0, 200, "", "false", "FALSE", "0", "200", "200 OK", "304", "No error"]
    failed = [True, 1, 503, "true", "1", "404", "timeout", "ConnectionError: reset"]
    assert [checked(error=each).error for each in fine] == [False] * len(fine)
    assert [checked(error=each).error for each in failed] == [True] * len(failed)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"time": "2025-03-31T14:00:00"}, "no zone"),
        ({"time": "2025-03-31T15:00:00Z"}, "in the future"),
        ({"time": "0001-01-01T00:00:00+14:00"}, "time must be"),
        ({"time": 10**400}, "time must be"),
        ({"time": 20250331}, "time must be"),
        ({"id": None}, "needs an id or a time"),
        ({"id": 1.5}, "id must be text"),
        ({"query": None}, "has no query"),
        ({"query": "a\0"}, "NUL"),
        ({"latency": 0.2}, "did you mean latency_ms"),
        ({"latency_ms": float("nan")}, "number of milliseconds"),
        ({"latency_ms": True}, "number of milliseconds"),
        ({"error": "falsch"}, "unclear whether"),
        ({"error": "not an error"}, "unclear whether"),
        ({"error": "300 ms timeout"}, "unclear whether"),
        ({"error": "errors=0"}, "unclear whether"),
        ({"thumbs": 1}, "up, down or none"),
        ({"segments": "mobile"}, "segments must be"),
        ({"segments": ["\ud800"]}, "plain text"),
        ({"features": {"age": float("nan")}}, "finite number"),
        ({"features": {"tags": ["a"]}}, "finite number"),
        ({"embedding": [1, float("nan")]}, "NaN"),
        ({"embedding": [1, 1e300]}, "infinite"),
        ({"embedding": [1, None]}, "no gap"),
        ({"embedding": "é"}, "Base64"),
    ],
)
def test_what_could_be_misread_is_refused(fields, cause):
    with pytest.raises(Fault, match=cause):
        checked(**fields)


def test_a_batch_is_stored_once_and_holds_no_raw_id(campaign, owner):
    event = {"id": "s1", "query": "tides", "latency_ms": 84, "user": "ann@x", "session": "ann@x"}
    event |= {"segments": {"language": "en"}, "features": {"age": 41}, "thumbs": "up"}
    twin = {"time": "2025-03-31T14:00:00Z", "query": "twice", "user": "ann@x"}
    assert send(campaign, event, twin, twin).json()["added"] == 3
    again = send(campaign, event, twin, twin).json()
    assert (again["added"], again["repeated"], everything(owner).queries) == (0, 3, 3)

    [shown] = campaign.get(LOG, only="up", q="TIDES", slower_than=80)["results"]
    assert shown["segments"] == ["language=en"]
    assert (shown["features"], shown["time"]) == ({"age": 41}, "2025-03-31T14:07:00Z")
    assert campaign.get(LOG, segment="language=EN")["count"] == 0
    assert campaign.get(LOG, before="2025-03-31T14:05:00Z")["count"] == 2
    other = Campaign("other")
    send(other, event)
    [(elsewhere,)] = stored(owner_of(other), "user_hash")
    assert len({shown["user_hash"], shown["session_hash"], elsewhere}) == 3
    assert "ann@x" not in whole_database()


def test_a_batch_with_a_fault_stores_nothing_and_names_the_event(campaign, owner):
    send(campaign, {"id": "1", "query": "a", "embedding": [1, 2]})
    good = {"id": "2", "query": "b", "segments": ["new"]}
    for bad, status, cause in [
        ({"id": "3", "query": "c", "thumbs": 5}, 400, "thumbs must be"),
        ({"id": "1", "query": "other"}, 409, "its id is that of another query"),
        ({"id": "3", "query": "c", "embedding": [1, 2, 3]}, 409, "its embedding has 3 numbers"),
    ]:
        refused = send(campaign, good, bad)
        assert (refused.status_code, refused.json()["event"]) == (status, 2)
        assert f"Event 2: {cause}" in refused.json()["detail"]
    assert (stored(owner, "key"), everything(owner).queries) == ([("1",)], 1)
    campaign.change(f"{LOG}settings/", embedding_length=3)
    assert send(campaign, bad).json()["added"] == 1


def test_limits_and_odd_bodies_are_refused(campaign):
    assert "5,000 events" in send(campaign, *[{}] * 5001).json()["detail"]
    assert send(campaign, {"query": "q" * 3_000_000}).status_code == 413
    for body in (b"[]", b"{", b"\xff\xfe\xfd", b"[" * 10**5, b'{"events": [1]}', b'{"event": []}'):
        sent = campaign.owner.client.post(f"/api/v1/{campaign.path}{LOG}", body, "application/json")
        assert sent.status_code == 400
    assessor = campaign.add("ann", "assessor")
    assert assessor.post(campaign.path + LOG, events=[]).status_code == 403


def test_the_latest_rating_stands_whenever_it_comes(owner):
    query = {"id": "1", "query": "q", "time": ago(minutes=9), "thumbs": "up"}
    steps = [
        ({"id": "1", "thumbs": "down", "time": ago(minutes=5)}, (0, 0)),
        ({"id": "1", "thumbs": "up", "time": ago(minutes=6)}, (0, 0)),
        (query, (0, 1)),
        (query, (0, 1)),
        ({"id": "1", "thumbs": "up", "time": ago(minutes=4)}, (1, 0)),
        ({"id": "1", "thumbs": "none"}, (0, 0)),
    ]
    for event, counts in steps:
        ingest(owner, [event])
        assert (everything(owner).up, everything(owner).down) == counts
    assert not EarlyRating.objects.exists()


def test_what_is_left_out_is_told(campaign, owner):
    many = [{"id": n, "query": "q", "segments": [f"shop={n}", "web"]} for n in range(60)]
    told = send(campaign, *many, {"query": "q", "time": str(ago(days=91))}).json()
    assert (told["added"], told["too_old"], told["segments_left_out"]) == (60, 1, 10)
    assert len(told["notes"]) == 2
    assert len(logs.log_of(owner.project).segments) == 51
    assert tallies.by_segment(owner.project, ago(days=1), NOW)["web"].queries == 60


def test_the_client_packs_embeddings_and_keeps_to_the_limits(campaign, owner):
    vector = np.arange(384, dtype=np.float64)
    events = ({"id": n, "query": "q", "time": NOW, "embedding": vector} for n in range(1300))
    first, second = batches_of(events)
    assert len(json.dumps(first)) < 2.5 * 2**20
    assert first[0]["embedding"] == b64encode(vector.astype("<f4").tobytes()).decode()
    assert len(first) + send(campaign, *second).json()["added"] == 1300
    assert bytes(stored(owner, "embedding")[0][0]) == vector.astype("<f4").tobytes()
