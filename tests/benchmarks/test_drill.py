"""The drill's checks pass a sound project, and each notices the damage that it looks for."""

import hashlib
from collections import Counter

import httpx
import pytest
from django.db import connection, transaction
from django.db.models import F

from benchmarks.drill import checks, orders
from benchmarks.drill.assessors import Answer
from benchmarks.drill.calling import Setbacks
from benchmarks.drill.plans import plan
from benchmarks.drill.strikes import JOBS
from judging.models import Assignment, Dispute, Judgment, Release
from pooling.models import Item, Pool, PoolItem, Run
from pooling.models.submissions import Receipt
from projects.models import Job, Unit, Upload
from tests.campaign import run_jobs, upload

ORDERS = [
    *(orders.topics(), orders.documents("base", 2), orders.run("base", 2)),
    *(orders.pool("base", 2, votes=1), orders.labels("old", 3), orders.release("v1")),
]


def rows(query):
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchall()


@pytest.fixture
def faults(campaign, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    for order in ORDERS:
        file = {"file": upload(order.content, order.name)} if order.content else {}
        campaign.do(f"{order.kind}/", **file, **order.fields)
    shown = campaign.next_assignment(campaign.owner)["id"]
    answers = [Answer(shown, "first", 1), Answer(shown, "correction", 2)]
    for _, key, grade in answers:
        campaign.owner.post(f"assignments/{shown}/judgment/", grade=grade, submission_key=key)
    run_jobs()

    def found():
        return "\n".join(
            [
                *checks.judgments(rows, answers),
                *checks.overlap(rows),
                *checks.jobs(rows),
                *checks.consensus(rows),
                *checks.nothing_staged(rows),
                *checks.files(rows, tmp_path, ORDERS),
                *(each for o in ORDERS for each in checks.all_or_nothing(rows, o, done=True)),
            ]
        )

    assert found() == ""
    return found


def store_again(key, **changes):
    row = Judgment.objects.get(submission_key=key)
    Judgment.objects.create(
        **{"submission_key": key, "grade": row.grade, **changes},
        assignment=row.assignment,
        rubric_version=row.rubric_version,
    )


def test_each_damage_to_the_rows_is_noticed(faults):
    own = Assignment.objects.filter(assessor__user__isnull=False)
    imported = Assignment.objects.filter(assessor__name="a").first()
    damages = [
        (Judgment.objects.filter(submission_key="first").delete, "is stored 0 times"),
        (lambda: store_again("correction"), "is stored 2 times"),
        (lambda: store_again("correction", submission_key="x"), "never acknowledged"),
        (lambda: store_again("first"), "does not stand"),
        (lambda: own.update(grade=1), "does not stand"),
        (
            lambda: own.create(item=own.get().item, assessor=imported.assessor, state="leased"),
            "2 assessors and a target of 1",
        ),
        (lambda: Item.objects.filter(votes=2).update(votes=F("votes") - 1), "counts [1, 0]"),
        (lambda: Job.objects.update(state="running"), "is running"),
        (lambda: Job.objects.update(state="failed"), "is failed, with no reason"),
        (lambda: Receipt.objects.update(state="pending", job=None), "still being checked"),
        (lambda: Item.objects.update(changed=True), "and waits"),
        (lambda: Item.objects.filter(status="settled").update(status="open"), "is open"),
        (lambda: Item.objects.filter(status="disputed").update(status="settled"), "is settled"),
        (Dispute.objects.all().delete, "no adjudicator can get it"),
        (lambda: Upload.objects.update(published=False), "still staged"),
        (lambda: Pool.objects.update(state="building"), "half built"),
        (PoolItem.objects.first().delete, "pools base, 7 are there in place of 8"),
        (imported.judgments.get().delete, "labels old, 23 are there in place of 24"),
        (
            lambda: Unit.objects.filter(doc="base-0").update(upload=Upload.objects.first()),
            "documents base, 1 are there in place of 2",
        ),
        (lambda: Run.objects.update(results=7), "does not have its 7 results"),
        (lambda: Release.objects.update(name="v2"), "releases v1, 0 are there"),
        (lambda: Release.objects.update(sha256=hashlib.sha256().hexdigest()), "its checksums"),
    ]

    for damage, told in damages:
        with transaction.atomic():
            damage()
            assert told in faults()
            transaction.set_rollback(True)


def test_each_file_that_is_cut_short_missing_or_unnamed_is_noticed(faults, tmp_path):
    stored = [tmp_path / name for name in checks.files_in(tmp_path)]
    assert len(stored) == 4 + 1 + 3  # Uploads, the run and the release.

    for path in stored:
        whole = path.read_bytes()
        path.write_bytes(whole[:-5])
        assert faults(), path
        path.unlink()
        assert "is missing" in faults()
        path.write_bytes(whole)
    (tmp_path / "stray").touch()
    assert faults() == "No row names the file stray"


@pytest.mark.parametrize(("visible", "is_fault"), [(0, False), (1, True), (2, False), (4, True)])
def test_an_unfinished_import_may_show_all_or_nothing(visible, is_fault):
    found = checks.all_or_nothing(lambda _: [(visible,)], orders.documents("d", 2), done=False)

    assert any(found) == is_fault


@pytest.mark.parametrize(
    ("status", "text", "headers", "is_clear"),
    [
        (507, "The disk is full.", {"Retry-After": "1"}, True),
        (507, "The disk is full.", {}, False),
        (503, "", {"Retry-After": "1"}, False),
        (500, "database", {"Retry-After": "1"}, False),
    ],
)
def test_an_error_is_clear_only_with_its_status_cause_and_wait(status, text, headers, is_clear):
    setbacks, request = Setbacks(), httpx.Request("GET", "/runs/")

    setbacks.note(httpx.Response(status, text=text, headers=headers, request=request))

    assert bool(setbacks.unclear) != is_clear


@pytest.mark.parametrize("scaled", [False, True])
def test_the_full_form_has_100_kills_in_a_seeded_order_and_both_forms_aim_at_every_job(scaled):
    full, again, other = (plan(scaled=scaled, short=False, seed=seed) for seed in (1, 1, 2))

    assert sum(strike.kills for strike in full) == 100
    assert (full == again != other, Counter(full) == Counter(other)) == (True, True)
    for strikes in (full, plan(scaled=scaled, short=True, seed=1)):
        assert {strike.aim for strike in strikes} >= set(JOBS)
