"""Comparing two releases."""

import csv
import io

import pytest

from judging.models.corrections import Sighting
from tests.campaign import run_text, upload
from tests.judging import steps
from tests.judging.test_filled_releases import NAME, label
from tests.remembering import remembered
from tests.workflows.test_scale_change import levels

OLD = {"t a": 3, "t b": 0, "t c": 1, "u a": 1, "u b": 0, "gone a": 0, "gone b": 2}
NEW = {"t a": 0, "t b": 2, "t =d": 1, "u a": 1, "u b": 0, "fresh a": 3}
PAGE = "/projects/trial/diff/"


def publish(campaign, name, grades, **more):
    lines = "".join(f"{pair.replace(' ', ' 0 ')} {grade}\n" for pair, grade in grades.items())
    campaign.do("releases/", name=name, file=upload(lines), **more)


def lines_for(person, **asked):
    found = person.get("projects/trial/diff/lines/", **asked).json()["results"]
    return [(e["topic"], e["doc"], e["change"], e["before"], e["after"]) for e in found]


def nonzero(counts):
    return {name: count for name, count in counts.items() if count}


@pytest.fixture
@remembered
def two(campaign):
    campaign.stock({"t": "ab", "u": "ab", "gone": "ab", "fresh": "ab"}, tag="first")
    other = {"t": "ba", "u": "ab", "gone": "ba", "fresh": "ba"}
    campaign.do("runs/", file=upload(run_text("second", other)))
    publish(campaign, "old", OLD)
    publish(campaign, "new", NEW)
    return campaign


@pytest.fixture
@remembered
def frozen(campaign):
    campaign.stock({"t": "abc"})
    votes = [("t", "a", "ann", 3), ("t", "b", "ann", 1), ("t", "c", "ann", 0)]
    campaign.do("labels/", file=steps.labels_file(votes))
    campaign.do("releases/", name="v1")
    return campaign


def test_topics_that_one_release_lacks_are_no_changed_grades(two):
    diff = two.get("diff/")

    assert (diff["before"], diff["after"]) == ("old", "new")
    assert nonzero(diff["counts"]) == {
        "added": 1, "changed": 2, "removed": 1, "unchanged": 2,
        "topic_added": 1, "topic_removed": 2,
    }  # fmt: skip
    assert [(e["before"], e["after"]) for e in diff["transitions"]] == [
        (0, 0), (0, 2), (1, 1), (1, None), (3, 0), (None, 1),
    ]  # fmt: skip
    assert [each["topic"] for each in two.get("diff/topics/")["results"]] == ["t", "fresh", "gone"]
    assert lines_for(two.owner, topic="t", to_grade=0) == [("t", "a", "changed", 3, 0)]
    assert lines_for(two.owner, change="removed", before="new", after="old") == [
        ("t", "=d", "removed", 1, None)
    ]


def test_the_leaderboard_moves_on_the_shared_topics_and_on_each_releases_own(two):
    diff = two.get("diff/", measure="P@1")

    def moves(board):
        sides = ("before", "after")
        return [
            (e["run"], *(e[side]["value"] for side in sides), *(e[f"rank_{s}"] for s in sides))
            for e in board["runs"]
        ]

    shared, own = diff["shared_topics"], diff["own_topics"]
    assert moves(shared) == [("second", 0.5, 1, 2, 1), ("first", 1, 0.5, 1, 2)]
    assert shared["kendall_tau"] == -1
    assert shared["swaps"] == [
        {"was_ahead": "first", "is_ahead": "second", "lead_before": 0.5, "lead_after": 0.5}
    ]
    assert moves(own) == [("first", 2 / 3, 2 / 3, 1, 1), ("second", 2 / 3, 2 / 3, 1, 1)]
    assert (own["kendall_tau"], own["swap_count"]) == (None, 0)


def test_the_download_has_every_line_and_no_formula(two):
    text = two.owner.get(f"{two.path}diff/lines/csv/").text

    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["doc"], row["before"], row["after"]) for row in rows if row["topic"] == "t"] == [
        ("\t=d", "", "1"), ("a", "3", "0"), ("b", "0", "2"), ("c", "1", ""),
    ]  # fmt: skip
    assert two.owner.browser().get(PAGE, {"csv": 1}).text == text


def test_the_pages_lead_from_the_summary_to_an_items_story(two):
    browser = two.owner.browser()

    summary, topics, lines = (browser.get(PAGE, {"view": v}).text for v in ("", "topics", "lines"))

    assert "view=lines&amp;change=changed&amp;from_grade=3&amp;to_grade=0" in summary
    assert "1 topic with 2 grades" in summary
    assert "view=lines&amp;topic=gone" in topics
    assert "/projects/trial/item/?topic=t&amp;doc=%3Dd" in lines
    assert Sighting.objects.filter(user=two.owner.user, topic__key="t", doc="a").exists()


