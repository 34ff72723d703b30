from django.urls import path

from monitoring.slos import api as views
from monitoring.slos import pages as shown
from projects.web.pages import PROJECT as P

pages = [
    path(f"{P}/monitoring/slos/", shown.slos, name="monitoring-slos"),
    path(f"{P}/monitoring/slos/settings/", shown.slo_settings, name="monitoring-slo-settings"),
]

api = [
    path(f"{P}/monitoring/slos/", views.Objectives.as_view()),
    path(f"{P}/monitoring/slos/settings/", views.Settings.as_view()),
    path(f"{P}/monitoring/gate/", views.Gate.as_view(), name="gate"),
    path(f"{P}/monitoring/gate/override/", views.Override.as_view()),
]
