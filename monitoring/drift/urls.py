from django.urls import path

from monitoring.drift import api as views
from monitoring.drift import pages as shown
from projects.web.pages import PROJECT

P = f"{PROJECT}/monitoring/drift"

pages = [
    path(f"{P}/", shown.overview, name="monitoring-drift"),
    path(f"{P}/reports/", shown.report_list, name="monitoring-drift-reports"),
    path(f"{P}/reports/<uuid:id>/", shown.report_detail, name="monitoring-drift-report"),
    path(f"{P}/drills/", shown.drill, name="monitoring-drift-drill"),
    path(f"{P}/settings/", shown.drift_settings, name="monitoring-drift-settings"),
]

api = [
    path(f"{P}/", views.Latest.as_view()),
    path(f"{P}/reports/", views.Reports.as_view()),
    path(f"{P}/reports/<uuid:id>/", views.OneReport.as_view()),
    path(f"{P}/check/", views.CheckNow.as_view()),
    path(f"{P}/drills/", views.Drills.as_view()),
    path(f"{P}/accept/", views.NewNormal.as_view()),
    path(f"{P}/settings/", views.Settings.as_view()),
]
