"""All that the installation holds about a person, without what its reader must not see."""

import json
from collections import defaultdict
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q
from django.http import HttpResponse
from django.utils import timezone

from judging import own_record
from judging.assessors import names_of
from judging.models import Assessor, State
from judging.quality import trials
from projects import audit
from projects.access import JUDGING_ROLES, Member, Permission
from projects.database import snapshot
from projects.members import as_member
from projects.models import Project, User
from projects.web.downloads import text_download
from workflows.finding.cover import Cover
from workflows.privacy import traces
from workflows.privacy.holdings import OF_AN_ACCOUNT, OF_AN_ASSESSOR

Sections = dict[str, Any]
_EXPORTED = "personal data exported"
_SEALED = "Rows of topics that are sealed to whoever made this export may be left out."
_BLIND = (
    "Whoever made this export judges in this project, so answers that they must not see are left "
    "out. Someone who does not judge in it can export them."
)


def export_account(user: User, *, by: User) -> HttpResponse:
    with snapshot():
        names = traces.names_of_account(user)
        projects = list(traces.projects_of(user).filter(deleted=False))
        held = {each: _in_project(each, user, names) for each in projects}
        account = _account(user)
    for project, sections in held.items():
        reader = as_member(project, by)
        if by == user:
            _keep_the_seal(reader, sections)
        else:
            _show_to_another(reader, sections)
            audit.record_daily(project, by, _EXPORTED, username=user.username)
    return _download(user.username, {"account": account, "projects": list(held.values())})


def export_imported(by: Member, assessor: Assessor) -> HttpResponse:
    project = by.project
    with snapshot():
        sections = _heading(project) | {"judging": _as_assessor(assessor)}
    _show_to_another(by, sections)
    audit.record_daily(project, by.user, _EXPORTED, assessor=names_of(project)[assessor.pk])
    return _download(assessor.key, {"name": assessor.name, "projects": [sections]})


def _download(stem: str, held: Sections) -> HttpResponse:
    whole = {"exported": timezone.now(), **held}
    text = json.dumps(whole, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    return text_download(f"{stem}-personal-data.json", f"{text}\n", "application/json")


def _account(user: User) -> Sections:
    listed = (each for each in OF_AN_ACCOUNT if each.section and not each.project)
    return {
        "username": user.username,
        "administrator": user.is_superuser,
        "joined": user.date_joined,
        "last_sign_in": user.last_login,
        "invited_by": user.invited_by and user.invited_by.username,
        "sessions": [{"expires": each.expire_date} for each in traces.sessions_of(user)],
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


def _keep_the_seal(reader: Member, sections: Sections) -> None:
    """One's own answers are sealed only to a researcher, as on the desk."""
    if reader.sealed_topics:
        sections["left_out"].append(_SEALED)
        _drop_topics(sections, reader.sealed_topics)
        if reader.judges_only_dev and sections["judging"]:
            _drop_topics(sections["judging"], reader.sealed_topics)


def _show_to_another(reader: Member, sections: Sections) -> None:
    parts = list(filter(None, [sections, sections["judging"]]))
    if reader.sealed_topics:
        sections["left_out"].append(_SEALED)
        for part in parts:
            _drop_topics(part, reader.sealed_topics)
    cover, topics = Cover(reader), dict(reader.project.topics.values_list("key", "pk"))
    is_blind = bool(reader.roles & JUDGING_ROLES) and not reader.can(Permission.OVERSEE)
    covered: set[tuple[str, str]] = set()
    if cover.applies and not is_blind:
        covered = set(
            reader.project.items.filter(cover.at_stake()).values_list("topic__key", "doc")
        )
    shown, dropped = defaultdict(set), 0
    for part in parts:
        for rows in _tables(part):
            pairs = [(row["topic"], row["doc"]) for row in rows if "doc" in row]
            if pairs:
                kept = zip(rows, pairs, strict=True)
                rows[:] = [row for row, pair in kept if not (is_blind or pair in covered)]
                dropped += len(pairs) - len(rows)
                for row in rows:
                    shown[row["topic"]].add(row["doc"])
    if is_blind or dropped:
        sections["left_out"].append(_BLIND)
    for topic in shown.keys() & topics.keys():
        cover.note_shown(topics[topic], shown[topic])


def _drop_topics(part: Sections, sealed: frozenset[str]) -> None:
    for rows in _tables(part):
        rows[:] = [row for row in rows if row.get("topic") not in sealed]


def _tables(part: Sections) -> list[list[dict[str, Any]]]:
    return [rows for name, rows in part.items() if isinstance(rows, list) and name != "left_out"]
