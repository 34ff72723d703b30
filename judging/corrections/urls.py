from django.urls import path

from judging.corrections import api as views
from judging.corrections.pages import changes, ways_back
from projects.web.pages import PROJECT as P

pages = [
    path(f"{P}/reopen/", changes.reopen, name="reopen"),
    path(f"{P}/correct/", changes.correct, name="correct"),
    path(f"{P}/add-document/", changes.add_document, name="add-document"),
    path(f"{P}/corrections/", ways_back.correction_list, name="corrections"),
    path(f"{P}/corrections/<uuid:id>/take-back/", ways_back.take_back, name="take-back-correction"),
    path(f"{P}/disputes/<uuid:id>/undo/", ways_back.undo_ruling, name="undo-ruling"),
]

api = [
    path(f"{P}/reopenings/", views.Reopenings.as_view()),
    path(f"{P}/corrections/", views.Corrections.as_view()),
    path(f"{P}/corrections/<uuid:id>/take-back/", views.TakeBack.as_view()),
    path(f"{P}/additions/", views.AddDocuments.as_view()),
    path(f"{P}/additions/candidates/", views.Candidates.as_view()),
    path("disputes/<uuid:id>/ruling/undo/", views.UndoRuling.as_view()),
]
