from judging.corrections.adding import ids_in
from judging.models import Ruling
from pooling.models import Item
from projects.models import Project
from tests.campaign import upload
from tests.judging.corrections.steps import judged, last_vote_is_blind, post, take_back
from tests.judging.steps import pooled, released, upload_qrels, vote


def add(campaign, *docs, status=201, **more):
    return post(campaign, "additions/", status, **{"topic": "t", "docs": docs, **more})


def stock(campaign, *docs):
    campaign.do("documents/", file=upload("".join(f"{doc}\ttext of {doc}\n" for doc in docs)))


def test_an_added_document_gets_the_usual_votes_and_looks_like_any_other(campaign):
    (first,) = pooled(campaign, votes=2, people=["first"])
    stock(campaign, "known")
    campaign.do("topics/", file=upload("fresh\tanother need\n"))

    results = add(campaign, "known", "d", "known")["results"]

    assert [(each["doc"], each["stands"]) for each in results] == [
        ("known", "absent"),
        ("d", "waiting"),
    ]
    assert add(campaign, "known", status=200)["results"][0]["correction"] is None
    dealt = first.post(f"{campaign.path}assignments/hand/").json()["assignments"]
    shown = {str({**each, "id": ""}).replace("known", "d") for each in dealt}
    assert (len(dealt), len(shown)) == (2, 1)
    for _ in range(2):
        doc = campaign.next_assignment(campaign.owner)["document"]["id"]
        vote(campaign, campaign.owner, 3)
        assert last_vote_is_blind() == (doc == "d")
    add(campaign, "known", topic="fresh")
    assert [item.asked for item in Item.objects.all()] == [2, 2, 2]


def test_a_grade_at_once_is_a_correction_that_leaves_graded_pairs_alone(campaign):
    judged(campaign)
    stock(campaign, "known")
    upload_qrels(campaign, "old", "t 0 uploaded 0\n")

    add(campaign, "known", "d", "uploaded", grade=3)

    assert released(campaign) == {("t", "known"): 3, ("t", "d"): 1, ("t", "uploaded"): 0}
    assert not Ruling.objects.get().blind


def test_an_unknown_id_stops_all_until_it_is_confirmed_and_then_waits_for_its_text(campaign):
    (first,) = judged(campaign)
    stock(campaign, "known")

    assert add(campaign, "known", "late", "slip", status=400)["without_text"] == ["late", "slip"]
    add(campaign, "a b", status=400, wait_for_text=True)
    assert Item.objects.count() == 1

    _, slip = add(campaign, "late", "slip", wait_for_text=True)["results"]
    assert campaign.next_assignment(first) is None
    take_back(campaign, slip["correction"])
    stock(campaign, "late")
    assert campaign.judge_all(first, lambda *_: 2) == [("t", "late")]
    assert released(campaign) == {("t", "d"): 1, ("t", "late"): 2}


def test_a_search_says_which_documents_the_topic_has(campaign):
    judged(campaign)
    stock(campaign, "known")

    found = campaign.get("additions/candidates/", topic="t", q="TEXT")["results"]

    assert [(each["doc"], each["stands"]) for each in found] == [
        ("d", "graded"),
        ("known", "absent"),
    ]


def test_pasted_ids_are_split_unless_a_document_has_the_comma(campaign):
    stock(campaign, "Paris,_Texas", "O'Hare")
    pasted = '\ufeff001, 1\r\nParis,_Texas,\ta;b\u00a0["x", "y"] O\'Hare\n'

    ids = ids_in(Project.objects.get(), pasted)

    assert ids == ["001", "1", "Paris,_Texas", "a", "b", "x", "y", "O'Hare"]
