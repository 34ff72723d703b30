import re

import pytest
from django.db import transaction

from tests.campaign import Campaign, run_jobs, upload
from tests.judging.steps import page, pooled, released, send, take, upload_qrels, vote

QUERIES = [
    "item/?topic=t&doc=d",
    "search/?kind=comments&q=praise",
    "search/?kind=judgments&grade=3",
    "search/?kind=judgments&commented=true",
    "search/?kind=grades",
    "search/?kind=items",
    *(
        f"search/?kind={k}&status={s}"
        for k in ("items", "judgments")
        for s in ("settled", "disputed")
    ),
]
BY_CHANCE = re.compile(r'value="\w{64}"|<time.*?</time>|"time":"[^"]*"')


def comments(campaign):
    return [hit["comment"] for hit in campaign.get("search/", kind="comments")["results"]]


def uncover(campaign, person=None, query=""):
    path = f"{campaign.path}item/uncover/{query}"
    return (person or campaign.owner).post(path, topic="t", doc="d").json()


def what_the_owner_reads(grade, comment):
    """After the owner has said 3: covered, and then uncovered."""
    with transaction.atomic():
        campaign = Campaign()
        [colleague] = pooled(campaign, votes=2, people=["colleague"])
        vote(campaign, colleague, grade, comment=comment)
        vote(campaign, campaign.owner, 3)
        released(campaign, provisional=True)
        browser = campaign.owner.browser()

        def read(*roots):
            answers = [browser.get(f"{root}{campaign.path}{q}") for q in QUERIES for root in roots]
            assert {answer.status_code for answer in answers} == {200}
            return [BY_CHANCE.sub("", answer.text) for answer in answers]

        covered = read("/", "/api/v1/")
        uncover(campaign)
        uncovered = read("/api/v1/")
        transaction.set_rollback(True)
    return covered, uncovered


def test_nothing_that_an_owner_reads_depends_on_a_colleagues_vote_until_they_uncover_it(db):
    agreeing, differing = what_the_owner_reads(3, "praise"), what_the_owner_reads(0, "")

    assert agreeing[0] == differing[0]
    assert all(one != other for one, other in zip(agreeing[1], differing[1], strict=True))


def test_looking_bars_nobody_but_uncovering_does(pair):
    told = pair.get("item/", topic="t", doc="d")
    preview = uncover(pair, query="?preview=true")
    held = take(pair, pair.owner)

    assert (told["covered"], told["history"], comments(pair)) == (True, [], [])
    assert pair.get("search/", kind="items", status="open")["count"] == 1
    assert "Too few other assessors" in preview["changes"][1]
    assert pair.owner.browser().post(page(pair, "item/?topic=t&doc=d")).status_code == 302
    assert not uncover(pair)["covered"]
    assert comments(pair) == ["a secret opinion"]
    assert send(pair.owner, held, 3).status_code == 404
    assert pair.next_assignment(pair.owner) is None


def test_a_vote_stays_blind_after_a_look_at_what_was_covered(pair):
    pair.get("item/", topic="t", doc="d")
    pair.get("search/", kind="items")
    vote(pair, pair.owner, 1)

    assert [hit["blind"] for hit in pair.get("search/", kind="judgments")["results"]] == [True]


def test_an_imported_vote_is_not_called_blind(judged):
    history = judged.get("item/", topic="t1", doc="a")["history"]
    hits = judged.get("search/", kind="judgments")["results"]

    assert {each["blind"] for each in history + hits} == {None}


def test_whoever_uncovers_all_that_they_have_answered_cannot_change_those_grades(pair):
    own = vote(pair, pair.owner, 2, comment="mine")
    run_jobs()
    browser, address = pair.owner.browser(), page(pair, "search/?kind=comments")

    assert "1 item" in browser.post(address).text
    assert comments(pair) == ["mine"]
    browser.post(address, {"confirmed": "yes"})
    assert comments(pair) == ["mine", "a secret opinion"]
    assert send(pair.owner, own, 3).status_code == 409
    assert pair.owner.post(f"{pair.path}search/uncover/").json() == {"items": 0}


