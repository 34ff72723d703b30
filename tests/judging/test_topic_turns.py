"""On PostgreSQL, people on different topics judge side by side, and all else waits for them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from django.db import OperationalError, connection

from judging.leases import ITEMS_CHANGED
from judging.models import Assessor, Judgment
from pooling.models import Item, Run
from projects import jobs
from projects.database import project_in_hand
from projects.job_runner import run_next
from projects.models import Job, JobState, Lane
from projects.topic_turns import atomic_in, touching
from qrelsmith_site.celery import app
from tests.campaign import Campaign, run_jobs, run_text, upload
from tests.judging.steps import let_leases_run_out, pooled, send, take
from tests.serving import needs_services


@pytest.fixture
def campaign(transactional_db, monkeypatch):
    """A request that has to wait is then answered with 503."""
    if connection.vendor == "postgresql":
        monkeypatch.setitem(connection.settings_dict["OPTIONS"], "options", "-c lock_timeout=200")
        connection.close()
    yield Campaign()
    connection.close()


def assessors_on(campaign, ranked):
    people = pooled(campaign, ranked)
    for person in (*people, campaign.owner):
        person.client.raise_request_exception = False
    return people


@contextmanager
def in_the_middle_of_an_answer(person, work=lambda: None):
    assessor, began, over = (
        Assessor.objects.get(user=person.user),
        *(threading.Event() for _ in "ab"),
    )

    def hold():
        project_in_hand.set(assessor.project_id)
        atomic_in([assessor.topic_id], lambda: (work(), began.set(), over.wait()))
        connection.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(hold)
        assert began.wait(30)
        try:
            yield
        finally:
            over.set()


@needs_services
def test_only_plain_work_in_another_topic_goes_on_beside_an_answer(campaign):
    people = assessors_on(campaign, {"t": ["a", "b", "c"], "u": ["a", "b"]})
    busy, elsewhere, alongside = people
    _, other, same = (take(campaign, person) for person in people)
    deal = f"{campaign.path}assignments/next/"

    with in_the_middle_of_an_answer(busy):
        assert send(elsewhere, other, 1).status_code == 201
        last = take(campaign, elsewhere)
        assert elsewhere.post(f"assignments/{last}/flag/").status_code == 503
        assert send(elsewhere, last, 1).status_code == 201
        # Their topic is finished, and the next item is in the other.
        assert elsewhere.post(deal).status_code == 503
        assert send(alongside, same, 1).status_code == 503
        assert campaign.owner.send("PATCH", campaign.path, name="New").status_code == 503

    assert (elsewhere.post(deal).status_code, send(alongside, same, 1).status_code) == (200, 201)


@needs_services
def test_items_are_settled_and_runs_imported_beside_an_answer_in_another_topic(campaign):
    busy, elsewhere, _ = assessors_on(campaign, {"t": ["a", "b"], "u": ["a", "b"]})
    take(campaign, busy)
    send(elsewhere, take(campaign, elsewhere), 1)

    with in_the_middle_of_an_answer(busy):
        campaign.owner.post(f"{campaign.path}runs/", file=upload(run_text("late", {"t": ["a"]})))
        for text in (run_text("late", {"t": ["a"]}), "not a run"):
            campaign.owner.post(f"{campaign.path}runs/", file=upload(text))
        run_jobs()

    assert list(Item.objects.filter(status="settled").values_list("topic__key")) == [("u",)]
    assert Run.objects.filter(name="late").exists()
    assert [job.upload for job in Job.objects.exclude(state=JobState.DONE)] == [None]


@needs_services
def test_settling_does_not_begin_beside_an_answer_that_counts_on_it(campaign):
    busy, elsewhere, _ = assessors_on(campaign, {"t": ["a", "b"], "u": ["a", "b"]})
    take(campaign, busy)
    send(elsewhere, take(campaign, elsewhere), 1)
    announcing = partial(jobs.announce, Item.objects.first().project, ITEMS_CHANGED)

    with (
        in_the_middle_of_an_answer(busy, announcing),
        pytest.raises(OperationalError, match="lock timeout"),
    ):
        run_next(app, Lane.CONSENSUS)


@needs_services
def test_settling_begins_though_answers_never_stop_overlapping(transactional_db):
    pooled(Campaign(), {"t": ["a"], "u": ["a"]})
    project, settled = Item.objects.first().project, threading.Event()
    jobs.announce(project, ITEMS_CHANGED)
    under_way, both_began = threading.Condition(), threading.Barrier(3)

    def answer():
        """It ends once the other has been sent, or seems to be held up."""
        jobs.announce(project, ITEMS_CHANGED)
        with under_way:
            under_way.notify()
            under_way.wait(0.5)

    def keep_answering(topic):
        project_in_hand.set(project.pk)
        atomic_in([topic], answer)
        both_began.wait()
        given_up = time.monotonic() + 30
        while not settled.is_set() and time.monotonic() < given_up:
            atomic_in([topic], answer)
        connection.close()
        return settled.is_set()

    with ThreadPoolExecutor(2) as threads:
        outlasted = threads.map(keep_answering, Item.objects.values_list("topic", flat=True))
        both_began.wait()
        run_next(app, Lane.CONSENSUS)
        settled.set()
        assert list(outlasted) == [True, True]


@needs_services
def test_another_persons_lease_is_not_ended_beside_their_answer(campaign):
    busy, elsewhere, _ = assessors_on(campaign, {"t": ["a", "b"], "u": ["a", "b"]})
    take(campaign, busy)
    send(elsewhere, take(campaign, elsewhere), 1)
    let_leases_run_out()

    with in_the_middle_of_an_answer(busy):
        assert elsewhere.post(f"{campaign.path}assignments/next/").status_code == 503


def test_work_that_leaves_its_topic_is_undone_and_done_once_more(campaign):
    (person,) = pooled(campaign, people=["first"])
    held, topic, tries = take(campaign, person), Item.objects.get().topic_id, []

    def work():
        tries.append(Judgment.objects.count())
        Judgment.objects.create(
            assignment=Item.objects.get().assignments.get(public_id=held),
            grade=len(tries),
            rubric_version=Item.objects.get().rubric.versions.get(),
        )
        touching(topic)
        touching(topic + 1)
        return "done"

    assert (atomic_in([topic], work), tries) == ("done", [0, 0])
    assert Judgment.objects.get().grade == 2
