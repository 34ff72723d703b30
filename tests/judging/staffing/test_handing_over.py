from judging import disputes
from judging.models import Dispute, Judgment
from judging.models.staffing import Allocation
from projects import members
from tests.campaign import Person, run_jobs
from tests.judging.steps import labels_file


def hand_over(crew, to, giver="ann"):
    return crew.campaign.change(f"members/{giver}/hand-over/", "POST", to=to)


def test_the_receiver_gets_the_topics_the_segments_and_what_was_in_hand(crew):
    ann, bob, cat = crew.people("ann", "bob", "cat")
    crew.pool(a=3, b=1)
    crew.tag("b", "language=de")
    crew.give(ann, topics=["a"], segments=["language=de"])
    crew.answer(ann, 2)
    crew.deal(ann, 2)

    changes, stays = crew.preview("POST", "members/ann/hand-over/", to="bob")
    assert "bob is given 2 topics (a, b)." in changes
    assert "It frees the 2 items that ann holds." in changes
    assert "The 1 judgment that ann has given." in stays
    assert crew.held(ann) == 2

    hand_over(crew, "bob")
    hand_over(crew, "bob")
    assert (crew.held(ann), crew.left(ann), crew.left(cat)) == (0, 0, 0)
    assert crew.topics_judged(bob) == "aab"
    assert Judgment.objects.count() == 4
    assert crew.project.audit_events.filter(action="topics handed over").count() == 1


def test_it_says_where_the_receiver_has_voted_and_cannot_fill_the_slot(crew):
    ann, bob = crew.people("ann", "bob")
    crew.pool(votes=2, a=5)
    crew.give(ann, bob, topics=["a"])
    crew.answer(bob, 1, 1, 1)
    crew.answer(ann, 1)

    changes, _ = crew.preview("POST", "members/ann/hand-over/", to="bob")

    assert "bob has already answered 2 open items of 1 topic (a)" in changes
    assert "Too few people can judge 1 topic (a): 4 open items" in changes


def test_with_nothing_allocated_only_topics_that_one_person_can_end_are_moved(crew):
    ann, bob, cat = crew.people("ann", "bob", "cat")
    crew.pool(votes=3, a=1)
    crew.pool(b=3, c=2)
    crew.answer(ann, 1, 1)

    changes, stays = crew.preview("POST", "members/ann/hand-over/", to="bob")
    assert changes == "bob is given 1 topic (b)."
    assert "Any assessor can take up 1 topic (a) that ann began." in stays

    assert hand_over(crew, "bob")["short_topics"] == []
    assert (crew.topics_judged(cat), crew.topics_judged(bob)) == ("acc", "bba")


def test_topics_can_be_opened_to_everyone_but_not_handed_to_an_outsider(crew):
    ann, bob = crew.people("ann", "bob")
    crew.pool(a=1)
    crew.give(ann, topics=["a"])

    for to in ("ann", "nobody-here"):
        assert crew.call("POST", "members/ann/hand-over/", to=to).status_code == 400
    assert "Hand them over" in crew.page("people/ann/hand-over/", to="*")
    assert crew.left(bob) == 0
    crew.page("people/ann/hand-over/", to="*", confirmed="yes")
    assert crew.left(bob) == 1


def test_a_removed_assessors_topics_wait_with_a_warning_until_they_are_handed_over(crew):
    ann, bob = crew.people("ann", "bob")
    crew.pool(a=2)
    crew.give(ann, topics=["a"])
    crew.deal(ann, 1)

    changes, _ = crew.preview("DELETE", "members/ann/")
    assert "Nobody can judge 1 topic (a): 2 open items" in changes
    assert "It frees the 1 item that ann holds." in changes

    assert crew.call("DELETE", "members/ann/").status_code == 204
    assert (crew.held(ann), crew.left(bob)) == (0, 0)
    assert [each["work"] for each in crew.campaign.owner.get("me/work/").json()["results"]] == [
        "allocate"
    ]
    assert "enough people again" in " ".join(hand_over(crew, "bob")["changes"])
    assert crew.topics_judged(bob) == "aa"


