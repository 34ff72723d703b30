import io
import json
from pathlib import Path

import polars as pl
import pytest
from django.conf import settings

from monitoring import clock
from monitoring.log import importing, logs
from monitoring.log.events import Checker
from monitoring.log.ingesting import ingest
from monitoring.log.reading import Reader
from monitoring.models.log import LogCount, LoggedQuery
from projects.errors import Conflict
from projects.models import Job, Upload
from qrelsmith.errors import InputError
from tests.monitoring.log.scenes import (
    NOW,
    ago,
    everything,
    imported,
    stored,
    tick,
    whole_database,
)
from workflows.moving import exporting

CSV = """id,time,query,latency_ms,error,user,thumbs,segment.language,feature.age,embedding
s1,2025-03-30T10:00:00Z,tide tables,84.5,false,ann@x,up,en,41,"[1, 2]"
s2,2025-03-30T11:00:00Z,gezeiten,1200,503,bob@x,,de,,
s2,2025-03-30T11:05:00Z,,,,,down,,,
"""


def read(content, zone=""):
    reader = Reader("log", Checker(lambda text, kind: text.upper()), zone)
    data = content.encode() if isinstance(content, str) else content
    return list(reader.events(io.BytesIO(data))), reader.notes


def test_each_format_gives_the_same_event():
    table = (
        "Timestamp;User Query;Response time (s);Status;Query ID;client_id;Rating;Segments;"
        "Feature: age\n31.03.2025;tides;0,25;500;7;ann;-1;web|language=en;4,5"
    ).replace("31.03.2025", "2025/03/31 16:07")
    row = {"id": 7, "ts": 1743430020000, "q": "tides", "took": 250, "error": True, "user": "ann"}
    row |= {"thumbs": "👎", "segments": ["web", "language=en"], "features": {"age": 4.5}}
    pl.DataFrame([row | {"ts": NOW}]).write_parquet(parquet := io.BytesIO())
    for content in (table, json.dumps(row), parquet.getvalue()):
        [event], _ = read(content, "Europe/Berlin")
        assert (event.key, event.at, event.query, event.latency_ms) == ("7", NOW, "tides", 250)
        assert (event.error, event.user_hash, event.rating) == (True, "ANN", -1)
        assert (event.segments, event.features) == (["language=en", "web"], '{"age": 4.5}')


def test_what_was_assumed_or_passed_over_is_told():
    [event], notes = read("date,time,query,latency,rating,device\n2025-03-31,14:07,q,80,1,phone")
    assert (event.at, event.latency_ms, event.rating) == (NOW, 80, 1)
    assert len(notes) == 4
    assert "Did not read 'device'" in notes[-1]


def test_what_databases_and_spreadsheets_write_is_read_as_it_was_meant():
    head = "id,date,time,query,latency_ms,thumbs,user,segment.shop,feature.age\n"
    rows = "-,2025-03-31,9:05,NULL,NULL,\\N,1234.0,\\N,NaN\n7.0,2025-03-31,9:05,-,,,-,a,4"
    first, second = read(head + rows)[0]
    assert (first.at, first.query, first.user_hash) == (ago(hours=5, minutes=2), "NULL", "1234")
    assert (first.latency_ms, first.rating, first.segments, first.features) == (None, 0, [], None)
    assert first.key != "-"
    assert (second.key, second.query, second.user_hash) == ("7", "-", None)


def test_a_shippers_lines_lose_no_error_and_those_passed_over_are_told():
    failed = {"id": 1, "query": "", "error": True, "thumbs": "down", "user": {"id": "ann"}}
    lines = (json.dumps({"ts": 1743430020} | each) for each in (failed, {"msg": "started"}))
    [event], notes = read("\n".join(lines))
    assert (event.error, event.rating, event.user_hash) == (True, -1, "ANN")
    assert notes == ["Passed over 1 line with no query and no rating."]


