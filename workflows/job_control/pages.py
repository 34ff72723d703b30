from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from projects.access import Member, Permission
from projects.errors import Refusal
from projects.models import Job, JobState
from projects.web.confirming import ask_first, is_confirmed
from projects.web.pages import address_of, go_to, page_of, posted, posted_id, project_page, show
from workflows.job_control import cancelling, retrying
from workflows.job_control.rights import has_a_say

_STALLED_AFTER = timedelta(seconds=20)


@project_page(get=Permission.SEE_COLLECTION, post=Permission.SEE_COLLECTION)
def job_list(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        try:
            return _act(request, member)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return go_to("jobs", member)
    state = request.GET.get("state", "")
    state = state if state in JobState.values else ""
    listed = member.visible_jobs().select_related("created_by").defer("arguments").order_by("-pk")
    page = page_of(request, listed.filter(state=state) if state else listed)
    rows = [(job, _offered(member, job)) for job in page]
    context = {"page": page, "jobs": page, "rows": rows, "state": state, "states": JobState.choices}
    return show(request, member, "workflows/jobs.html", is_stalled=_is_stalled(member), **context)


def _is_stalled(member: Member) -> bool:
    """Jobs wait in a lane in which nothing runs, for any project."""
    busy = Job.objects.filter(state=JobState.RUNNING).values("lane")
    waiting = member.project.jobs.filter(state=JobState.QUEUED).exclude(lane__in=busy)
    return waiting.filter(created__lt=timezone.now() - _STALLED_AFTER).exists()


def _offered(member: Member, job: Job) -> list[tuple[str, str]]:
    """Each button's action and label."""
    if job.cancelled or not has_a_say(member, job):
        return []
    cancel = ("cancel", "Cancel" if job.is_pending else "Discard")
    return [("retry", "Retry")] * job.retryable + [cancel] * (not cancelling.why_not(job))


def _act(request: HttpRequest, member: Member) -> HttpResponse:
    if not (posted(request, "retry") or posted(request, "cancel")):
        raise Refusal("Choose to retry or to cancel a job.")
    job = get_object_or_404(member.visible_jobs(), public_id=posted_id(request))
    if posted(request, "retry"):
        retrying.retry(member, job)
        messages.success(request, f"Queued again: {job.title}.")
    elif is_confirmed(request):
        cancelling.cancel(member, job)
        messages.success(request, f"Cancelled: {job.title}.")
    else:
        verb, what = ("Cancel", "the job") if job.is_pending else ("Discard", "the file")
        told, back = cancelling.consequences(member, job), address_of("jobs", member)
        question = f"{verb} “{job.title}”?"
        return ask_first(request, member, question, told, button=f"{verb} {what}", back=back)
    return go_to("jobs", member)
