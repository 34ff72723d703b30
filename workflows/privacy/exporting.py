"""All that the installation holds about a person."""

import json

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q
from django.http import HttpResponse
from django.utils import timezone

from judging import own_record
from judging.assessors import names_of
from judging.models import Assessor, State
from judging.quality import trials
from projects import audit
from projects.access import Member
from projects.database import snapshot
from projects.members import as_member
from projects.models import Project, User
from projects.web.downloads import text_download
from workflows.privacy import traces
from workflows.privacy.holdings import OF_AN_ACCOUNT, OF_AN_ASSESSOR
from workflows.privacy.withholding import Sections, keep_the_seal, show_to_another

_EXPORTED = "personal data exported"


def export_account(user: User, *, by: User) -> HttpResponse:
    with snapshot():
        names = traces.names_of_account(user)
        projects = list(traces.projects_of(user).filter(deleted=False))
        held = {each: _in_project(each, user, names) for each in projects}
        account = _account(user)
    for project, sections in held.items():
        reader = as_member(project, by)
        if by == user:
            keep_the_seal(reader, sections)
        else:
            show_to_another(reader, sections)
            audit.record_daily(project, by, _EXPORTED, username=user.username)
    return _download(user.username, {"account": account, "projects": list(held.values())})


def export_imported(by: Member, assessor: Assessor) -> HttpResponse:
    project = by.project
    with snapshot():
        sections = _heading(project) | {"judging": _as_assessor(assessor)}
    show_to_another(by, sections)
    audit.record_daily(project, by.user, _EXPORTED, assessor=names_of(project)[assessor.pk])
    return _download(assessor.key, {"name": assessor.name, "projects": [sections]})


def _download(stem: str, held: Sections) -> HttpResponse:
    whole = {"exported": timezone.now(), **held}
    text = json.dumps(whole, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    return text_download(f"{stem}-personal-data.json", f"{text}\n", "application/json")


def _account(user: User) -> Sections:
    attempts = traces.failed_sign_ins(traces.names_of_account(user))
    listed = (each for each in OF_AN_ACCOUNT if each.section and not each.project)
    return {
        "username": user.username,
        "mail_address": user.email,
        "administrator": user.is_superuser,
        "joined": user.date_joined,
        "last_sign_in": user.last_login,
        "invited_by": user.invited_by and user.invited_by.username,
        "sessions": [{"expires": each.expire_date} for each in traces.sessions_of(user)],
        "failed_sign_ins": list(attempts.values("ip_address", "user_agent", "attempt_time")),
        **{each.section: each.shown(each.rows_of(user)) for each in listed},
    }


def _heading(project: Project) -> Sections:
    return {"slug": project.slug, "name": project.name, "left_out": []}


def _in_project(project: Project, user: User, names: list[traces.Name]) -> Sections:
    sections = _heading(project)
    for each in OF_AN_ACCOUNT:
        if each.section and each.project:
            sections[each.section] = each.shown(
                each.rows_of(user).filter(**{each.project: project})
            )
    assessor = project.assessors.filter(user=user).first()
    sections["judging"] = assessor and _as_assessor(assessor)
    # No details, which are an owner's to read, and name other people.
    as_assessor = Q(*(Q(detail__assessor=n.text) & n.held() for n in names), _connector=Q.OR)
    events = project.audit_events.filter(Q(actor=user) | traces.about(names) | as_assessor)
    sections["audit_trail"] = [
        {"action": action, "by_them": actor == user.pk, "created": created}
        for action, actor, created in events.order_by("pk").values_list(
            "action", "actor", "created"
        )
    ]
    return sections


def _as_assessor(assessor: Assessor) -> Sections:
    theirs = assessor.assignments.exclude(state=State.BARRED)
    return {
        "key_in_releases": assessor.key,
        "set_aside": assessor.set_aside,
        "results": trials.record_of(assessor) if assessor.user_id else {},
        "highlight_terms": assessor.highlight_terms,
        "answers": own_record.answers_among(theirs, assessor.project),
        **{e.section: e.shown(e.rows_of(assessor)) for e in OF_AN_ASSESSOR if e.section},
    }
