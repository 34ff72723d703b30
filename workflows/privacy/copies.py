"""Replacing a person's name wherever it was copied.

A name can be an everyday word, or a topic's id. So it is replaced only in the places, and the
spellings, in which the product writes a name.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import Model, Q

from evaluation.models import Verdict
from judging.labels import IMPORT_LABELS
from judging.models import Assessor
from judging.models.assistant import Labelling
from judging.quality.aside import RESTORE, SET_ASIDE
from pooling.models import Pool, Run
from pooling.models.submissions import Receipt
from projects import audit
from projects.models import AccessLink, Job, Project
from qrelsmith.errors import quoted
from workflows.privacy.traces import Name

Edit = Callable[[str], str]
# The path to the project, the field that dates a row, and those that may hold such a name.
_QUOTING_RUNS_AND_FILES: dict[type[Model], tuple[str, str, tuple[str, ...]]] = {
    Run: ("project", "created", ("name", "file_findings", "coverage_findings")),
    Receipt: ("project", "received", ("filename", "run_name", "refusal", "checks")),
    Pool: ("project", "created", ("choice", "runs")),
    Labelling: ("labeller__project", "created", ("choice",)),
    Verdict: ("decision__project", "created", ("baseline", "candidate", "account")),
    Job: ("project", "created", ("title", "arguments", "result", "error")),
}


def replace_account(project: Project, names: list[Name], alias: str) -> None:
    own = {name.text for name in names}
    for event in project.audit_events.filter(action="account renamed"):
        if own.issuperset(event.detail.values()):
            event.detail = dict.fromkeys(event.detail, alias)
            event.save(update_fields=["detail"])
    for name in names:
        _in_written_text(project, name, alias)
        _in_typed_text(project, name, alias)


def call_otherwise(project: Project, name: Name, new: str) -> None:
    """Wherever the product wrote an account's name. What people typed stays."""
    _set_detail(project.audit_events.filter(action="account renamed"), "earlier", name.text, new)
    _in_written_text(project, name, new)


def replace_imported(assessor: Assessor, names: list[str], alias: str) -> None:
    project, events = assessor.project, assessor.project.audit_events.all()
    accounts = set(project.assessors.values_list("user__username", flat=True))
    for name in names:
        for key in ("earlier", "name"):
            _set_detail(events.filter(action="assessor renamed"), key, name, alias)
        # Beside an account of the same name, they are shown with this mark.
        _set_detail(events, "assessor", f"{name} (imported)", alias)
        if name not in accounts:
            _set_detail(events, "assessor", name, alias)
        refusals = project.jobs.filter(kind=IMPORT_LABELS.name)
        _rewrite(refusals, ("error",), _replacing(quoted(name), quoted(alias)))
        _in_typed_text(project, Name(name), alias)


def replace_in_own_jobs(assessor: Assessor, alias: str) -> None:
    """Those that set the person's work aside, or restored it."""
    for kind in (SET_ASIDE, RESTORE):
        theirs = assessor.project.jobs.filter(kind=kind.name, arguments__assessor=assessor.pk)
        theirs.update(title=f"{kind.title}: {alias}")
        _rewrite(theirs, ("result",), lambda text: re.sub(r"(?s) by .*\.$", f" by {alias}.", text))


def _in_written_text(project: Project, name: Name, new: str) -> None:
    events = project.audit_events.filter(name.held())
    for key in (*audit.ACCOUNT_KEYS, "assessor"):
        _set_detail(events, key, name.text, new)
    # Where teams are private, the runs of someone with no team carry their name.
    _everywhere(project, name, _replacing(f"@{name.text}: ", f"@{new}: "))


def _everywhere(project: Project, name: Name, edit: Edit) -> None:
    for model, (path, dated, fields) in _QUOTING_RUNS_AND_FILES.items():
        _rewrite(model._base_manager.filter(name.held(dated), **{path: project}), fields, edit)


def _in_typed_text(project: Project, name: Name, alias: str) -> None:
    """Notes on invitations, and the names of channels and files, with whatever quotes those."""
    word = _word(name.text, re.IGNORECASE)
    events = project.audit_events.filter(name.held())
    for key, typed in [("note", events), ("name", events.filter(action__startswith="channel "))]:
        for event in typed.filter(detail__has_key=key):
            if word.search(event.detail[key]):
                _set_detail(events.filter(pk=event.pk), key, event.detail[key], alias)
    if name.until is None:
        invitations = AccessLink.objects.filter(project=project)
        _rewrite(invitations, ("note",), lambda note: alias if word.search(note) else note)
    for filename in filter(word.search, _filenames(project, name) - _others_runs(project, alias)):
        _rename_file(project, name, filename, word.sub(alias, filename))


def _rename_file(project: Project, name: Name, old: str, new: str) -> None:
    _set_detail(project.audit_events.filter(name.held()), "file", old, new)
    project.uploads.filter(name.held(), filename=old).update(filename=new[-255:])
    edit = _as_word(old, new)
    if "." in old:
        _everywhere(project, name, edit)
        _rewrite(Project.objects.filter(pk=project.pk), ("split_origin", "folds_origin"), edit)
    else:
        # With no ending, it could be any word of any text.
        project.receipts.filter(filename=old).update(filename=new[-255:])
        _rewrite(project.jobs.filter(title__endswith=f": {old}"), ("title", "error"), edit)


def _as_word(old: str, new: str) -> Edit:
    return partial(_word(old).sub, lambda _: new)


def _word(text: str, flags: int = 0) -> re.Pattern[str]:
    """An underscore ends a word, as it does in the name of a file."""
    return re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", flags)


def _filenames(project: Project, name: Name) -> set[str]:
    """A refused file has no upload left, and is known from its job's title."""
    uploads = project.uploads.filter(name.held()).values_list("filename", flat=True)
    refused = project.jobs.filter(name.held(), ~Q(error=""), upload=None)
    titles = refused.values_list("title", flat=True)
    return {*uploads, *(title.partition(": ")[2] for title in titles)}


def _others_runs(project: Project, alias: str) -> set[str]:
    """The files of other people's receipts, which must go on matching what they sent."""
    receipts = project.receipts.exclude(submitted_by__username=alias)
    return set(receipts.values_list("filename", flat=True))


def _set_detail(events: Any, key: str, old: str, new: str) -> None:
    for event in events.filter(detail__has_key=key):
        if event.detail[key] == old:
            event.detail[key] = new
            event.save(update_fields=["detail"])


def _replacing(old: str, new: str) -> Edit:
    return lambda text: text.replace(old, new)


def _rewrite(rows: Any, fields: tuple[str, ...], edit: Edit) -> None:
    limits = [rows.model._meta.get_field(name).max_length for name in fields]
    changed = []
    for pk, *values in rows.values_list("pk", *fields).iterator():
        if (edited := _edited(values, edit)) != values:
            changed.append((pk, edited))
    for pk, edited in changed:
        fitted = (v[:most] if most else v for v, most in zip(edited, limits, strict=True))
        rows.model._base_manager.filter(pk=pk).update(**dict(zip(fields, fitted, strict=True)))


def _edited(value: Any, edit: Edit) -> Any:
    if isinstance(value, dict):
        return {edit(key): _edited(inner, edit) for key, inner in value.items()}
    if isinstance(value, list):
        return [_edited(inner, edit) for inner in value]
    return edit(value) if isinstance(value, str) else value
