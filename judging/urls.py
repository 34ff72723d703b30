from django.urls import path

from judging.agreement import urls as agreement
from judging.api import assignments, disputes, exclusions, own_terms, releases, welfare
from judging.assistant import urls as assistant
from judging.corrections import urls as corrections
from judging.pages import adjudication, desk, exchange, own_record, review
from judging.pages import exclusions as exclusion_pages
from judging.pages import releases as release_pages
from judging.quality import urls as quality
from judging.questions import urls as questions
from judging.staffing import urls as staffing
from projects.web.pages import PROJECT as P

RELEASE = f"{P}/releases/<str:name>"

pages = [
    path(f"{P}/judge/", desk.next_item, name="judge"),
    path(f"{P}/judge/<uuid:id>/", desk.assignment, name="assignment"),
    path(f"{P}/judge/<uuid:id>/topic/", review.my_judgments, name="my-judgments"),
    path(f"{P}/judge/exchange/", exchange.exchange, name="desk-exchange"),
    path(f"{P}/disputes/", adjudication.next_dispute, name="disputes"),
    path(f"{P}/disputes/<uuid:id>/", adjudication.dispute, name="dispute"),
    path(f"{P}/rulings/", adjudication.rulings, name="rulings"),
    path(f"{P}/my-record/", own_record.my_record, name="my-record"),
    *agreement.pages,
    *quality.pages,
    path(f"{P}/exclusions/", exclusion_pages.exclusion_list, name="exclusions"),
    path(f"{P}/exclude/", exclusion_pages.exclude, name="exclude"),
    path(f"{P}/releases/", release_pages.release_list, name="releases"),
    path(f"{RELEASE}/", release_pages.release_detail, name="release"),
    *(
        path(f"{RELEASE}/{part}/", release_pages.release_file, {"part": part}, f"release-{part}")
        for part in releases.FILES
    ),
    *staffing.pages,
    *questions.pages,
    *corrections.pages,
    *assistant.pages,
]

api = [
    path(f"{P}/assignments/", assignments.AnsweredAssignments.as_view()),
    path(f"{P}/assignments/next/", assignments.NextAssignment.as_view()),
    path(f"{P}/assignments/hand/", assignments.MyHand.as_view()),
    path(f"{P}/assignments/progress/", assignments.MyProgress.as_view()),
    path("assignments/<uuid:id>/judgment/", assignments.Judge.as_view()),
    path("assignments/<uuid:id>/later/", assignments.Later.as_view()),
    path("assignments/<uuid:id>/cannot-judge/", assignments.CannotJudge.as_view()),
    path("assignments/<uuid:id>/flag/", assignments.Flag.as_view()),
    path("assignments/<uuid:id>/topic-choice/", welfare.ChooseTopic.as_view()),
    path(f"{P}/my-record/", welfare.MyRecord.as_view()),
    path(f"{P}/my-highlight-terms/", own_terms.MyHighlightTerms.as_view()),
    path(f"{P}/my-consent/", welfare.MyConsent.as_view()),
    path(f"{P}/my-declined-topics/", welfare.DeclinedTopics.as_view()),
    *agreement.api,
    *quality.api,
    path(f"{P}/disputes/next/", disputes.NextDispute.as_view()),
    path(f"{P}/disputes/ruled/", disputes.RuledDisputes.as_view()),
    path("disputes/<uuid:id>/", disputes.OneDispute.as_view()),
    path("disputes/<uuid:id>/ruling/", disputes.Rule.as_view()),
    path("disputes/<uuid:id>/skip/", disputes.Skip.as_view()),
    path(f"{P}/exclusions/", exclusions.Exclusions.as_view()),
    path(f"{P}/exclusions/lift/", exclusions.BringBack.as_view()),
    path(f"{P}/releases/", releases.Releases.as_view()),
    path(f"{RELEASE}/", releases.OneRelease.as_view()),
    path(f"{RELEASE}/base/", releases.ReleaseBase.as_view()),
    *(path(f"{RELEASE}/{part}/", view.as_view()) for part, view in releases.FILES.items()),
    *staffing.api,
    *questions.api,
    *corrections.api,
    *assistant.api,
]
