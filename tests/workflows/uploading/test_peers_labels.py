"""Labels that bring their queries and texts, and grades that are keyed by query."""

import json

from projects.models import Upload
from tests.campaign import upload
from tests.workflows.uploading.asking import answer, queries


def book(*pairs):
    listed = [
        {
            "query_text": query,
            "doc_id": doc,
            "information_need": f"About {query}",
            "document_fields": {"title": f"Title of {doc}", "text": f"Quepid's text of {doc}"},
            "judgements": [{"rating": float(grade), "user_email": "ann@example.org"}],
        }
        for query, doc, grade in pairs
    ]
    return upload(json.dumps({"name": "Book", "query_doc_pairs": listed}), "book.json")


def texts(campaign):
    return {doc["id"]: doc["text"] for doc in campaign.get("documents/")["results"]}


def test_a_quepid_book_alone_gives_a_project_that_can_be_judged(campaign):
    result = campaign.do("labels/", file=book(("green tea", "a", 3), ("milk", "b", 0)))
    again = campaign.do("labels/", file=book(("green tea", "a", 3), ("milk", "b", 0)))
    [tea, _] = queries(campaign)

    campaign.do("runs/", file=upload(f"{tea} Q0 b 1 1 mine\n"))
    campaign.do("pools/", depth=1)

    shown = campaign.next_assignment(campaign.owner)
    assert (result["topics_added"], result["documents_added"]) == (2, 2)
    assert (again["added"], again["topics_added"], again["documents_added"]) == (0, 0, 0)
    assert shown["topic"]["description"] == "About green tea"
    assert "Quepid's text of b" in shown["document"]["text"]


def test_the_projects_own_topics_and_texts_are_kept(campaign):
    campaign.do("topics/", file=upload("7\tgreen tea\n"))
    campaign.do("documents/", file=upload("a\tours\n"))

    campaign.do("labels/", file=book(("green tea", "a", 3), ("green tea", "b", 1)))

    campaign.do("releases/", name="v1")
    assert campaign.qrels("v1") == {("7", "a"): 3, ("7", "b"): 1}
    assert (texts(campaign)["a"], list(texts(campaign))) == ("ours", ["a", "b"])


def test_a_refused_book_leaves_no_topic_and_no_text(campaign):
    job = campaign.job("labels/", file=book(("green tea", "a", 3), ("milk", "b", 9)))

    assert (job["state"], queries(campaign), texts(campaign)) == ("failed", {}, {})


def test_a_query_that_two_topics_have_is_asked_about(campaign):
    campaign.do("topics/", file=upload("7\tjaguar\n8\tjaguar\n"))
    job = campaign.job("labels/", file=book(("jaguar", "a", 3)))
    assert job["question"] == {"about": "topic_ids", "guess": {"jaguar": "7"}}

    answer(campaign.owner, job, topic_ids={"jaguar": "8"})

    campaign.do("releases/", name="v1")
    assert campaign.qrels("v1") == {("8", "a"): 3}


def test_labels_with_ids_of_their_own_are_checked_against_the_queries(campaign):
    campaign.do("topics/", file=upload("7\tgreen tea\n8\tmilk\n"))
    header = "topic,query,doc,assessor,grade\n"

    twin = campaign.job("labels/", file=upload(f"{header}x,green tea,a,Ann,1\n"))
    clash = campaign.do("labels/", file=upload(f"{header}8,coffee,a,Ann,1\n"))

    assert twin["question"]["guess"] == {"x": "7"}
    assert "another query than the project for 1 topic (8)" in clash["notes"][0]
    assert queries(campaign) == {"7": "green tea", "8": "milk"}


def test_qrels_that_are_keyed_by_query_find_their_topics(campaign):
    campaign.do("topics/", file=upload("7\tgreen tea\n"))

    campaign.do("releases/", name="v1", file=upload("query,docid,rating\ngreen tea,a,2\n"))

    assert campaign.qrels("v1") == {("7", "a"): 2}


def test_sampled_qrels_give_their_grades_and_keep_their_strata(campaign):
    sampled = b"1 0 a 2 1\n1 0 b 2 -1\n1 0 c 1 0\n"

    campaign.do("releases/", name="v1", file=upload(sampled))

    assert campaign.qrels("v1") == {("1", "a"): 1, ("1", "b"): -1, ("1", "c"): 0}
    with Upload.objects.get().file.open("rb") as stored:
        assert stored.read() == sampled


def test_a_query_that_differs_from_a_topics_only_in_case_is_pointed_out(campaign):
    campaign.do("topics/", file=upload("7\tgreen tea\n"))

    result = campaign.do("labels/", file=book(("Green Tea", "a", 3)))

    assert "only in letter case: 'Green Tea' from topic 7." in " ".join(result["notes"])


def test_ids_under_query_reach_the_projects_topics_after_one_answer(campaign):
    campaign.do("topics/", file=upload("301\tgreen tea\n"))
    asked = campaign.job("labels/", file=upload("query,docid,assessor,rel\n301,a,ann,1\n"))

    job = answer(campaign.owner, asked, **asked["question"]["guess"])

    assert (job["result"]["added"], queries(campaign)) == (1, {"301": "green tea"})
