from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.moving import api as views
from workflows.moving import pages as page_views

pages = [
    path(f"{P}/archive/", page_views.export_project, name="export-project"),
    path("import/", page_views.import_project, name="import-project"),
]

api = [
    path(f"{P}/archive/", views.ProjectArchive.as_view()),
    path("archives/", views.Archives.as_view()),
]
