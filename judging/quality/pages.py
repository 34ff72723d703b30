from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from judging.models.quality import Use
from judging.quality import aside, known, policy, review, sources, standing
from judging.quality.inputs import (
    AnswersFileInput,
    KnownAnswerInput,
    QualitySettings,
    TakeAnswersInput,
)
from judging.releases import standing_releases
from judging.rendering import reading_of
from projects import jobs
from projects.access import Member, Permission
from projects.errors import Refusal
from projects.web.forms import Form
from projects.web.pages import go_to, page_of, project_page, show
from qrelsmith.wording import count_of

_ACTIONS = {
    "pause": standing.pause,
    "resume": standing.resume,
    "retrain": standing.retrain,
    "set-aside": aside.set_aside,
    "restore": aside.restore,
}


@project_page(get=Permission.OVERSEE, post=Permission.OVERSEE)
def quality(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    settings = policy.settings_of(project)
    form = Form(QualitySettings, request, initial=settings)
    if form.is_valid():
        with form.showing_refusals():
            _say_saved(request, policy.set_policy(member, **form.values))
            return go_to("quality", member)
    people = review.people(project)
    return show(
        request,
        member,
        "judging/quality/quality.html",
        form=form,
        settings=settings,
        to_review=[person for person in people if person.needs_review],
        page=page_of(request, people),
        coverage=review.coverage(project),
        doubtful=sum(row.doubtful for row in known.listed(project, retired=False)),
    )


@project_page(get=Permission.OVERSEE, post=Permission.OVERSEE)
def known_answers(request: HttpRequest, member: Member) -> HttpResponse:
    upload = Form(AnswersFileInput, request, action="upload", initial={"use": Use.CHECK})
    take = Form(TakeAnswersInput, request, action="take", initial={"use": Use.CHECK})
    for form, ask in ((upload, sources.request_upload), (take, sources.request_take)):
        if form.is_valid():
            with form.showing_refusals():
                ask(member, **form.values)
                return go_to("known-answers", member)
    use = request.GET.get("use")
    only = {"use": use} if use in Use.values else {}
    return show(
        request,
        member,
        "judging/quality/known_answers.html",
        upload=upload,
        take=take,
        uses=Use.choices,
        only=only,
        page=page_of(request, known.listed(member.project, **only)),
        releases=standing_releases(member.project),
        jobs=jobs.recent(member, sources.UPLOAD, sources.TAKE),
    )


@project_page(get=Permission.OVERSEE, post=Permission.OVERSEE)
def known_answer(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    answer = known.find(member.project, id)
    form = Form(KnownAnswerInput, request, initial=vars(answer))
    if form.is_valid():
        with form.showing_refusals():
            _say_saved(request, known.edit(member, answer, **form.values))
            return go_to("known-answers", member)
    [row] = known.listed(member.project, pk=answer.pk)
    levels = answer.item.rubric.versions.latest("pk").levels
    return show(
        request,
        member,
        "judging/quality/known_answer.html",
        form=form,
        row=row,
        levels=[level | {"people": row.grades[level["grade"]]} for level in levels],
        **reading_of(answer.item),
    )


@project_page(get=Permission.OVERSEE, post=Permission.OVERSEE)
def assessor(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    project = member.project
    found = review.find_assessor(project, id)
    if act := _ACTIONS.get(request.POST.get("action", "")):
        try:
            act(member, found)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return go_to("quality-assessor", member, id)
    moves = jobs.recent(member, aside.SET_ASIDE, aside.RESTORE)
    return show(
        request,
        member,
        "judging/quality/assessor.html",
        person=review.person_of(project, found),
        settings=policy.settings_of(project),
        consequences=aside.consequences(project, found),
        page=page_of(request, review.answers_of(project, found)),
        jobs=[job for job in moves if job.arguments["assessor"] == id],
    )


def _say_saved(request: HttpRequest, remarked: standing.Remarked) -> None:
    effects = {"Now paused": remarked.paused, "No longer paused": remarked.resumed}
    said = [f"{what}: {count_of(count, 'assessor')}." for what, count in effects.items() if count]
    messages.success(request, " ".join(["Your changes are saved.", *said]))
