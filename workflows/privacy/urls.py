from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.privacy import api as views
from workflows.privacy import pages as page

_IMPORTED = f"{P}/imported-assessors/<int:id>"

pages = [
    path("account/export/", page.export_account, name="export-account"),
    path("account/erase/", page.erase_account, name="erase-account"),
    path("accounts/<str:username>/export/", page.export_account, name="export-account"),
    path("accounts/<str:username>/erase/", page.erase_account, name="erase-account"),
    path(f"{_IMPORTED}/export/", page.export_imported, name="export-assessor"),
    path(f"{_IMPORTED}/erase/", page.erase_imported, name="erase-assessor"),
]

api = [
    path("me/export/", views.MyExport.as_view()),
    path("me/erase/", views.MyErasure.as_view()),
    path("users/<str:username>/export/", views.AccountExport.as_view()),
    path("users/<str:username>/erase/", views.AccountErasure.as_view()),
    path(f"{_IMPORTED}/export/", views.ImportedExport.as_view()),
    path(f"{_IMPORTED}/erase/", views.ImportedErasure.as_view()),
]
