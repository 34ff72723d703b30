from django.urls import path, register_converter

from projects.web.converters import KeyConverter
from projects.web.pages import PROJECT as P
from workflows.topics import api as views
from workflows.topics import pages as page_views
from workflows.topics import wording_pages

register_converter(KeyConverter, "key")

# An id may hold slashes, so nothing can lie below a topic's or a wording's own address.
pages = [
    path(f"{P}/new-topic/", page_views.new_topic, name="new-topic"),
    path(f"{P}/remove-topic/", page_views.remove_topic, name="remove-topic"),
    path(f"{P}/topics/<key:topic>/", page_views.topic_page, name="topic"),
    path(f"{P}/wordings/", wording_pages.wordings_page, name="wordings"),
    path(f"{P}/queries/", wording_pages.queries, name="queries"),
]

api = [
    path(f"{P}/topics/<key:topic>/", views.OneTopic.as_view()),
    path(f"{P}/wordings/", views.Wordings.as_view()),
    path(f"{P}/wordings/<key:wording>/", views.OneWording.as_view()),
    path(f"{P}/clear-wordings/", views.ClearWordings.as_view()),
    path(f"{P}/queries/", views.Queries.as_view()),
]
