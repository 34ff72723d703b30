from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.uploading.api import AnswerJob
from workflows.uploading.pages import question_page

pages = [path(f"{P}/jobs/<uuid:id>/question/", question_page, name="job-question")]

api = [path("jobs/<uuid:id>/answer/", AnswerJob.as_view())]
