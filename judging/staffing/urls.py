from django.urls import path

from judging.staffing import allocation_pages, member_pages, progress_page
from judging.staffing import api as views
from projects.web.pages import PROJECT as P

pages = [
    path(f"{P}/progress/", progress_page.progress, name="progress"),
    path(f"{P}/pools/<int:id>/due/", progress_page.due, name="pool-due"),
    path(f"{P}/allocations/", allocation_pages.allocate, name="allocate"),
    path(f"{P}/allocations/<str:username>/", allocation_pages.allocation, name="allocation"),
    path(f"{P}/people/<str:username>/", member_pages.person, name="person"),
    path(f"{P}/people/<str:username>/hand-over/", allocation_pages.hand_over, name="hand-over"),
    path(f"{P}/imported-assessors/", member_pages.imported_assessors, name="imported-assessors"),
    path(f"{P}/imported-assessors/<int:id>/", member_pages.rename, name="rename-assessor"),
]

api = [
    path(f"{P}/progress/", views.ProgressView.as_view()),
    path(f"{P}/progress/topics/", views.TopicsProgress.as_view()),
    path(f"{P}/pools/<int:id>/due/", views.PoolDue.as_view()),
    path(f"{P}/allocations/", views.Allocations.as_view()),
    path(f"{P}/allocations/<str:username>/", views.OneAllocation.as_view()),
    path(f"{P}/members/<str:username>/", views.OneMember.as_view()),
    path(f"{P}/members/<str:username>/hand-over/", views.HandOver.as_view()),
    path(f"{P}/imported-assessors/", views.ImportedAssessors.as_view()),
    path(f"{P}/imported-assessors/<int:id>/", views.OneImportedAssessor.as_view()),
]
