from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.corpora import corpus_api, corpus_pages, stale_api
from workflows.corpora.stale_page import stale_page

pages = [
    path("corpora/", corpus_pages.corpora, name="corpora"),
    path("corpora/<slug:name>/", corpus_pages.one_corpus, name="registered-corpus"),
    path(f"{P}/corpus/", corpus_pages.project_corpus, name="corpus"),
    path(f"{P}/stale/", stale_page, name="stale"),
]

api = [
    path("corpora/", corpus_api.Corpora.as_view()),
    path("corpora/<slug:name>/", corpus_api.OneCorpus.as_view()),
    path(f"{P}/corpus/", corpus_api.Attached.as_view()),
    path(f"{P}/corpus/update/", corpus_api.UpdateTexts.as_view()),
    path(f"{P}/stale/", stale_api.Stale.as_view()),
    path(f"{P}/stale/fields/", stale_api.CountedFields.as_view()),
]
