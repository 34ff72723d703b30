import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from monitoring import clock, ticks
from monitoring.models.schedules import Check
from monitoring.models.watch import Watch
from monitoring.schedules.requests import CHECK
from monitoring.schedules.reviewing import REVIEW_SCHEDULES
from projects import job_runner, ticking
from projects.models import Job, Lane
from qrelsmith_site.celery import app, tick
from qrelsmith_site.cli import main
from tests.campaign import run_jobs, upload
from tests.monitoring.scenes import HOUR, START, Watched, tick_at, watched
from tests.projects.test_jobs import wait_until

MINUTE = timedelta(minutes=1)


def queried(scene):
    """Its checks are faults, as it has no endpoint, but they come due like any."""
    scene.project.schedules.update(pushed=False, minutes=60)
    return scene


def only_tick(time):
    with clock.held_at(time):
        ticks.tick()


@pytest.fixture
def scene(db):
    return queried(watched())


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(ticking, "_next_time", 0.0)
    monkeypatch.setattr(ticking, "TICK_SECONDS", 0.0)
    yield
    with ticking._under_way:
        pass


def test_checks_keep_their_hour_and_downtime_is_not_made_up_for(scene):
    for minutes in (0, 1, 59, 61, 119, 120, 6000, 6001, 6059, 6060):
        tick_at(START + minutes * MINUTE)

    times = Check.objects.order_by("at").values_list("at", flat=True)
    assert [(at - START) / MINUTE for at in times] == [0, 61, 120, 6000, 6060]
    assert Job.objects.filter(kind=CHECK.name).count() == 1


@pytest.mark.parametrize("state", ["queued", "running"])
def test_no_check_is_queued_behind_one_that_has_not_ended(scene, state):
    for hour in range(4):
        only_tick(START + hour * HOUR)
        Job.objects.filter(kind=CHECK.name).update(state=state)

    assert Job.objects.filter(kind=CHECK.name).count() == 1


def test_what_is_paused_or_deleted_is_not_queued_and_idling_does_not_tick(scene):
    run_jobs()
    assert not Check.objects.exists()
    scene.project.schedules.update(paused=True)
    only_tick(START)
    assert not Job.objects.filter(kind=CHECK.name).exists()

    Job.objects.all().delete()
    scene.project.schedules.update(paused=False)
    type(scene.project).objects.update(deleted=True)
    only_tick(START + HOUR)
    assert not Job.objects.exists()


def test_a_quiet_tick_only_reads(scene, django_assert_num_queries):
    tick_at(START)

    with django_assert_num_queries(2):
        only_tick(START + MINUTE)


def test_a_job_that_fails_at_every_tick_leaves_one_row(scene):
    for hour in range(4):
        only_tick(START + hour * HOUR)
        Job.objects.filter(state="queued").update(state="failed")
    only_tick(START + 4 * HOUR)

    for kind in (REVIEW_SCHEDULES, CHECK):
        assert Job.objects.filter(kind=kind.name, state="failed").count() == 1


def test_a_check_that_cannot_be_queued_stays_due_and_stops_nothing_else(scene, monkeypatch):
    monkeypatch.setattr(ticks, "queue_check", lambda schedule: 1 / 0)

    only_tick(START)

    assert scene.schedule.due == START
    assert Job.objects.filter(kind=REVIEW_SCHEDULES.name, state="queued").exists()


def test_of_six_threads_that_all_find_it_due_one_queues(transactional_db, monkeypatch):
    scene, together, once, queued = queried(Watched()), threading.Barrier(6), ticks._once, []
    monkeypatch.setattr(ticks, "_once", lambda *given: (together.wait(30), once(*given)))
    monkeypatch.setattr(ticks, "queue_check", lambda schedule: queued.append("check"))
    monkeypatch.setattr(ticks, "_announce", lambda project: queued.append("tick"))

    def in_a_thread(time):
        only_tick(time)
        connection.close()

    with ThreadPoolExecutor(6) as threads:
        for hour in range(3):
            list(threads.map(in_a_thread, [START + hour * HOUR] * 6))

    assert queued == ["check", "tick"] * 3
    assert scene.schedule.due == START + 3 * HOUR


def test_the_servers_threads_and_beat_both_tick(transactional_db, monkeypatch, no_pause):
    schedules = queried(Watched()).project.schedules

    assert app.conf.beat_schedule["tick"]["task"] == tick.name
    tick()
    assert wait_until(Job.objects.filter(kind=CHECK.name).exists)
    with ticking._under_way:
        run_jobs()
    schedules.update(due=START)
    with job_runner.JobRunner(app):
        assert wait_until(lambda: Check.objects.count() == 2)


def test_jobs_go_on_while_a_tick_hangs_and_ticks_after_one_fails(
    transactional_db, monkeypatch, no_pause
):
    scene, may_end, begun = Watched(), threading.Event(), []

    def hang_and_fail():
        begun.append(True)
        may_end.wait(60)
        raise ZeroDivisionError

    monkeypatch.setattr(ticks, "tick", hang_and_fail)
    with job_runner.JobRunner(app):
        assert wait_until(lambda: begun)
        run = upload("1 Q0 1a 1 1 live\n")
        scene.campaign.owner.post(f"{scene.campaign.path}{scene.path}runs/", file=run)
        assert wait_until(Check.objects.exists)
        assert len(begun) == 1
        may_end.set()
        assert wait_until(lambda: len(begun) > 1)


@pytest.mark.parametrize("held", ["checking.check_endpoint", "reviewing.review_schedules"])
def test_ticks_and_the_other_lane_go_on_while_a_job_hangs(
    transactional_db, monkeypatch, no_pause, held
):
    project, begun, may_end = queried(Watched()).project, threading.Event(), threading.Event()
    other = REVIEW_SCHEDULES if held.startswith("checking") else CHECK
    done = Job.objects.filter(kind=other.name, state="done")
    monkeypatch.setattr(f"monitoring.schedules.{held}", lambda job: (begun.set(), may_end.wait(60)))

    with job_runner.JobRunner(app):
        assert begun.wait(60)
        assert wait_until(done.exists)
        before = done.latest("pk").pk
        project.schedules.update(due=START)
        Watch.objects.update(due=START)
        assert wait_until(done.filter(pk__gt=before).exists)
        may_end.set()


def test_a_worker_can_be_started_for_every_lane(capsys):
    with pytest.raises(SystemExit):
        main(["worker", "--help"])

    offered = capsys.readouterr().out.partition("--lane {")[2].partition("}")[0]
    assert set(offered.split(",")) == set(Lane.values)