def test_someone_who_judges_alone_meets_no_cover(campaign):
    pooled(campaign, people=())
    vote(campaign, campaign.owner, 2)
    run_jobs()

    assert campaign.get("item/", topic="t", doc="d")["grade"] == 2
    assert campaign.get("search/", kind="items", status="settled")["count"] == 1


def test_an_earlier_grade_is_covered_while_the_pair_is_judged_again(campaign):
    upload_qrels(campaign, "nist", "t 0 d 3\nt 0 e 1\n")
    pooled(campaign, people=(), rejudge=True)

    assert campaign.get("item/", topic="t", doc="d")["covered"]
    assert [hit["doc"] for hit in campaign.get("search/", kind="grades")["results"]] == ["e"]


def test_a_researcher_who_judges_cannot_tell_a_check_from_other_released_pairs(campaign):
    pooled(campaign, {"t": ["work"]}, people=())
    campaign.do("documents/", file=upload("d\ta check\nplain\tno item\n"))
    upload_qrels(campaign, "nist", "t 0 d 3\nt 0 plain 3\nt 0 work 3\n")
    campaign.do("quality/known-answers/", use="check", file=upload("t 0 d 3\n"))
    person = campaign.add("rita", "researcher", "assessor")

    def read(doc):
        told = person.get(f"{campaign.path}item/", topic="t", doc=doc).json()
        return told | {"doc": "", "texts": []}

    before = [read(doc) for doc in ("d", "plain", "work")]
    assert before == [before[0] | {"covered": True, "grade": None}] * 3
    assert uncover(campaign, person)["grade"] == 3
    assert read("d") == before[0]
    assert person.get(f"{campaign.path}search/", kind="grades").status_code == 403
    assert "known_answer" in [event["kind"] for event in uncover(campaign)["history"]]


def test_an_owner_who_judges_in_a_strict_project_finds_only_topics_and_documents(pair):
    pair.change(strict=True)

    def status(path, **query):
        return pair.owner.get(pair.path + path, **query).status_code

    kinds = ("topics", "documents", "items", "judgments", "comments", "grades")
    assert [status("search/", kind=kind) for kind in kinds] == [200, 200, 403, 403, 403, 403]
    assert status("item/", topic="t", doc="d") == 403
    assert "opinion" not in pair.owner.browser().get(page(pair, "search/?q=secret")).text


@pytest.mark.parametrize(
    ("address", "is_blind"),
    [
        ("item/?topic=t&doc=d", False),
        ("search/?kind=comments", False),
        ("search/csv/?kind=items", False),
        ("search/?kind=grades", False),
        ("releases/v1/rankings/?topic=t&run=system", False),
        ("search/?kind=documents", True),
    ],
)
def test_a_vote_is_not_blind_after_a_look_at_the_finished_pair(campaign, address, is_blind):
    first, second = pooled(campaign, people=["first", "second"])
    vote(campaign, first, 3, comment="praise")
    released(campaign)

    assert campaign.owner.browser().get(f"/api/v1/{campaign.path}{address}").status_code == 200
    campaign.do("pools/1/overlap/", method="PUT", judgments_per_item=3)
    for person in (second, campaign.owner):
        vote(campaign, person, 3)
    uncover(campaign)

    told = campaign.get("item/", topic="t", doc="d")
    votes = [event["blind"] for event in told["history"] if event["kind"] == "vote"]
    assert votes == [True, True, is_blind]
    assert [event["what"] for event in told["history"] if event["kind"] == "pool"] == [
        "Pool 1 picked it",
        "Pool 1, with its overlap changed, asked for 3 votes",
    ]
    assert ("That grade was not given blind." not in told["notes"]) == is_blind
