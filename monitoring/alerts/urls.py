from django.urls import path

from monitoring.alerts import api as views
from monitoring.alerts import channel_pages
from monitoring.alerts import pages as shown
from projects.web.pages import PROJECT

ALERTS, CHANNELS, RUNBOOKS = (
    f"{PROJECT}/monitoring/{part}" for part in ("alerts", "channels", "runbooks")
)

pages = [
    path(f"{ALERTS}/", shown.alert_list, name="monitoring-alerts"),
    path(f"{ALERTS}/<uuid:id>/", shown.alert_detail, name="monitoring-alert"),
    path(f"{CHANNELS}/", channel_pages.channel_list, name="monitoring-alert-channels"),
    path(f"{CHANNELS}/new/", channel_pages.new_channel, name="monitoring-alert-new-channel"),
    path(f"{CHANNELS}/<uuid:id>/", channel_pages.channel_detail, name="monitoring-alert-channel"),
    path(f"{RUNBOOKS}/", shown.runbook_list, name="monitoring-runbooks"),
    path(f"{RUNBOOKS}/<slug:pattern>/", shown.runbook_detail, name="monitoring-runbook"),
    path(f"{RUNBOOKS}/<slug:pattern>/edit/", shown.edit_runbook, name="monitoring-runbook-edit"),
]

api = [
    path(f"{ALERTS}/", views.Alerts.as_view()),
    path(f"{ALERTS}/settings/", views.Settings.as_view()),
    path(f"{ALERTS}/<uuid:id>/", views.OneAlert.as_view()),
    path(f"{ALERTS}/<uuid:id>/acknowledge/", views.Acknowledge.as_view()),
    path(f"{ALERTS}/<uuid:id>/resolve/", views.Resolve.as_view()),
    path(f"{CHANNELS}/", views.Channels.as_view()),
    path(f"{CHANNELS}/<uuid:id>/", views.OneChannel.as_view()),
    path(f"{CHANNELS}/<uuid:id>/test/", views.TryChannel.as_view()),
    path(f"{RUNBOOKS}/", views.Runbooks.as_view()),
    path(f"{RUNBOOKS}/<slug:pattern>/", views.OneRunbook.as_view()),
]