@pytest.mark.parametrize(
    ("asked", "status", "words"),
    [
        ({"before": "new", "after": "new"}, 400, "two different releases"),
        ({"before": "none"}, 404, "no release named"),
        ({"measure": "nonsense"}, 400, "nonsense"),
        ({"split": "test"}, 400, "no topic in the test split"),
    ],
)
def test_what_cannot_be_compared_is_refused(two, asked, status, words):
    for answer in (
        two.owner.get(f"{two.path}diff/", **asked),
        two.owner.browser().get(PAGE, asked),
    ):
        assert (answer.status_code, words in answer.text) == (status, True)


def test_one_release_is_not_enough(frozen):
    page = frozen.owner.browser().get(PAGE)

    assert (page.status_code, "takes two releases" in page.text) == (200, True)
    assert frozen.owner.get(f"{frozen.path}diff/").status_code == 409


def test_a_renamed_topic_is_the_same_topic(frozen):
    frozen.change("topics/t/", id="renamed", keep_matching=False)
    frozen.do("labels/", file=steps.labels_file([("renamed", "b", "ann", 2)]))
    frozen.do("releases/", name="v2")

    diff = frozen.get("diff/")

    assert nonzero(diff["counts"]) == {"changed": 1, "unchanged": 2}
    assert lines_for(frozen.owner, topic="t") == [("renamed", "b", "changed", 1, 2)]
    assert "by different ids" in diff["notes"][0]
    assert (diff["shared_topics"], diff["unscored"]) == (None, ["system"])


def test_a_grade_that_was_mapped_to_a_new_scale_is_unchanged(frozen):
    frozen.do("rubric/scale/", levels=levels(0, 1), mapping={"0": 0, "1": 0, "2": 1, "3": 1})
    frozen.do("labels/", file=steps.labels_file([("t", "b", "ann", 1)]))
    frozen.do("releases/", name="binary")

    for sides in ({"before": "v1", "after": "binary"}, {"before": "binary", "after": "v1"}):
        assert lines_for(frozen.owner, **sides) == [("t", "b", "changed", 1, 1)]


def test_scales_without_a_mapping_are_not_compared_as_numbers(frozen):
    frozen.do("rubric/scale/", levels=levels(0, 1))
    frozen.do("labels/", file=steps.labels_file([("t", "a", "ann", 1), ("t", "b", "ann", 1)]))
    frozen.do("releases/", name="binary", provisional=True)

    diff = frozen.get("diff/", before="v1")

    assert nonzero(diff["counts"]) == {"rescaled": 2, "removed": 1}
    assert "different scales" in diff["notes"][0]


def test_a_models_uploaded_labels_are_marked_and_its_scale_is_questioned(frozen):
    publish(frozen, "guessed", {"t a": 1, "t b": 1}, source="model")

    diff = frozen.get("diff/")

    assert nonzero(diff["model_counts"]) == {"changed": 1, "unchanged": 1}
    assert "highest grade is 3 before and 1 after" in diff["notes"][0]
    assert "people before, and model after" in diff["notes"][1]


def test_a_models_label_that_equals_the_earlier_grade_is_still_told(frozen):
    publish(frozen, "guessed", {"t b": 1}, source="model")

    assert "and 1 of the unchanged" in frozen.owner.browser().get(PAGE).text


def test_lines_that_a_model_has_filled_are_told_from_peoples(frozen):
    frozen.stock({"t": "abcd"}, tag="deeper")
    label([("t", "d")])
    frozen.do("releases/", name="filled", fill_with=NAME)

    diff = frozen.get("diff/")

    assert nonzero(diff["counts"]) == {"added": 1, "unchanged": 3}
    assert nonzero(diff["model_counts"]) == {"added": 1}
    assert frozen.get("diff/lines/")["results"][0]["after_by_model"]


def test_a_researcher_gets_neither_sealed_topics_nor_other_teams_runs(two):
    splits = "id,query,split\nt,q,test\nu,q,dev\ngone,q,dev\nfresh,q,test\n"
    two.do("topics/", file=upload(splits, "topics.csv"))
    researcher = two.add("rita", "researcher")
    two.get("diff/")
    assert two.owner.post(f"{two.path}splits/seal/").status_code == 200
    two.change(teams_see_each_other=False)

    diff = researcher.get(f"{two.path}diff/").json()

    assert nonzero(diff["counts"]) == {"unchanged": 2, "topic_removed": 2}
    assert diff["shared_topics"]["runs"] == diff["own_topics"]["runs"] == []
    assert lines_for(researcher, topic="t") == []
    assert "\nt," not in researcher.get(f"{two.path}diff/lines/csv/").text
    assert researcher.get(f"{two.path}diff/", split="test").status_code == 403
    assert "topic=t" not in two.owner.browser().get(PAGE, {"view": "topics"}).text


def test_a_line_is_covered_for_someone_who_could_be_dealt_its_pair(two):
    two.do("pools/", depth=1, runs=["first"], topics=["t"], rejudge=True)
    both = two.add("both", "researcher", "assessor")

    page = two.get("diff/lines/", topic="t")

    assert ([each["doc"] for each in page["results"]], page["covered"]) == (["=d", "b", "c"], 1)
    assert lines_for(both) == []
