"""Undoing imports of topics and traits."""

import pytest

from projects.models import Project, Topic
from tests.campaign import upload
from tests.judging.steps import pooled
from tests.workflows.undoing.steps import ask, imported, result_of, told, undo

FOUR = "".join(f"{n}\tquery {n}\n" for n in range(1, 5))
SPLIT = "topic,split\n1,dev\n2,dev\n3,test\n4,test\n"


def topics(*fields):
    return list(Topic.objects.order_by("key").values_list("key", *fields))


def test_added_topics_go_and_wording_comes_back_and_the_file_is_new_again(campaign):
    imported(campaign, "topics", "1\ttea\n")
    wrong = imported(campaign, "topics", "1\tcars\n2\tbikes\n")
    assert "removed: 1 topic (2). The earlier wording comes back for 1 topic (1)" in told(
        campaign, wrong
    )
    assert topics("query") == [("1", "cars"), ("2", "bikes")]

    undo(campaign, wrong)

    assert topics("query") == [("1", "tea")]
    again = imported(campaign, "topics", "1\tcars\n2\tbikes\n")
    assert result_of(campaign, again) == result_of(campaign, wrong)


def test_what_was_pooled_or_edited_since_is_kept_and_the_result_says_so(campaign):
    imported(campaign, "topics", "old\tfirst\n")
    wrong = imported(campaign, "topics", "old\tsecond\nedited\tq\nidle\tq\nt\tq\n")
    campaign.do("labels/", file=upload("topic,doc,assessor,grade\nt,d,ann,1\n"))
    Topic.objects.filter(key="old").update(query="by hand")
    Topic.objects.filter(key="edited").update(narrative="by hand")

    notes = undo(campaign, wrong)["notes"]

    assert topics("query") == [("edited", "q"), ("old", "by hand"), ("t", "q")]
    assert notes == [
        "Kept, for having been used or edited since: 2 topics (edited, t).",
        "What has been edited since is kept, in 1 topic (old).",
    ]


def test_a_topic_that_is_kept_keeps_the_traits_that_came_with_it(campaign):
    file = imported(campaign, "topics", "id\tquery\tsplit\nt\ttea\tdev\nx\tmilk\ttest\n", "all.tsv")
    campaign.do("labels/", file=upload("topic,doc,assessor,grade\nt,d,ann,1\n"))

    undo(campaign, file)

    assert topics("query", "split") == [("t", "tea", "dev")]
    assert campaign.get("splits/")["split_origin"] == {"method": "file", "file": "all.tsv"}


def test_a_later_file_keeps_its_topics_without_what_only_the_undone_one_said(campaign):
    text = '{"id": "1", "query": "cars", "description": "wrong"}\n{"id": "9", "query": "bikes"}\n'
    wrong = imported(campaign, "topics", text, "wrong.jsonl")
    right = imported(campaign, "topics", "1\ttea\n")

    undo(campaign, wrong)
    assert topics("query", "description") == [("1", "tea", "")]
    undo(campaign, right)
    assert topics() == []


def test_topics_that_have_traits_from_a_later_file_go_with_that(campaign):
    first = imported(campaign, "topics", "1\ttea\n2\tcoffee\n")
    traits = imported(campaign, "traits", "topic,language\n1,de\n")

    undo(campaign, first)
    assert topics("query", "segments") == [("1", "tea", ["language=de"])]
    undo(campaign, traits)
    assert topics() == []


def test_each_kind_of_trait_goes_back_by_itself(campaign):
    imported(campaign, "topics", "1\ttea\n")
    imported(campaign, "traits", "topic,language,date\n1,en,2024-01-31\n")
    wrong = imported(campaign, "traits", "topic,language,date,split,fold\n1,de,2025-02-01,dev,2\n")
    imported(campaign, "traits", "topic,domain\n1,food\n")

    undo(campaign, wrong)

    [(_, segments, day, *rest)] = topics("segments", "date", "split", "fold")
    assert (segments, str(day), rest) == (["domain=food", "language=en"], "2024-01-31", ["", None])
    assert Project.objects.values_list("split_origin", "folds_origin").get() == (None, None)


def test_a_drawn_split_comes_back_with_its_seed_and_its_folds(campaign):
    imported(campaign, "topics", FOUR)
    campaign.change("splits/random/", "POST", seed=3)
    state = campaign.change("splits/folds/", "POST", folds=2, seed=3)
    before = topics("split", "fold")
    flipped = "".join(f"{key},{'dev' if split == 'test' else 'test'}\n" for key, split, _ in before)

    undo(campaign, imported(campaign, "traits", "topic,split\n" + flipped))

    assert topics("split", "fold") == before
    origins = ("split_origin", "folds_origin")
    assert [campaign.get("splits/")[name] for name in origins] == [state[name] for name in origins]


def test_a_split_that_was_drawn_since_stays_whole(campaign):
    imported(campaign, "topics", FOUR)
    file = imported(campaign, "traits", SPLIT)
    campaign.change("splits/random/", "POST", test_share=0.25, seed=3)
    drawn = topics("split")

    assert "drawn anew" in undo(campaign, file)["notes"][0]
    assert topics("split") == drawn


def test_a_sealed_split_neither_changes_nor_loses_a_topic(campaign):
    first = imported(campaign, "topics", FOUR)
    file = imported(campaign, "traits", SPLIT)
    campaign.change("splits/seal/", "POST")

    refused = ask(campaign, file)
    undo(campaign, first)

    assert (refused.status_code, "sealed" in refused.json()["detail"]) == (409, True)
    assert topics("split") == [("1", "dev"), ("2", "dev"), ("3", "test"), ("4", "test")]


def test_nobody_is_left_holding_an_item_whose_query_has_gone(campaign):
    campaign.do("labels/", file=upload("topic,doc,assessor,grade\nt,other,ann,1\n"))
    [person] = pooled(campaign, people=["bob"])
    campaign.next_assignment(person)
    [file] = [each for each in campaign.get("imports/")["results"] if each["kind"] == "topics"]
    assert "without a query" in told(campaign, file["id"])

    undo(campaign, file["id"])

    assert topics("query") == [("t", "")]
    assert campaign.next_assignment(person) is None


@pytest.mark.parametrize(
    ("path", "text"), [("topics/", "1b\tq\n"), ("labels/", "topic,doc,assessor,grade\n1b,d,a,1\n")]
)
def test_no_import_makes_a_topic_of_a_wordings_id(campaign, path, text):
    project = Project.objects.get()
    project.wordings.create(topic=project.topics.create(key="1"), key="1b", query="other words")

    assert "a wording of topic" in campaign.job(path, file=upload(text))["error"]
    assert topics() == [("1",)]
