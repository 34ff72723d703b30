from django.urls import path

from pooling.endpoints import api as views
from pooling.endpoints import pages as shown
from projects.web.pages import PROJECT as P

pages = [
    path(f"{P}/endpoints/", shown.endpoint_list, name="endpoints"),
    path(f"{P}/endpoints/new/", shown.new_endpoint, name="new-endpoint"),
    path(f"{P}/endpoints/<uuid:id>/", shown.endpoint_detail, name="endpoint"),
    path(f"{P}/endpoints/<uuid:id>/edit/", shown.edit_endpoint, name="edit-endpoint"),
    path(f"{P}/endpoints/<uuid:id>/copy/", shown.copy_endpoint, name="copy-endpoint"),
    path(f"{P}/queryings/<uuid:id>/", shown.querying_detail, name="querying"),
]

api = [
    path(f"{P}/endpoints/", views.Endpoints.as_view()),
    path(f"{P}/endpoints/try/", views.TryNew.as_view()),
    path(f"{P}/endpoints/<uuid:id>/", views.OneEndpoint.as_view()),
    path(f"{P}/endpoints/<uuid:id>/copy/", views.CopyEndpoint.as_view()),
    path(f"{P}/endpoints/<uuid:id>/try/", views.TryEndpoint.as_view()),
    path(f"{P}/endpoints/<uuid:id>/query/", views.QueryEndpoint.as_view()),
    path(f"{P}/queryings/", views.Queryings.as_view()),
    path(f"{P}/queryings/<uuid:id>/", views.OneQuerying.as_view()),
]
