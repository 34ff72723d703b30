import gzip

import pytest

from judging.assistant.labels import labels_of
from judging.models import Assignment
from judging.models.assistant import Labeller, ModelLabel
from projects.models import Topic
from tests.campaign import upload
from tests.judging import steps
from tests.judging.assistant.steps import stocked
from tests.workflows.corpora.steps import uploaded

QRELS, LABELS = "1 0 a 3\n2 0 b 0\n", [("1", "a", 3), ("2", "b", 0)]


@pytest.fixture(autouse=True)
def stock(campaign):
    stocked(campaign)


def send(campaign, content, name="gpt.qrels.txt", **more):
    return campaign.job("models/import/", file=upload(content, name), **more)


def everything():
    return {each.name: labels_of(each).rows() for each in Labeller.objects.all()}


@pytest.mark.parametrize(
    ("content", "more"),
    [
        (QRELS + "1 0 c -1\n", {}),
        (gzip.compress(b"\xef\xbb\xbf1 Q0 a 3\r\n2 Q0 b 0\r\n"), {}),
        ('{"1": {"a": 3}, "2": {"b": 0}}', {}),
        ("topic,doc,assessor,grade\n1,a,gpt,3\n2,b,gpt,0\n2,d,gpt,\n", {}),
        ("query,doc,grade,why\nquery 1,a,3,Good.\nquery 2,b,0,Bad.\n", {"model": "gpt"}),
    ],
    ids=["trec", "packed", "nested", "table", "by query"],
)
def test_any_shape_gives_the_same_labels_and_no_vote(campaign, content, more):
    assert send(campaign, content, **more)["error"] in ("", None)
    assert everything() == {"gpt": LABELS}
    assert not Assignment.objects.exists()


def test_a_table_can_hold_several_models_and_is_undone_as_one(campaign):
    job = send(campaign, "topic,doc,assessor,grade\n1,a,big,3\n1,a,small,1\n")
    assert everything() == {"big": [("1", "a", 3)], "small": [("1", "a", 1)]}

    assert "big is removed" in campaign.preview(f"imports/{job['id']}/undo/")
    campaign.do(f"imports/{job['id']}/undo/")

    assert (everything(), ModelLabel.objects.count()) == ({}, 0)


@pytest.mark.parametrize(
    ("line", "why"),
    [("2 0 d 4", "grade 4 is not on"), ("9 0 d 1", "no topic"), ("1 0 a 2", "“a”|'a'|\"a\"")],
)
def test_a_bad_line_is_named_and_nothing_is_imported(campaign, line, why):
    error = send(campaign, f"{QRELS}\n{line}\n")["error"]

    assert "gpt.qrels.txt" in error
    assert "line 4" in error
    assert any(each in error for each in why.split("|"))
    assert (everything(), Topic.objects.count()) == ({}, 2)


def test_a_doubt_is_a_question_that_a_hint_answers(campaign):
    words = "topic,doc,assessor,grade\n1,a,gpt,great\n2,b,gpt,awful\n"

    assert send(campaign, words)["question"]["about"] == "grades"
    send(campaign, words, grades='{"great": 3, "awful": 0}')
    assert everything() == {"gpt": LABELS}


def test_the_same_file_adds_nothing_and_other_labels_need_another_name(campaign):
    send(campaign, QRELS)

    assert send(campaign, QRELS)["result"]["added"] == 0
    clash = "topic,doc,assessor,grade\n1,a,new,1\n1,a,GPT,1\n"
    assert "another name" in send(campaign, clash)["error"]
    assert everything() == {"gpt": LABELS}


def test_qrels_that_were_uploaded_as_a_models_can_be_taken_over(campaign):
    steps.upload_qrels(campaign, "llm", QRELS, source="model")
    steps.upload_qrels(campaign, "nist", QRELS)

    campaign.do("models/import/", release="llm")

    assert everything() == {"llm": LABELS}
    assert campaign.owner.post(f"{campaign.path}models/import/", release="nist").status_code == 400


def test_a_label_that_came_before_its_text_holds_for_the_first_one(campaign):
    send(campaign, "1 0 late 2\n1 0 a 1\n")
    uploaded(campaign, late="first", a="changed")
    assert everything() == {"gpt": [("1", "late", 2)]}

    uploaded(campaign, late="second")
    assert everything() == {"gpt": []}
