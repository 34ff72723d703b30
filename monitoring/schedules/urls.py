from django.urls import path

from monitoring.schedules import api as views
from monitoring.schedules import pages as shown
from projects.web.pages import PROJECT as P

_ALL = f"{P}/monitoring/schedules"
_ONE = f"{_ALL}/<uuid:id>"

pages = [
    path(f"{_ALL}/", shown.schedule_list, name="monitoring-schedules"),
    path(f"{_ONE}/", shown.schedule_page, name="monitoring-schedule"),
    path(f"{_ONE}/settings/", shown.settings_page, name="monitoring-schedule-settings"),
    path(f"{_ONE}/history/", shown.history_download, name="monitoring-schedule-history"),
    path(f"{_ONE}/checks/<uuid:check>/", shown.check_page, name="monitoring-schedule-check"),
]

api = [
    path(f"{_ALL}/", views.Schedules.as_view()),
    path(f"{_ONE}/", views.OneSchedule.as_view()),
    path(f"{_ONE}/baseline/", views.Baseline.as_view()),
    path(f"{_ONE}/checks/", views.Checks.as_view()),
    path(f"{_ONE}/checks/<uuid:check>/", views.OneCheck.as_view()),
    path(f"{_ONE}/history/", views.History.as_view()),
    path(f"{_ONE}/runs/", views.PushedRuns.as_view()),
    path(f"{P}/monitoring/deploys/", views.Notes.as_view()),
    path(f"{P}/monitoring/deploys/<uuid:id>/", views.OneNote.as_view()),
]
