from django.urls import path

from judging.assistant import api as views
from judging.assistant import pages as shown
from projects.web.pages import PROJECT as P

MODEL = f"{P}/models/<uuid:labeller>"

pages = [
    path(f"{P}/models/", shown.labeller_list, name="labellers"),
    path(f"{P}/models/new/", shown.labeller_form, name="new-labeller"),
    path(f"{MODEL}/", shown.labeller_detail, name="labeller"),
    path(f"{MODEL}/edit/", shown.labeller_form, name="edit-labeller"),
    path(f"{MODEL}/try/", shown.trial_page, name="try-labeller"),
    path(f"{MODEL}/label/", shown.new_labelling, name="new-labelling"),
    path(f"{MODEL}/labels/", shown.label_list, name="model-labels"),
    path(f"{MODEL}/qrels/", shown.label_file, name="model-qrels"),
]

api = [
    path(f"{P}/models/", views.Labellers.as_view()),
    path(f"{P}/models/import/", views.ImportLabels.as_view()),
    path(f"{MODEL}/", views.OneLabeller.as_view()),
    path(f"{MODEL}/try/", views.Try.as_view()),
    path(f"{MODEL}/estimate/", views.Estimate.as_view()),
    path(f"{MODEL}/labellings/", views.Labellings.as_view()),
    path(f"{MODEL}/labellings/<uuid:id>/resume/", views.Resume.as_view()),
    path(f"{MODEL}/labels/", views.Labels.as_view()),
    path(f"{MODEL}/qrels/", views.Qrels.as_view()),
]
