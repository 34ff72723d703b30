from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.upkeep import api as views
from workflows.upkeep import pages as page_views

pages = [
    path(f"{P}/diff/", page_views.diff_page, name="release-diff"),
    path(f"{P}/label-drift/", page_views.drift_samples, name="label-drift"),
    path(f"{P}/label-drift/<int:id>/", page_views.drift_sample, name="label-drift-sample"),
    path(f"{P}/pools/<int:id>/repool/", page_views.repool, name="repool"),
    path(f"{P}/releases/<str:name>/repool/", page_views.repool, name="repool-release"),
]

api = [
    path(f"{P}/diff/", views.Diff.as_view()),
    path(f"{P}/diff/topics/", views.DiffTopics.as_view()),
    path(f"{P}/diff/lines/", views.DiffLines.as_view()),
    path(f"{P}/diff/lines/csv/", views.DiffDownload.as_view()),
    path(f"{P}/label-drift/", views.DriftSamples.as_view()),
    path(f"{P}/label-drift/<int:id>/", views.DriftSample.as_view()),
    path(f"{P}/pools/<int:id>/repool/", views.Repool.as_view()),
    path(f"{P}/releases/<str:name>/repool/", views.Repool.as_view()),
]
