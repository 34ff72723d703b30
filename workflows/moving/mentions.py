"""Ids of rows that are held where the database does not know of them: in JSON, or as numbers.

A test fails when a model has a JSON field of which nobody has said whether it belongs here.
"""

from collections.abc import Callable
from typing import Any

from evaluation.models import Verdict
from judging.corrections.reopening import REOPEN_TOPIC
from judging.corrections.taking_back import TAKE_BACK
from judging.models import Assessor, Assignment, Ruling
from judging.models.agreement import Part, PatternCount, TalliedVotes, VoterCount
from judging.models.corrections import Correction
from judging.models.disputes import StoredFit
from judging.models.quality import KnownAnswer, Standing
from judging.quality.aside import RESTORE, SET_ASIDE
from judging.quality.sources import UPLOAD
from judging.stale import DECIDE
from pooling.models import Item, Pool, Run
from pooling.models.submissions import Receipt
from pooling.runs import IMPORT_RUN
from projects import examples, footprints
from projects.models import AuditEvent, Exemplar, Job, Rubric, RubricVersion, Topic, Upload
from projects.models.collection import Wording
from projects.models.imports import Footprint
from projects.wording_import import IMPORT_WORDINGS
from workflows.moving.ids import RowIds
from workflows.moving.tables import Table
from workflows.scale_change import CHANGE_SCALE
from workflows.undoing.documents import DISCARD_TEXTS

Row = dict[str, Any]
Rewrite = Callable[[Any, RowIds, Row], Any]
"""It is given a value that is not null, and the row, whose links are new already."""

_WRITTEN_OVER: dict[str, Table] = {IMPORT_WORDINGS.name: Wording, UPLOAD.name: KnownAnswer}


def _one(model: Table) -> Rewrite:
    return lambda old, ids, _: ids.mentioned(model, old)


def _each(rewrite: Rewrite) -> Rewrite:
    return lambda values, ids, row: [rewrite(each, ids, row) for each in values]


def _under(key: str, rewrite: Rewrite) -> Rewrite:
    return lambda held, ids, row: held | {key: rewrite(held[key], ids, row)}


def _grades_by(model: Table) -> Rewrite:
    return lambda pairs, ids, _: [[ids.mentioned(model, old), grade] for old, grade in pairs]


def _signed_upload(old: int, ids: RowIds, _: Row) -> int:
    return ids.mentioned(Upload, old) if old > 0 else -ids.mentioned(Upload, -old)


def _arguments(arguments: Row, ids: RowIds, job: Row) -> Row:
    rewrites = IN_ARGUMENTS.get(job["kind"], {})
    held = rewrites.keys() & arguments.keys()
    return arguments | {key: rewrites[key](arguments[key], ids, job) for key in held}


def _steps(steps: Row, ids: RowIds, footprint: Row) -> Row:
    model = _WRITTEN_OVER.get(Job.objects.get(pk=footprint["job_id"]).kind, Topic)
    return {
        key if key == footprints.PROJECT else str(ids.mentioned(model, int(key))): each
        for key, each in steps.items()
    }


def _example(example: Row, ids: RowIds, _: Row) -> Row:
    if "origin" not in example:
        return example
    exemplar, *part = map(int, example["origin"].rsplit("-", 3))
    return example | {"origin": examples.origin_of(ids.mentioned(Exemplar, exemplar), *part)}


def _part(key: int, ids: RowIds, count: Row) -> int:
    return ids.mentioned(Topic, key) if count["part"] == Part.TOPIC else key


IN_ARGUMENTS: dict[str, dict[str, Rewrite]] = {
    IMPORT_RUN.name: {"receipt": _one(Receipt)},
    SET_ASIDE.name: {"assessor": _one(Assessor)},
    RESTORE.name: {"assessor": _one(Assessor)},
    REOPEN_TOPIC.name: {"topic": _one(Topic), "correction": _one(Correction)},
    TAKE_BACK.name: {"correction": _one(Correction)},
    CHANGE_SCALE.name: {"old": _one(Rubric)},
    DISCARD_TEXTS.name: {"upload": _one(Upload)},
    DECIDE.name: {"changes": _each(_signed_upload)},
}

ROW_IDS: dict[Table, dict[str, Rewrite]] = {
    Job: {"arguments": _arguments},
    Footprint: {"values": _steps, "builds_on": _each(_one(Upload))},
    RubricVersion: {"levels": _each(_under("examples", _each(_example)))},
    Pool: {"runs": _each(_under("id", _one(Run)))},
    Assignment: {"votes_seen": _grades_by(Assessor)},
    Ruling: {"votes": _grades_by(Assessor)},
    TalliedVotes: {"votes": _grades_by(Assessor), "topic_id": _one(Topic)},
    PatternCount: {"key": _part},
    VoterCount: {"topic_id": _one(Topic)},
    StoredFit: {"weights": _under("assessors", _each(_one(Assessor)))},
    Standing: {"qualifying_round": _grades_by(KnownAnswer), "places": _each(_each(_one(Item)))},
    Verdict: {"run_ids": _each(_one(Run))},
}

PUBLIC_IDS: dict[Table, tuple[str, ...]] = {
    Job: ("arguments", "result"),
    AuditEvent: ("detail",),
    Pool: ("choice",),
}
"""JSON in which the public id of a row may stand anywhere."""
