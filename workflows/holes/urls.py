from django.urls import path

from judging.urls import RELEASE
from projects.web.pages import PROJECT as P
from workflows.holes import views

pages = [
    path(f"{P}/compare/holes/", views.judge_holes, name="judge-holes"),
    path(f"{P}/pools/<int:id>/comparison/", views.comparison_of_pool, name="pool-comparison"),
]

api = [path(f"{RELEASE}/comparison/holes/", views.JudgeHoles.as_view())]
