from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.finding import api as views
from workflows.finding import pages as page_views

pages = [
    path(f"{P}/search/", page_views.search_page, name="search"),
    path(f"{P}/item/", page_views.item_page, name="item"),
]

api = [
    path(f"{P}/search/", views.Search.as_view()),
    path(f"{P}/search/csv/", views.SearchDownload.as_view()),
    path(f"{P}/search/uncover/", views.UncoverAnswered.as_view()),
    path(f"{P}/item/", views.Pair.as_view()),
    path(f"{P}/item/uncover/", views.UncoverPair.as_view()),
]
