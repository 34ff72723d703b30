import csv
import io
import json
from datetime import UTC, datetime

import polars as pl
import pytest

from judging.models import Judgment
from tests.campaign import Campaign, body_of, run_jobs, upload
from tests.judging.steps import decline, import_votes, page, pooled, rule, send, vote
from tests.remembering import remembered
from tests.workflows.exports.conftest import downloads_on_the_trail, fetch
from workflows.exports import judgments

COMMENT = '=HYPERLINK("x"); a, b\nand c'
FORMATS = ["csv", "jsonl", "parquet"]


def rows_of(person, *columns, path="projects/trial/"):
    lines = body_of(person.get(f"{path}judgments/export/", format="jsonl")).splitlines()
    return [tuple(json.loads(line)[name] for name in columns) for line in lines]


def stop_judging(campaign):
    campaign.change(f"members/{campaign.owner.name}/", "PUT", roles=["owner", "adjudicator"])


@pytest.fixture
@remembered
def busy(campaign):
    """One pair with a skip, a corrected vote, another vote, a ruling and an owner's correction."""
    ann, bob, cy = pooled(campaign, {"-t": ["001"]}, votes=2, people=["ann", "bob", "cy"])
    decline(campaign, cy, "cannot-judge", comment="not my field")
    send(ann, vote(campaign, ann, 1, seconds=4), 0, comment=COMMENT, seconds=2.5)
    vote(campaign, bob, 3, evidence=[{"quote": "text", "start": 0}])
    run_jobs()
    rule(campaign.owner, campaign.next_dispute(campaign.owner)["id"], 2, reason="between")
    campaign.owner.post(f"{campaign.path}corrections/", topic="-t", doc="001", grade=1, reason="no")
    return campaign


def test_it_has_every_answer_and_only_a_standing_vote_has_a_grade(busy):
    columns = ("assessor", "kind", "status", "grade", "given_grade", "comment", "seconds", "blind")

    assert rows_of(busy.owner, *columns) == [
        ("cy", "skip", "cannot judge", None, None, "not my field", None, None),
        ("ann", "judgment", "replaced", None, 1, None, 4, True),
        ("ann", "judgment", "vote", 0, 0, COMMENT, 2.5, True),
        ("bob", "judgment", "vote", 3, 3, None, None, True),
        ("trial-owner", "ruling", "earlier ruling", None, 2, "between", None, True),
        ("trial-owner", "correction", "ruling", None, 1, "no", None, False),
    ]
    time, evidence = rows_of(busy.owner, "time", "evidence")[3]
    assert datetime.fromisoformat(time) == Judgment.objects.get(grade=3).created
    assert json.loads(evidence) == [{"quote": "text", "start": 0}]
    assert downloads_on_the_trail(busy) == [{"format": "jsonl"}]


@pytest.mark.parametrize("format", FORMATS)
def test_another_project_imports_it_as_the_same_votes(busy, format):
    content, other = fetch(busy.owner, "judgments/export/", format=format), Campaign("other")

    other.do("labels/", file=upload(content, f"judgments.{format}"))

    columns = ("topic", "doc", "assessor", "grade", "comment", "seconds", "time")
    votes = [row for row in rows_of(busy.owner, *columns) if row[3] is not None]
    assert rows_of(other.owner, *columns, path=other.path) == votes
    assert [row[:2] for row in votes] == [("-t", "001")] * 2


def test_in_csv_no_cell_is_a_formula(busy):
    rows = list(csv.DictReader(io.StringIO(fetch(busy.owner, "judgments/export/").decode())))

    assert (rows[2]["topic"], rows[2]["comment"]) == ("\t-t", f"\t{COMMENT}")


