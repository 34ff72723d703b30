from django.urls import path

from judging.questions import api as views
from judging.questions.pages import questions
from projects.web.pages import PROJECT as P

pages = [path(f"{P}/questions/", questions, name="questions")]

api = [
    path("assignments/<uuid:id>/question/", views.Ask.as_view()),
    path(f"{P}/my-questions/", views.MyQuestions.as_view()),
    path(f"{P}/my-unread-answers/", views.UnreadAnswers.as_view()),
    path(f"{P}/questions/", views.Questions.as_view()),
    path(f"{P}/questions/<uuid:id>/answer/", views.Answer.as_view()),
    path(f"{P}/questions/<uuid:id>/close/", views.Close.as_view()),
]
