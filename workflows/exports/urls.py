from django.urls import path

from judging.urls import RELEASE
from projects.web.pages import PROJECT as P
from workflows.exports import api as views
from workflows.exports import pages as page_views

pages = [
    path(f"{RELEASE}/bundle/", page_views.bundle, name="release-bundle"),
    path(f"{RELEASE}/formats/", page_views.formats, name="release-formats"),
    path(f"{RELEASE}/export/", page_views.qrels, name="release-export"),
    path(f"{P}/judgments/", page_views.judgments, name="all-judgments"),
    path(f"{P}/judgments/export/", page_views.judgments_file, name="judgments-export"),
]

api = [
    path(f"{RELEASE}/bundle/", views.Bundle.as_view()),
    path(f"{RELEASE}/formats/", views.Formats.as_view()),
    path(f"{RELEASE}/export/", views.Export.as_view()),
    path(f"{RELEASE}/terms/", views.Terms.as_view()),
    path(f"{P}/judgments/export/", views.Judgments.as_view()),
]