def test_after_another_round_or_scale_each_assessor_still_has_one_grade(campaign):
    [ann] = pooled(campaign, people=["ann"])
    vote(campaign, ann, 3)
    campaign.do("reopenings/", topic="t", reason="again")
    vote(campaign, ann, 1)
    run_jobs()
    assert rows_of(campaign.owner, "round", "status", "grade") == [
        (1, "earlier round", None),
        (2, "vote", 1),
    ]

    levels = campaign.get("rubric/")["levels"][:2]
    campaign.do("rubric/scale/", levels=levels, mapping={"0": 0, "1": 0, "2": 1, "3": 1})

    assert sorted(rows_of(campaign.owner, "round", "status", "given_grade", "grade")) == [
        (1, "earlier round", 1, None),
        (1, "earlier scale", 3, None),
        (2, "earlier scale", 1, None),
        (2, "vote", 0, 0),
    ]


def test_chunks_have_their_place_and_no_grade_for_the_whole_document(campaign):
    campaign.stock({"t": ["d"]})
    campaign.do("documents/", file=upload(f"d\t{'Some words to read. ' * 9}\n"))
    campaign.do("pools/", depth=1, chunks=True, chunk_size=100)
    campaign.judge_all(campaign.owner, lambda *_: 2)

    rows = rows_of(campaign.owner, "start", "end", "grade", "given_grade")

    assert (rows[0][0], rows[-1][1], {row[2:] for row in rows}) == (0, 179, {(None, 2)})


def test_imported_labels_keep_their_own_time_or_none_and_come_back_as_nothing_new(campaign):
    labels = "topic,doc,assessor,grade,time\nt,a,x,1,2020-02-03T04:05:06Z\nt,b,x,2,\n"
    campaign.do("labels/", file=upload(labels, "labels.csv"))

    content = fetch(campaign.owner, "judgments/export/", format="parquet")

    assert pl.read_parquet(content).select("kind", "time", "blind").rows() == [
        ("imported", datetime(2020, 2, 3, 4, 5, 6, tzinfo=UTC), None),
        ("imported", None, None),
    ]
    again = campaign.do("labels/", file=upload(content, "again.parquet"))
    assert (again["read"], again["added"], again["changed"]) == (2, 0, 0)


def test_an_owner_who_could_still_judge_a_pair_gets_none_of_the_others_answers_on_it(campaign):
    [ann] = pooled(campaign, {"t": ["a", "b"]}, votes=2, people=["ann"])
    campaign.judge_all(ann, lambda *_: 3)
    vote(campaign, campaign.owner, 1)

    answer = campaign.owner.get(f"{campaign.path}judgments/export/")

    assert rows_of(campaign.owner, "assessor") == [("trial-owner",)]
    assert answer["Qrelsmith-Partial"] == "true"
    assert "trial-partial-judgments.csv" in answer["Content-Disposition"]
    assert "is left out" in campaign.owner.browser().get(page(campaign, "judgments/")).text
    stop_judging(campaign)
    assert len(rows_of(campaign.owner, "assessor")) == 3


def test_a_vote_on_a_pair_that_the_file_has_shown_is_not_blind(campaign):
    campaign.stock({"t": ["d"]})
    import_votes(campaign, d=[2])
    assert rows_of(campaign.owner, "grade") == [(2,)]
    campaign.do("pools/", depth=1, judgments_per_item=2)

    vote(campaign, campaign.owner, 2)

    assert not Judgment.objects.get(upload=None).blind


def test_only_owners_get_it(campaign):
    other = campaign.add("other", "researcher", "adjudicator", "assessor")

    assert other.get(f"{campaign.path}judgments/export/").status_code == 403
    assert other.browser().get(page(campaign, "judgments/export/")).status_code == 403


@pytest.mark.parametrize("format", FORMATS)
def test_a_project_of_no_or_several_parts_gives_one_table(campaign, monkeypatch, format):
    def table():
        content = fetch(campaign.owner, "judgments/export/", format=format)
        read = {"csv": pl.read_csv, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}[format]
        return read(content).select("topic", "grade").rows() if content else []

    assert table() == []
    monkeypatch.setattr(judgments, "ITEMS_AT_ONCE", 1)
    campaign.do("labels/", file=upload("topic,doc,assessor,grade\nc,d,x,3\na,d,x,1\nb,d,x,2\n"))

    assert table() == [("a", 1), ("b", 2), ("c", 3)]
