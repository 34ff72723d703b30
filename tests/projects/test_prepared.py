import uuid
from datetime import UTC, datetime

from django.db.models import F

from projects.database import insert_row
from projects.models import Job, Membership
from projects.prepared import prepared, prepared_update
from tests.campaign import Campaign, upload


def test_a_query_is_built_once_and_answers_each_call_afresh(campaign):
    builds = []

    @prepared
    def roles(slug, role):
        builds.append(slug)
        found = Membership.objects.filter(project__slug=slug).exclude(role=role)
        return found.select_related("project").order_by("role")

    Campaign("other")

    answers = [roles("trial", "owner"), roles("other", "assessor"), roles("' OR 1=1 --%s", "")]

    assert [[(m.project.slug, m.role) for m in answer] for answer in answers] == [
        [("trial", "adjudicator"), ("trial", "assessor"), ("trial", "researcher")],
        [("other", "adjudicator"), ("other", "owner"), ("other", "researcher")],
        [],
    ]
    assert len(builds) == 1


def test_ids_and_times_are_sent_and_read_as_the_orm_would(campaign):
    job = uuid.UUID(campaign.job("topics/", file=upload("t\tquery\n"))["id"])

    @prepared
    def made(public_id, since):
        return Job.objects.filter(public_id=public_id, created__gte=since).values_list("created")

    created = Job.objects.get(public_id=job).created

    assert made(job, created) == [(created,)]
    assert made(job, datetime(2999, 1, 1, tzinfo=UTC)) == made(uuid.uuid4(), created) == []


def test_a_bool_chooses_the_shape(campaign):
    @prepared
    def roles(only_owners):
        rows = Membership.objects.values_list("role", flat=True)
        return rows.filter(role="owner") if only_owners else rows

    assert [len(roles(only)) for only in (True, False, True)] == [1, 4, 1]


def test_a_change_reaches_only_its_rows_and_an_inserted_row_reads_back(campaign):
    @prepared_update
    def note(job, tries, error):
        return Job.objects.filter(pk=job), {"attempts": F("attempts") + tries, "error": error}

    project = Membership.objects.first().project
    jobs = [Job(project=project, kind="k", arguments={"a": [None]}) for _ in range(2)]
    for job in jobs:
        insert_row(job)
    note(jobs[1].pk, 2, "first")
    note(jobs[1].pk, 3, "'); -- %s")

    stored = [Job.objects.get(pk=job.pk) for job in jobs]
    assert [(job.attempts, job.error) for job in stored] == [(0, ""), (5, "'); -- %s")]
    assert [(job.public_id, job.created, job.arguments) for job in stored] == [
        (job.public_id, job.created, {"a": [None]}) for job in jobs
    ]
