from judging.corrections.history import events_of
from judging.models import Ruling
from judging.models.quality import KnownAnswer
from projects.models import Topic
from tests.judging.corrections.steps import undo
from tests.judging.steps import decline, only_item, page, pooled, released, rule, send


def ruled(campaign, judge, grade=2):
    dispute = campaign.next_dispute(judge)["id"]
    return dispute, rule(judge, dispute, grade).json()["id"]


def test_an_undone_ruling_stays_as_history_and_the_dispute_opens_again(campaign, disputed):
    dispute, ruling = ruled(campaign, disputed.judge)
    released(campaign)

    preview = disputed.judge.post(f"disputes/{dispute}/ruling/undo/?preview=true").json()
    assert "open dispute again" in preview["changes"][1]
    assert campaign.counts()["open_disputes"] == 0

    for _ in range(2):
        assert undo(disputed.judge, dispute, ruling=ruling).status_code == 204

    assert campaign.next_dispute(disputed.judge)["ruling"] is None
    assert [each.grade for each in Ruling.objects.all()] == [2]
    assert [each[1:3] for each in events_of(Topic.objects.get(), "d")] == [
        ("judge", "Ruling undone")
    ]
    assert campaign.qrels("v1") == {("t", "d"): 2}
    assert released(campaign, "v2", provisional=True) == {("t", "d"): 0}


def test_only_its_maker_or_an_owner_undoes_it_and_only_the_ruling_they_saw(campaign, disputed):
    dispute, first = ruled(campaign, disputed.judge)
    second = rule(disputed.judge, dispute, 1).json()["id"]

    assert undo(campaign.add("other", "adjudicator"), dispute).status_code == 403
    assert undo(disputed.first, dispute).status_code == 403
    boss = campaign.add("boss", "owner")
    stale = undo(boss, dispute, ruling=first)
    assert (stale.status_code, stale.json()["current"]) == (409, second)
    assert undo(boss, dispute, ruling=second).status_code == 204
    assert undo(boss, dispute).status_code == 409

    rule(disputed.judge, dispute, 3)
    assert undo(boss, dispute, ruling=second).status_code == 204
    assert released(campaign) == {("t", "d"): 3}


def test_votes_that_have_come_to_agree_settle_it(campaign, disputed):
    dispute = campaign.next_dispute(disputed.judge)["id"]
    rule(disputed.judge, dispute, 1)
    send(disputed.first, disputed.low, 3)

    undo(disputed.judge, dispute)

    assert released(campaign) == {("t", "d"): 3}


def test_an_item_that_lacks_votes_returns_to_assessors_unless_it_is_flagged(campaign):
    first, second = pooled(campaign, {"t": ["d", "e"]}, people=["first", "second"])
    flagged = campaign.next_assignment(first)["document"]["id"]
    decline(campaign, first, "flag")
    for doc in "de":
        campaign.owner.post(f"{campaign.path}corrections/", topic="t", doc=doc, grade=1, reason="x")
    assert campaign.next_assignment(second) is None

    for dispute in campaign.get("disputes/ruled/")["results"]:
        undo(campaign.owner, dispute["id"])

    assert campaign.judge_all(second, lambda *_: 2) == [("t", "e" if flagged == "d" else "d")]
    assert campaign.counts()["open_disputes"] == 1


def test_the_example_and_the_known_answer_made_from_it_go_too(campaign, disputed):
    dispute, _ = ruled(campaign, disputed.judge)
    campaign.do("quality/known-answers/take/", use="training", count=1)
    assert disputed.judge.post(f"disputes/{dispute}/example/").status_code == 201
    address = f"disputes/{dispute}/ruling/undo/?preview=true"
    assert "known answer" in campaign.owner.post(address).content.decode()
    assert "known answer" not in disputed.judge.post(address).content.decode()

    undo(disputed.judge, dispute)

    assert "text of d" not in str(campaign.get("rubric/")["levels"])
    assert KnownAnswer.objects.get().retired


def test_the_page_asks_first_and_then_undoes_only_the_ruling_it_described(campaign, disputed):
    dispute, ruling = ruled(campaign, disputed.judge)
    browser, address = disputed.judge.browser(), page(campaign, f"disputes/{dispute}/undo/")
    for path in ("rulings/", f"disputes/{dispute}/"):
        assert address in browser.get(page(campaign, path)).text

    assert f'name="ruling" value="{ruling}"' in browser.post(address).text
    newer = rule(disputed.judge, dispute, 1).json()["id"]
    stale = browser.post(address, {"ruling": ruling, "confirmed": "yes"}, follow=True)
    assert "nothing was undone" in stale.text
    assert only_item().status == "settled"

    done = browser.post(address, {"ruling": newer, "confirmed": "yes"})
    assert done.url == page(campaign, f"disputes/{dispute}/")
    assert only_item().status == "disputed"
