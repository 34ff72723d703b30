from datetime import timedelta

from django.utils import timezone

from judging.questions import asking
from pooling.models.submissions import SubmissionRules
from projects import members
from tests.campaign import Campaign, run_jobs
from tests.judging.staffing.crew import Crew
from workflows import waiting_work


def due_in(pool, days):
    pool.due = timezone.now().date() + timedelta(days=days)
    pool.save()


def listed(person):
    work = person.get("me/work/").json()["results"]
    return [(each["project"], each["work"], each["overdue"]) for each in work]


def test_work_in_every_project_comes_soonest_first_with_a_way_to_it(campaign):
    crews = [Crew(campaign), Crew(Campaign("today")), Crew(Campaign("missed"))]
    ann = crews[0].person()
    for crew, days in zip(crews, (None, 0, -1), strict=True):
        members.add_roles(crew.project, ann.user, ["assessor"], by=None)
        pool = crew.pool(a=2)
        if days is not None:
            due_in(pool, days)

    assert listed(ann) == [
        ("missed", "judge", True),
        ("today", "judge", False),
        ("trial", "judge", False),
    ]
    home = ann.browser().get("/").text
    assert home.count(">overdue<") == 1
    assert home.index("/projects/missed/judge/") < home.index("/projects/today/judge/")


def test_a_due_date_is_only_theirs_who_have_work_in_that_pool(campaign):
    crew = Crew(campaign)
    ann, bob = crew.people("ann", "bob")
    due_in(crew.pool(votes=2, a=1), -1)
    crew.pool(b=1)
    crew.give(ann, bob, topics=["a"])
    crew.deal(ann, 1)
    assert listed(ann) == [("trial", "judge", True)]
    assert listed(campaign.owner) == [("trial", "judge", False)]

    crew.answer(ann, 0)
    crew.answer(bob, 3)
    run_jobs()

    assert listed(ann) == [("trial", "judge", False)]
    assert listed(campaign.owner) == [("trial", "disputes", True), ("trial", "judge", False)]


def test_a_deadline_is_work_for_researchers_and_not_for_the_owner_who_set_it(campaign):
    rex, crew = campaign.add("rex", "researcher"), Crew(campaign)
    assert listed(rex) == []
    deadline = timezone.now() + timedelta(hours=1)
    rules = SubmissionRules.objects.create(project=crew.project, deadline=deadline)

    assert (listed(rex), listed(campaign.owner)) == ([("trial", "runs", False)], [])
    assert "Your runs are not in yet. Due by" in rex.browser().get("/projects/trial/").text

    rules.deadline -= timedelta(hours=2)
    rules.save()
    assert listed(rex) == [("trial", "runs", True)]


def test_a_question_comes_before_the_owners_own_judging(campaign):
    crew = Crew(campaign)
    ann = crew.person()
    crew.pool(a=2)
    asking.ask(crew.next(ann), text="Do recipes count?")

    assert [kind for _, kind, _ in listed(campaign.owner)] == ["questions", "judge"]


def test_counting_stops_at_a_limit(campaign, monkeypatch):
    monkeypatch.setattr(waiting_work, "MOST_COUNTED", 3)
    Crew(campaign).pool(a=9)

    [work] = campaign.owner.get("me/work/").json()["results"]

    assert work["summary"] == "You can judge over 3 documents."
