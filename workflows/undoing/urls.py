from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.undoing import api as views
from workflows.undoing import pages as page_views

pages = [
    path(f"{P}/imports/", page_views.import_list, name="imports"),
    path(f"{P}/imports/<uuid:id>/undo/", page_views.undo_import, name="undo-import"),
    path(
        f"{P}/releases/<str:name>/withdraw/", page_views.withdraw_release, name="withdraw-release"
    ),
    path(f"{P}/settings/", page_views.project_settings, name="project-settings"),
    path(f"{P}/delete/", page_views.delete_project, name="delete-project"),
]

api = [
    path(f"{P}/imports/", views.Imports.as_view()),
    path(f"{P}/imports/<uuid:id>/undo/", views.UndoImport.as_view()),
    path(f"{P}/releases/<str:name>/withdrawal/", views.ReleaseWithdrawal.as_view()),
    path(f"{P}/address/", views.Address.as_view()),
    path(f"{P}/delete/", views.DeleteProject.as_view()),
]
