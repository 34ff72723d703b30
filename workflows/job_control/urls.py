from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.job_control.api import CancelJob, RetryJob
from workflows.job_control.pages import job_list

pages = [path(f"{P}/jobs/", job_list, name="jobs")]

api = [
    path("jobs/<uuid:id>/retry/", RetryJob.as_view()),
    path("jobs/<uuid:id>/cancel/", CancelJob.as_view()),
]
