from django.urls import path

from monitoring.dashboard import api as views
from monitoring.dashboard import pages as shown
from projects.web.pages import PROJECT as P

pages = [path(f"{P}/monitoring/", shown.dashboard, name="monitoring")]

api = [
    path(f"{P}/monitoring/dashboard/", views.Dashboard.as_view()),
    path(f"{P}/monitoring/metrics/", views.Metrics.as_view(), name="monitoring-metrics"),
]