def test_removing_on_the_page_offers_the_hand_over_and_bears_a_double_click(crew):
    ann, _ = crew.people("ann", "bob")
    crew.pool(a=2)
    crew.give(ann, topics=["a"])

    assert "Hand their topics to" in crew.page("people/ann/", action="remove")
    assert "bob is given 1 topic (a)." in crew.page("people/ann/", action="remove", to="bob")
    assert members.as_member(crew.project, ann.user).roles
    for _ in range(2):
        crew.page("people/ann/", action="remove", to="bob", confirmed="yes")

    assert not members.as_member(crew.project, ann.user).roles
    assert Allocation.objects.get().user.username == "bob"


def test_losing_roles_tells_of_disputes_and_invitations_and_gaining_one_asks_nothing(crew):
    ann, bob = crew.people("ann", "bob")
    eve = crew.campaign.add("eve", "owner", "adjudicator")
    crew.pool(votes=2, a=1)
    crew.answer(ann, 0)
    crew.answer(bob, 3)
    run_jobs()
    disputes.next_dispute(crew.member(eve))
    eve.post(f"{crew.campaign.path}invitations/", roles=["assessor"])

    changes, _ = crew.preview("PUT", "members/eve/", roles=["researcher"])
    assert changes == (
        "It frees the 1 dispute that eve holds. It ends the 1 open invitation that eve has made."
    )
    crew.campaign.change("members/eve/", "PUT", roles=["researcher"])
    assert Dispute.objects.get().holder is None
    assert "are saved" in crew.page("people/eve/", action="roles", roles=["researcher", "assessor"])
    assert crew.call("DELETE", "members/trial-owner/?preview=true").status_code == 409


def test_an_owner_who_gets_checks_is_given_no_count_that_would_show_them(crew):
    crew.people("ann")
    crew.pool(votes=2, a=7)
    crew.campaign.change(strict=True)

    changes, _ = crew.preview("POST", "allocations/", people=["ann"], topics=["a"])

    assert "(a): open items cannot be finished" in changes
    assert crew.campaign.owner.get(f"{crew.campaign.path}progress/").status_code == 403


def test_a_renamed_imported_assessor_does_not_vote_twice(crew):
    crew.topic("t")
    campaign = crew.campaign
    campaign.do("labels/", file=labels_file([("t", "d", "w1", 1), ("t", "d", "w2", 1)]))
    first, second = (each["id"] for each in campaign.get("imported-assessors/")["results"])

    assert campaign.change(f"imported-assessors/{first}/", name="Ann")["name"] == "Ann"

    for taken in ("Ann", "w1"):
        assert crew.call("PATCH", f"imported-assessors/{second}/", name=taken).status_code == 400
    for name in ("w1", "Ann"):
        assert campaign.do("labels/", file=labels_file([("t", "d", name, 1)]))["added"] == 0
    both = campaign.job("labels/", file=labels_file([("t", "d", "w1", 1), ("t", "d", "Ann", 2)]))
    assert "one assessor" in both["error"]


def test_an_administrator_renames_on_the_page_and_is_told_of_a_name_that_is_taken(crew):
    crew.people("ann", "bob")
    browser, asked = Person("root", admin=True).browser(), {"action": "rename", "account": "ann"}

    assert "is taken" in browser.post("/accounts/", {**asked, "username": "bob"}).text
    browser.post("/accounts/", {**asked, "username": "anna"})
    browser.post("/account/", {"action": "rename", "username": "boss"})

    names = {each.username for each in browser.get("/accounts/").context["page"]}
    assert names == {"anna", "bob", "boss", "trial-owner"}
    assert crew.project.audit_events.get(action="account renamed").detail["earlier"] == "ann"


def test_a_renamed_account_keeps_its_token_and_its_topics(crew):
    ann, _ = crew.people("ann", "bob")
    crew.pool(a=1)
    crew.give(ann, topics=["a"])

    for name, status in (("BOB", 400), ("a b", 400), ("Ann", 200), ("anna", 200)):
        assert ann.send("PATCH", "me/", username=name).status_code == status

    assert crew.campaign.get("allocations/")["results"][0]["username"] == "anna"
    assert crew.campaign.next_assignment(ann)["topic"]["id"] == "a"
    assert ann.send("PATCH", "users/bob/", username="rob").status_code == 403
    assert (
        Person("root", admin=True).send("PATCH", "users/bob/", username="rob").json()["username"]
        == "rob"
    )
