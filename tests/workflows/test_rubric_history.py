"""The rubric's versions, editing it at the same time, and topics' own guidance."""

from io import BytesIO

import pytest

from qrelsmith.errors import InputError
from qrelsmith.formats.topics import parse_topics
from tests.campaign import upload
from tests.judging import steps
from tests.workflows.test_setting_up import EDITOR, editor_form


def test_the_history_says_who_changed_what_and_what_was_judged_under_it(campaign):
    first, second = steps.pooled(campaign, votes=2, people=["first", "second"])
    steps.vote(campaign, first, 1)
    steps.vote(campaign, second, 1)
    steps.reword(campaign, "Useless")

    [new] = campaign.get("rubric/versions/", page_size=1)["results"]
    [old] = campaign.get("rubric/versions/", page_size=1, page=2)["results"]

    assert new["changes"] == [
        {"what": "Grade 0: name", "before": "Not relevant", "after": "Useless"}
    ]
    assert (new["author"], new["in_force"], new["judgments"]) == ("trial-owner", True, 0)
    assert (old["version"], old["in_force"], old["judgments"]) == (1, False, 2)


def test_an_edit_of_an_outdated_rubric_is_refused(campaign):
    read = campaign.get("rubric/")
    steps.reword(campaign, "Useless")

    sent = campaign.owner.send("PUT", f"{campaign.path}rubric/", **read)
    form = editor_form("save", [0, 1, 2, 3], began_from=read["revision"])
    page = campaign.owner.browser().post(EDITOR, form)

    assert sent.status_code == 409
    assert [change.after for change in page.context["changes"]] == ["Useless"]
    assert campaign.get("rubric/")["version"] == 2


def test_guidance_is_edited_and_its_earlier_wording_kept(campaign):
    campaign.do("topics/", file=upload("id\tquery\tguidance\twarning\na/1\ttea\tLeaves.\tBurns.\n"))

    campaign.change("topics/a/1/", guidance="Bags too.")
    assert campaign.get("topics/a/1/")["warning"] == "Burns."
    page = steps.page(campaign, "topics/a/1/")
    campaign.owner.browser().post(page, {"action": "save", "guidance": "Bags too.", "warning": ""})

    topic = campaign.get("topics/a/1/")
    assert (topic["guidance"], topic["warning"]) == ("Bags too.", "")
    assert [event["detail"] for event in campaign.get("audit/")["results"][:2]] == [
        {"earlier_wording": {"a/1": {"warning": "Burns."}}},
        {"earlier_wording": {"a/1": {"guidance": "Leaves."}}},
    ]


def test_a_file_without_guidance_leaves_it_alone(campaign):
    campaign.do("topics/", file=upload('{"id": 1, "query": "tea", "Content warning": "Burns."}'))

    campaign.do("topics/", file=upload("1\ttea\n"))
    campaign.do("topics/", file=upload("id\tquery\tguidance\twarning\n1\ttea\tLeaves.\n"))

    topic = campaign.get("topics/1/")
    assert (topic["guidance"], topic["warning"]) == ("Leaves.", "Burns.")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("id\tquery\twarning\n1\ttea\t" + "x" * 1001, "line 2.*longer than 1,000"),
        ("id\tquery\twarning\n1\ttea\ta\n1\ttea\tb", "line 3.*other guidance or warning"),
        ('{"id": 1, "query": "tea", "warning": true}', "the warning is not text"),
    ],
    ids=["long", "twice", "flag"],
)
def test_a_warning_that_cannot_be_used_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        parse_topics(BytesIO(text.encode()), name="topics")
