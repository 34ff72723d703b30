"""The one page on which any question about a file is answered."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from projects.access import Member, Permission
from projects.errors import Refusal
from projects.models import Job
from projects.models.jobs import ANSWERED_IN
from projects.rubrics import current_rubric
from projects.web.pages import address_of, is_inside, posted, project_page, show
from workflows.uploading import answering
from workflows.uploading.forms import QuestionForm


@project_page(get=Permission.SEE_COLLECTION, post=Permission.SEE_COLLECTION)
def question_page(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    job = get_object_or_404(member.visible_jobs(), public_id=id)
    back = request.GET.get("next", "")
    back = back if is_inside(back) else address_of("jobs", member)
    try:
        question = answering.question_of(member, job)
    except Refusal as refusal:
        if job.is_answered:  # As by the first half of a double click.
            return HttpResponseRedirect(back.replace(str(id), (job.result or {})[ANSWERED_IN]))
        messages.error(request, str(refusal))
        return HttpResponseRedirect(back)
    said = job.arguments.get("hints", {})
    form = QuestionForm(question, said, request.POST if request.method == "POST" else None)
    others, refused = answering.asking_the_same(member, job), ""
    try:
        if posted(request, "start-over"):
            return _back_to(back, {job: answering.start_over(member, job)})
        if request.method == "POST":
            ticked = request.POST.get("others", "").split()
            jobs = [job, *(each for each in others if str(each.pk) in ticked)]
            return _back_to(back, answering.answer_all(member, jobs, form.hints()))
    except Refusal as refusal:
        refused = str(refusal)
    return show(
        request,
        member,
        "workflows/uploading/question.html",
        job=job,
        question=question,
        form=form,
        refused=refused,
        others=others,
        said=[name.replace("_", " ") for name in said],
        levels=current_rubric(member.project).levels,
        back=back,
    )


def _back_to(address: str, successors: dict[Job, Job]) -> HttpResponse:
    """A page that follows a job by its address goes on with the one that took its place."""
    for job, successor in successors.items():
        address = address.replace(str(job.public_id), str(successor.public_id))
    return HttpResponseRedirect(address)