def test_ids_that_may_stand_for_a_text_are_pointed_out(campaign):
    rows = "query_id,time,query\n7,2025-03-30 10:00,tides\n7,2025-03-30 11:00,tides"
    assert "1 row with a known id and another time" in str(imported(campaign, rows)["result"])
    assert imported(campaign, CSV)["result"]["notes"] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time,query,rating\n1743430020,a,1\n1743430020,b,4", "line 3: thumbs must be"),
        ("time,query,thumbs\n1743430020,a,0", "line 2: thumbs must be"),
        ("time,query,latency\n1743430020,a,0.2", "could be seconds"),
        ("time,query,duration\n1743430020,a,200", "does not say its unit"),
        ("time,query\n03/02/2025 10:00,a", "line 2: the time must be"),
        ("time,query\n2025-03-30 10.30,a", "line 2: the time must be"),
        ("time,query\n2025-03-30+02:00,a", "line 2: the time must be"),
        ("time,query,status\n1743430020,a,1", "line 2: the status is a yes or a no"),
        ('{"ts": 1743430020, "q": "a"}\n{"text": "b", "status": 503}', "line 2: .* no query"),
        ("time,query\n1.74343E+12,a", "line 2: the time must be"),
        ("time,words,latency_ms,thumbs\n1743430020,a,80,up", "a latency and no query"),
        ('time,query,feature.spent\n1743430020,a,"1,500"', "line 2: .* between thousands"),
        ("time;query;feature.spent\n1743430020;a;1.500\n1743430020;b;2,5", "between thousands"),
        ("query,user\na,ann@x", "line 2: the query has no time"),
        ('{"time": 1743430020, "query": "a", "embedding": [1, NaN]}', "no gap or NaN"),
        ("time,query,latency_ms,user\n1743430020,a,ann@x,80", "line 2: the latency .* not a num"),
        ("time,query,error,user\n1743430020,a,ann@x,0", "line 2: it is unclear"),
        ("ann@x,1743430020,tides\nann@x,1743430021,moon", "has no query"),
        ("time,words,user\n1743430020,a,ann@x", "has no query"),
        ('{"time": 1743430020, "query": "a"}\n["ann@x"]', "line 2: a JSON object was expected"),
        ("ann@x " * 30, "line 1"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_without_quoting_a_cell(content, cause):
    with pytest.raises(InputError, match=cause) as refused:
        read(content)
    assert "ann@x" not in f"{refused.value} {vars(refused.value)}"


def test_an_import_counts_once_and_leaves_no_file_or_raw_id(campaign, owner):
    ingest(owner, [{"id": "s1", "thumbs": "down"}])
    assert imported(campaign, CSV)["result"]["added"] == 2
    assert imported(campaign, CSV)["result"]["summary"] == (
        "Logged 0 queries from log.csv, and read 1 rating. 2 had been logged before."
    )
    assert "all of it is from before" in imported(campaign, CSV.replace("2025", "2024"))["error"]
    assert imported(campaign, CSV.replace("query", "words"))["state"] == "failed"

    assert stored(owner, "key", "error", "rating") == [("s1", False, -1), ("s2", True, -1)]
    found = everything(owner)
    assert (found.queries, found.errors, found.up, found.down) == (2, 1, 0, 2)
    assert logs.log_of(owner.project).embedding_length == 2
    assert "ann@x" not in whole_database()
    files = (path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())
    assert not any(b"ann@x" in path.read_bytes() for path in files)


@pytest.mark.parametrize("fails", [False, True])
def test_nobody_sees_half_an_import_and_the_api_goes_on(campaign, owner, monkeypatch, fails):
    stage, seen = importing._stage, []

    def meanwhile(*arguments):
        stage(*arguments)
        seen.extend([LoggedQuery.objects.count(), stored(owner, "key"), everything(owner).queries])
        ingest(owner, [{"id": "s2", "query": "gezeiten"}, {"id": "s1", "thumbs": "down"}])
        if fails:
            raise InputError("a late fault")

    monkeypatch.setattr(importing, "_stage", meanwhile)
    imported(campaign, CSV)
    tick(owner)

    assert seen == [2, [], 0]
    found = everything(owner)
    assert (found.queries, found.up, found.down) == ((1, 0, 0) if fails else (2, 0, 1))
    assert LoggedQuery.objects.count() == found.queries
    assert bool(logs.log_of(owner.project).segments) != fails


def test_undoing_an_import_takes_its_queries_and_counts(campaign, owner):
    ingest(owner, [{"id": "live", "query": "q", "time": ago(days=1)}])
    before = everything(owner), LogCount.objects.count()
    job = imported(campaign, CSV)["id"]

    assert "lose 2 queries" in campaign.preview(f"imports/{job}/undo/")
    campaign.do(f"imports/{job}/undo/")

    assert (everything(owner), LogCount.objects.count()) == before
    assert LoggedQuery.objects.count() == 1
    assert imported(campaign, CSV)["result"]["added"] == 2


def test_a_file_waits_a_day_for_an_answer(campaign, owner):
    asked = imported(campaign, CSV.replace("gezeiten", "küste").encode("cp1252"))
    assert asked["question"]["about"] == "encoding"
    with pytest.raises(Conflict, match="may hold users' ids"):
        exporting.write(owner.project, io.BytesIO())
    Job.objects.update(heartbeat=NOW)
    tick(owner)
    assert Upload.objects.exists()
    with clock.held_at(ago(hours=-25)):
        tick(owner)
    assert not Upload.objects.exists()
    assert not Job.objects.exclude(question=None).exists()
