from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.finding import pages as page_views

pages = [
    path(f"{P}/search/", page_views.search_page, name="search"),
    path(f"{P}/item/", page_views.item_page, name="item"),
]

api = []
