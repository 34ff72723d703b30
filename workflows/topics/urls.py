from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.api import rubrics
from workflows.pages import rubric as rubric_pages

pages = [
    path(f"{P}/topics/<path:topic>/guidance/", rubric_pages.topic_guidance, name="topic-guidance"),
    path(f"{P}/topics/<path:topic>/", rubric_pages.topic_guidance, name="topic"),
]

api = [
    path(f"{P}/topics/<path:topic>/", rubrics.OneTopic.as_view()),
]
