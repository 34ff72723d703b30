"""From an assessor's question to guidance, and what each person gets to see on the way."""

import pytest

from judging.models.questions import Question
from judging.questions import asking
from projects.models import Project, Topic
from tests.campaign import run_jobs
from tests.judging.quality.trial import Trial
from tests.judging.steps import page, take
from tests.judging.test_exchange import Desk

SECRET = "I would give w00 a 3: do kits count?"
RULE = "Repair kits <count>."


@pytest.fixture
def trial(campaign):
    trial = Trial(campaign)
    trial.work(4, votes=3)
    return trial


@pytest.fixture
def ann(trial):
    return trial.person("ann")


def ask(campaign, person, text=SECRET, **more):
    return person.post(f"assignments/{take(campaign, person)}/question/", text=text, **more)


def finish(campaign, question, how="answer", by=None, **said):
    path = f"{campaign.path}questions/{question.json()['id']}/{how}/"
    return (by or campaign.owner).post(path, **said)


def listed(campaign, person, path="questions/", **query):
    return person.get(campaign.path + path, **query).json()["results"]


def test_an_answer_is_added_to_the_guidance_and_counts_what_came_before(campaign, trial, ann):
    Topic.objects.update(guidance="Bicycles only.")
    trial.answer(ann, 1, 2)
    question = ask(campaign, ann)
    assert [asking.waiting_for(trial.member(each)) for each in (campaign.owner, ann)] == [1, 0]

    answered = finish(campaign, question, guidance=RULE, reply="Well spotted.").json()

    assert (answered["state"], answered["judgments_before"]) == ("answered", 2)
    assert campaign.next_assignment(ann)["topic"]["guidance"] == f"Bicycles only.\n\n{RULE}"
    [own] = listed(campaign, ann, "my-questions/")
    assert (own["text"], own["guidance"], own["reply"]) == (SECRET, RULE, "Well spotted.")
    assert asking.waiting_for(trial.owner) == 0
    trail = str(campaign.get("audit/"))
    assert "question answered" in trail
    assert SECRET not in trail


def test_a_colleague_gets_the_guidance_as_new_and_nothing_else(campaign, trial, ann):
    bob = trial.person("bob")
    desk = Desk(campaign, bob)
    held = desk.send()["hand"]
    finish(campaign, ask(campaign, ann), guidance=RULE, reply="Well spotted.")
    finish(campaign, ask(campaign, ann, "Is lunch paid?"), "close", reply="Well, no.")

    reply = desk.send(has_asked=True)
    [unread] = listed(campaign, bob, "my-unread-answers/")

    assert reply["hand"] == held
    assert [c.count("New</span> Repair kits &lt;count&gt;.") for c in reply["cards"]] == [1, 1, 1]
    pages = [desk.browser.get(page(campaign, path)).text for path in ("judge/", "my-record/")]
    seen = str([reply, unread, pages, listed(campaign, bob, "my-questions/")])
    assert [word for word in ("do kits", "Well", "lunch") if word in seen] == []

    after = desk.send({"action": "read", "questions": [unread["id"]]})
    assert [("Repair kits" in c, "New</span>" in c) for c in after["cards"]] == [(True, False)] * 3
    assert listed(campaign, bob, "my-unread-answers/") == []
    assert len(listed(campaign, ann, "my-unread-answers/")) == 2


def test_guidance_that_an_owner_took_out_again_is_not_new(campaign, trial, ann):
    bob = trial.person("bob")
    finish(campaign, ask(campaign, ann), guidance="Yes.")
    Topic.objects.update(guidance="Yes. Or rather no.")

    assert "New</span>" not in str(Desk(campaign, bob).send()["cards"])
    assert listed(campaign, bob, "my-unread-answers/") == []


def test_a_question_cannot_be_marked_as_read_before_it_has_an_outcome(campaign, trial, ann):
    question = ask(campaign, ann)
    ann.post(f"{campaign.path}my-unread-answers/", questions=[question.json()["id"]])

    finish(campaign, question, "close")

    assert asking.unread_answers(trial.member(ann)) == 1
    assert Topic.objects.get().guidance == ""


def test_a_question_sent_twice_is_stored_once_even_after_its_answer(campaign, ann):
    first = ask(campaign, ann, submission_key="k")
    assert (first.status_code, ask(campaign, ann).status_code) == (201, 200)
    finish(campaign, first, guidance=RULE)

    assert ask(campaign, ann, submission_key="k").json()["id"] == first.json()["id"]
    assert Question.objects.count() == 1


def test_a_blank_question_or_one_too_many_is_refused(campaign, ann, monkeypatch):
    monkeypatch.setattr(asking, "MOST_OPEN", 1)

    assert [ask(campaign, ann, text).status_code for text in (" ", "a", "b")] == [400, 201, 409]


