from django.urls import path

from judging.corrections.pages import under_way
from projects.web.pages import PROJECT as P

pages = [
    path(f"{P}/reopen/", under_way, name="reopen"),
    path(f"{P}/correct/", under_way, name="correct"),
    path(f"{P}/add-document/", under_way, name="add-document"),
    path(f"{P}/corrections/", under_way, name="corrections"),
    path(f"{P}/disputes/<uuid:id>/undo/", under_way, name="undo-ruling"),
]

api = []
