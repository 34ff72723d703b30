from django.urls import path

from pooling.api import receipts as receipt_api
from pooling.api import runs as run_api
from pooling.api import teams as team_api
from pooling.endpoints import urls as endpoints
from pooling.pages import receipts, runs, teams
from projects.web.pages import PROJECT as P

pages = [
    path(f"{P}/runs/", runs.run_list, name="runs"),
    # Real tags hold slashes, such as a model's full name.
    path(f"{P}/runs/<path:name>/", runs.run_detail, name="run"),
    path(f"{P}/waiting/", runs.waiting_items, name="waiting"),
    path(f"{P}/teams/", teams.team_list, name="teams"),
    path(f"{P}/teams/<int:id>/", teams.team_detail, name="team"),
    path(f"{P}/receipts/", receipts.receipt_list, name="receipts"),
    path(f"{P}/receipts/<uuid:id>/", receipts.receipt_detail, name="receipt"),
    *endpoints.pages,
]

api = [
    path(f"{P}/runs/", run_api.Runs.as_view()),
    path(f"{P}/runs/<path:name>/", run_api.OneRun.as_view()),
    # Not under the run's address, where it could be the end of a name.
    path(f"{P}/latency/<path:name>/", run_api.RunLatency.as_view()),
    path(f"{P}/waiting-items/", run_api.WaitingItems.as_view()),
    path(f"{P}/submission-rules/", team_api.Rules.as_view()),
    path(f"{P}/teams/", team_api.Teams.as_view()),
    path(f"{P}/teams/<int:id>/", team_api.OneTeam.as_view()),
    path(f"{P}/receipts/", receipt_api.Receipts.as_view()),
    path(f"{P}/receipts/<uuid:id>/", receipt_api.OneReceipt.as_view()),
    path(f"{P}/receipts/<uuid:id>/text/", receipt_api.ReceiptText.as_view()),
    *endpoints.api,
]
