from django.urls import path

from projects.web.pages import PROJECT as P
from workflows.model_check.api import ModelAgreement, ModelSample
from workflows.model_check.page import agreement

_AGREEMENT = f"{P}/models/<uuid:labeller>/agreement"

pages = [path(f"{_AGREEMENT}/", agreement, name="model-agreement")]

api = [
    path(f"{_AGREEMENT}/", ModelAgreement.as_view()),
    path(f"{_AGREEMENT}/sample/", ModelSample.as_view()),
]
