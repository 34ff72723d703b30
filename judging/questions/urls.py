from django.urls import path

from judging.questions.pages import questions
from projects.web.pages import PROJECT as P

pages = [path(f"{P}/questions/", questions, name="questions")]

api = []
