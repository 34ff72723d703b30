"""The files of failed jobs are not kept for ever."""

from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from projects.models import Job, Upload
from projects.recovery import recover
from tests.campaign import upload
from tests.workflows.test_job_control import act, ask, run_on_a_full_disk, shown


def kept(campaign, **failed_ago):
    job = ask(campaign, "topics/", file=upload("1\ttea\n"))
    run_on_a_full_disk()
    Job.objects.filter(public_id=job).update(heartbeat=timezone.now() - timedelta(**failed_ago))
    return job, Path(Upload.objects.latest("pk").file.path)


def test_a_kept_file_goes_seven_days_after_its_job_failed(campaign):
    old, old_file = kept(campaign, days=7, minutes=1)
    young, young_file = kept(campaign, days=6, hours=23)
    Job.objects.update(created=timezone.now() - timedelta(days=30))

    recover()

    assert (old_file.exists(), young_file.exists(), Upload.objects.count()) == (False, True, 1)
    assert shown(campaign, old)["error"].endswith("Its file was discarded after 7 days.")
    assert [act(campaign.owner, "retry", job).status_code for job in (old, young)] == [409, 202]


def test_a_file_that_a_retry_has_taken_stays(campaign):
    job, file = kept(campaign, days=8)
    act(campaign.owner, "retry", job)

    recover()
    assert campaign.counts()["topics"] == 1
    Job.objects.update(heartbeat=timezone.now() - timedelta(days=8))
    recover()

    assert file.exists()
