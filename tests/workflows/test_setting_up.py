"""Creating a project, its settings and its rubric."""

import pytest

from judging.models import Judgment
from tests.campaign import Campaign, upload

EDITOR = "/projects/trial/rubric/"


def levels(*grades):
    return [{"grade": grade, "name": f"Level {grade}", "definition": "Meant."} for grade in grades]


def put(campaign, levels):
    return campaign.owner.send("PUT", f"{campaign.path}rubric/", levels=levels)


def editor_form(action, grades, **columns):
    texts = {"name": "Level", "definition": "Meant.", "typical": "", "borderline": ""}
    filled = {column: [text] * len(grades) for column, text in texts.items()}
    return {"action": action, "grade": grades, **filled, **columns}


@pytest.fixture
def pooled(campaign):
    campaign.stock({"1": ["a", "b"]})
    campaign.do("pools/", depth=2)
    return campaign


def grade_one(campaign, grade):
    shown = campaign.next_assignment(campaign.owner)
    return campaign.owner.post(f"assignments/{shown['id']}/judgment/", grade=grade)


def test_a_new_project_has_the_stated_defaults(campaign):
    state = campaign.get()

    assert (state["grades"], state["on_tie"]) == ([0, 1, 2, 3], "adjudicate")
    assert (state["disagreement_threshold"], state["min_agreement"]) == (0.2, 0.75)
    assert set(state["counts"].values()) == {0}


def test_a_new_project_takes_its_scale_and_policy(db):
    state = Campaign(scale="binary", disagreement_threshold=0, on_tie="lower").get()

    assert (state["grades"], state["disagreement_threshold"]) == ([0, 1], 0)
    assert state["on_tie"] == "lower"


def test_a_short_name_that_is_taken_is_refused(campaign):
    refused = campaign.owner.post("projects/", slug="TRIAL", name="Another")

    assert refused.json()["slug"] == ["The short name “TRIAL” is taken."]


@pytest.mark.parametrize(("name", "slug"), [("Trial!", "trial-2"), ("検索", "project")])
def test_the_page_finds_a_free_short_name(campaign, name, slug):
    assert campaign.owner.browser().post("/new/", {"name": name}).url == f"/projects/{slug}/"


def test_the_policy_page_turns_strict_off_when_its_box_is_not_ticked(campaign):
    campaign.owner.send("PATCH", campaign.path, strict=True)

    campaign.owner.browser().post("/projects/trial/policy/", {"on_tie": "lower"})

    assert campaign.get("audit/")["results"][0]["detail"] == {
        "strict": {"from": True, "to": False},
        "on_tie": {"from": "adjudicate", "to": "lower"},
    }
    assert campaign.get()["strict"] is False


@pytest.mark.parametrize("scale", ["graded", "binary"])
def test_every_ready_made_grade_has_a_clear_and_a_borderline_example(db, scale):
    rubric = Campaign(scale=scale).get("rubric/")

    kinds = {tuple(each["borderline"] for each in level["examples"]) for level in rubric["levels"]}
    assert kinds == {(False, True)}


def test_a_new_wording_is_a_new_version_and_judgments_keep_theirs(pooled):
    grade_one(pooled, 1)

    reworded = put(pooled, levels(3, 2, 1, 0)).json()
    grade_one(pooled, 1)

    assert (reworded["version"], reworded["levels"][0]["name"]) == (2, "Level 0")
    assert [each.rubric_version.number for each in Judgment.objects.order_by("pk")] == [1, 2]


def test_the_same_wording_makes_no_new_version(campaign):
    sent_back = campaign.owner.send("PUT", f"{campaign.path}rubric/", **campaign.get("rubric/"))

    assert sent_back.json()["version"] == 1


def test_a_new_scale_applies_to_the_items_that_are_pooled_already(pooled):
    put(pooled, levels(0, 5, 10))

    assert (grade_one(pooled, 1).status_code, grade_one(pooled, 10).status_code) == (400, 201)
    assert pooled.do("pools/", depth=2)["new_items"] == 0
    assert pooled.counts()["items"] == 2


def test_another_scale_needs_confirming_once_a_grade_is_given(pooled):
    grade_one(pooled, 1)

    page = pooled.owner.browser().post(EDITOR, editor_form("save", [0, 1]))

    assert put(pooled, levels(0, 1)).status_code == 409
    assert "Change the scale?" in page.text
    assert pooled.get()["grades"] == [0, 1, 2, 3]


def test_the_scale_waits_for_labels_that_are_on_their_way(campaign):
    labels = upload("topic,doc,assessor,grade\n1,a,first,3\n")
    campaign.owner.post(f"{campaign.path}labels/", file=labels)

    assert put(campaign, levels(0, 1)).status_code == 409


def test_uploaded_qrels_that_a_new_scale_lacks_grades_for_are_extended_no_more(campaign):
    campaign.do("releases/", name="graded", file=upload("1 0 a 3\n"))
    campaign.do("releases/", name="binary", file=upload("1 0 b 1\n"))

    put(campaign, levels(0, 1))

    extended = {each["name"]: each["is_base"] for each in campaign.get("releases/")["results"]}
    assert extended == {"graded": False, "binary": True}


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        (levels(0), "from 2 to 10 grades"),
        (levels(*range(11)), "from 2 to 10 grades"),
        (levels(0, 1, 1), "The grade 1 is given twice."),
        (levels(-1, 0), "levels no. 1 grade: "),
        (levels(0, 1.5), "levels no. 2 grade: "),
        ([*levels(0), {"grade": 1, "name": "Good"}], "levels no. 2 definition: "),
    ],
)
def test_a_rubric_that_cannot_be_used_is_refused(campaign, wrong, why):
    assert why in put(campaign, wrong).json()["detail"]


def test_the_editor_takes_each_line_for_an_example(campaign):
    form = editor_form("save", [0, 1], typical=["", "one\r\n\r\ntwo"], borderline=["", "three"])

    campaign.owner.browser().post(EDITOR, form)

    assert campaign.get("rubric/")["levels"][1]["examples"] == [
        {"text": "one", "borderline": False},
        {"text": "two", "borderline": False},
        {"text": "three", "borderline": True},
    ]


@pytest.mark.parametrize(
    ("action", "grades"),
    [("add", ["1", "2", "3", "4"]), ("remove-1", ["1", "3"]), ("binary", ["0", "1"])],
)
def test_the_editors_other_buttons_change_the_form_and_store_nothing(campaign, action, grades):
    page = campaign.owner.browser().post(EDITOR, editor_form(action, [1, 2, 3]))

    assert [str(row["grade"]) for row in page.context["rows"]] == grades
    assert campaign.get()["grades"] == [0, 1, 2, 3]


def test_the_editor_keeps_what_was_typed_when_it_refuses(campaign):
    form = editor_form("save", [1, 1], definition=["Hard-won words.", "More."])

    page = campaign.owner.browser().post(EDITOR, form)

    assert "The grade 1 is given twice." in page.text
    assert "Hard-won words." in page.text