def test_the_same_answer_twice_is_added_once_and_another_is_refused(campaign, ann):
    question, alike = ask(campaign, ann), ask(campaign, ann, "And kits?")
    answers = [(question, RULE), (question, RULE), (alike, RULE), (question, "No.")]

    statuses = [finish(campaign, each, guidance=text).status_code for each, text in answers]

    assert statuses == [200, 200, 200, 409]
    assert finish(campaign, question, "close").status_code == 409
    assert Topic.objects.get().guidance == RULE


def test_an_answer_that_would_make_the_guidance_too_long_leaves_the_question_open(campaign, ann):
    Topic.objects.update(guidance="x" * 9_990)

    refused = finish(campaign, ask(campaign, ann), guidance=RULE)

    assert "10,012 characters" in refused.json()["detail"]
    assert Question.objects.get().state == "open"


def test_one_who_judges_learns_the_document_only_after_judging_it(campaign, trial, ann):
    doc = campaign.next_assignment(ann)["document"]["id"]
    ask(campaign, ann, "Does this count?")
    referee = campaign.add("referee", "adjudicator")

    assert [listed(campaign, each)[0]["doc"] for each in (referee, campaign.owner)] == [doc, None]
    assert f"text of {doc}" not in campaign.owner.browser().get(page(campaign, "questions/")).text
    trial.answer_all(campaign.owner)
    assert f"text of {doc}" in campaign.owner.browser().get(page(campaign, "questions/")).text


def test_a_question_gives_no_check_away(campaign, trial, ann):
    trial.work(20, votes=3)
    trial.known("check", 10)
    trial.turn_on(check_rate=0.3)
    both = campaign.add("both", "assessor", "adjudicator")
    check = trial.until_check(ann)
    done = trial.assessor(ann).assignments.exclude(grade=None).count()
    question = ask(campaign, ann)
    trial.answer(ann, 3)

    answered = finish(campaign, question, by=both, guidance=RULE).json()

    assert Question.objects.get().assignment == check
    assert (answered["doc"], answered["judgments_before"]) == (None, done + 1)
    hint = "See that they still hold"
    pages = [each.browser().get(page(campaign, "questions/")) for each in (both, campaign.owner)]
    assert [hint in each.text for each in pages] == [False, True]


def test_a_researcher_who_adjudicates_sees_no_question_under_the_seal(campaign, trial, ann):
    question = ask(campaign, ann)
    both = campaign.add("both", "researcher", "adjudicator")
    assert len(listed(campaign, both)) == 1
    Project.objects.update(test_sealed=True)

    assert listed(campaign, both) == []
    assert asking.waiting_for(trial.member(both)) == 0
    assert finish(campaign, question, by=both, guidance=RULE).status_code == 404
    assert len(listed(campaign, campaign.owner, topic="t", state="open")) == 1
    assert listed(campaign, campaign.owner, topic="other") == []


def test_a_topics_earlier_id_still_finds_its_questions_and_answers(campaign, trial, ann):
    trial.answer(ann, 2)
    ask(campaign, ann)
    run_jobs()
    campaign.change("topics/t/", id="renamed")

    assert len(listed(campaign, campaign.owner, topic="t")) == 1
    assert ann.get(f"{campaign.path}assignments/", topic="t").json()["count"] == 1
    campaign.change("allocations/", "POST", people=[ann.name], topics=["t"])


def test_the_page_keeps_an_answer_that_came_too_late_and_offers_to_reopen(campaign, trial, ann):
    trial.answer(ann, 2)
    question = ask(campaign, ann)
    referee = campaign.add("referee", "adjudicator").browser()
    address, form = page(campaign, "questions/"), {"id": question.json()["id"], "action": "answer"}

    first = referee.post(address, form | {"guidance": RULE}, follow=True).text
    late = campaign.owner.browser().post(address, form | {"guidance": "My own words."}).text

    assert "1 judgment came before" in first
    assert ["reopen/?topic=t" in each for each in (first, late)] == [False, True]
    assert "answered meanwhile" in late
    assert "My own words.</textarea>" in late


def test_a_glance_tells_of_news_and_renews_no_lease(campaign, trial, ann):
    desk = Desk(campaign, ann)
    card = desk.send()["hand"][0]
    question = ask(campaign, ann)
    leases = list(trial.assessor(ann).assignments.values_list("expires"))
    quiet = desk.browser.get(desk.address, {"card": card}).json()
    finish(campaign, question, guidance=RULE)

    news = desk.browser.get(desk.address, {"card": card}).json()

    assert (quiet["stamp"], quiet["unread"]) == (desk.cards[card]["stamp"], 0)
    assert (news["stamp"] != quiet["stamp"], news["unread"]) == (True, 1)
    assert list(trial.assessor(ann).assignments.values_list("expires")) == leases


def test_what_is_recorded_about_me_lists_my_questions(campaign, ann):
    ask(campaign, ann)

    assert ann.get(f"{campaign.path}my-record/").json()["questions"][0]["text"] == SECRET
    assert SECRET in ann.browser().get(page(campaign, "my-record/")).text
