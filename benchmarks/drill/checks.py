"""What must hold afterwards, read from the tables and files with none of qrelsmith's own code.

Each check yields its faults.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import pvariance
from typing import Any
from uuid import UUID

import polars as pl

from benchmarks.drill.assessors import Answer
from benchmarks.drill.orders import Order

Rows = Callable[[str], list[tuple[Any, ...]]]

_RELEASE_FILES = ("qrels", "provenance", "manifest", "chunk_qrels", "chunks")
_OF_UPLOAD = "JOIN projects_upload u ON u.id = upload_id WHERE u.filename = '{name}'"
_VISIBLE = {
    "topics": "SELECT count(*) FROM projects_topic",
    "documents": f"SELECT count(*) FROM projects_unit {_OF_UPLOAD} AND u.published",
    "labels": f"SELECT count(*) FROM judging_judgment {_OF_UPLOAD}",
    "runs": f"SELECT coalesce(sum(results), 0) FROM pooling_run {_OF_UPLOAD}",
    "pools": "SELECT count(*) FROM pooling_poolitem JOIN pooling_pool p ON p.id = pool_id "
    "JOIN pooling_item i ON i.id = item_id WHERE p.state = 'open' AND i.doc LIKE '{name}-%'",
    "releases": "SELECT count(*) FROM judging_release WHERE name = '{name}'",
}


def judgments(rows: Rows, acknowledged: Sequence[Answer]) -> Iterator[str]:
    """`acknowledged` is in each assessor's own order, and holds all that they sent."""
    stored = rows(
        "SELECT a.public_id, j.submission_key, j.grade, a.grade FROM judging_judgment j "
        "JOIN judging_assignment a ON a.id = assignment_id WHERE upload_id IS NULL ORDER BY j.id"
    )
    found = [Answer(str(UUID(str(public_id))), key, grade) for public_id, key, grade, _ in stored]
    counts, sent = Counter(found), set(acknowledged)
    for answer in {*counts, *sent}:
        if counts[answer] != (answer in sent):
            how = "acknowledged" if answer in sent else "never acknowledged"
            yield f"{answer} was {how}, and is stored {counts[answer]} times"
    standing = {each.assignment: (each, row[3]) for each, row in zip(found, stored, strict=True)}
    for assignment, last in {each.assignment: each for each in acknowledged}.items():
        if standing.get(assignment) != (last, last.grade):
            yield f"{last} was acknowledged last, and does not stand"


def overlap(rows: Rows) -> Iterator[str]:
    taken = Counter(rows("SELECT item_id, state FROM judging_assignment WHERE purpose = 'work'"))
    for item, target, *counters in rows(
        "SELECT id, asked + extra, votes, leases FROM pooling_item"
    ):
        counted = [taken[item, "judged"], taken[item, "leased"]]
        # No lease runs out during a drill, so nobody has a reason to be surplus.
        if (assessors := sum(counted) + taken[item, "surplus"]) > target:
            yield f"Item {item} has {assessors} assessors and a target of {target}"
        if counters != counted:
            yield f"Item {item} counts {counters} votes and leases, and has {counted}"


def jobs(rows: Rows) -> Iterator[str]:
    for job, kind, state, error in rows("SELECT id, kind, state, error FROM projects_job"):
        if state != "done" and not (state == "failed" and error):
            yield f"Job {job} ({kind}) is {state}, with no reason"
    for receipt, state in rows(
        "SELECT r.id, j.state FROM pooling_receipt r LEFT JOIN projects_job j ON j.id = job_id "
        "WHERE r.state = 'pending'"
    ):
        if state != "failed":
            yield f"Receipt {receipt} is still being checked"


def consensus(rows: Rows) -> Iterator[str]:
    """The default rule on the scale 0 to 3, with no rulings."""
    votes = defaultdict(list)
    for item, grade in rows("SELECT item_id, grade FROM judging_assignment WHERE state = 'judged'"):
        votes[item].append(grade)
    routed = {item for (item,) in rows("SELECT item_id FROM judging_dispute")}
    for item, asked, status, changed in rows("SELECT id, asked, status, changed FROM pooling_item"):
        grades, expected = votes[item], "open"
        if len(grades) >= asked:
            has_majority = 2 * max(Counter(grades).values()) > len(grades)
            agreed = has_majority and pvariance(grades) / 1.5**2 <= 0.2
            expected = "settled" if agreed else "disputed"
        if changed or status != expected:
            yield f"Item {item} with the votes {grades} is {status}{', and waits' * bool(changed)}"
        elif status == "disputed" and item not in routed:
            yield f"Item {item} is disputed, and no adjudicator can get it"


def all_or_nothing(rows: Rows, order: Order, *, done: bool) -> Iterator[str]:
    [(visible,)] = rows(_VISIBLE[order.kind].format(name=order.name))
    whole = order.size or 1
    if visible != whole and (done or visible):
        yield f"Of the {order.kind} {order.name}, {visible} are there in place of {whole}"


def nothing_staged(rows: Rows) -> Iterator[str]:
    for (name,) in rows(
        "SELECT DISTINCT filename FROM projects_unit "
        "JOIN projects_upload u ON u.id = upload_id WHERE NOT u.published"
    ):
        yield f"Documents of {name} are still staged"
    for (number,) in rows("SELECT number FROM pooling_pool WHERE state = 'building'"):
        yield f"Pool {number} is half built"


def files_named(rows: Rows) -> set[str]:
    queries = ["SELECT file FROM projects_upload", "SELECT ranked FROM pooling_run"]
    queries.append(f"SELECT {', '.join(_RELEASE_FILES)} FROM judging_release")
    return {name for query in queries for row in rows(query) for name in row if name}


def files_in(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def files(rows: Rows, folder: Path, orders: Sequence[Order]) -> Iterator[str]:
    named, present = files_named(rows), files_in(folder)
    yield from (f"No row names the file {name}" for name in present - named)
    if missing := named - present:
        yield from (f"The file {name} is missing" for name in missing)
        return
    sent = {(order.name, order.content) for order in orders}
    for name, file in rows("SELECT filename, file FROM projects_upload"):
        if (name, (folder / file).read_bytes()) not in sent:
            yield f"The upload {name} is not the file that was sent"
    for name, file, results in rows("SELECT name, ranked, results FROM pooling_run"):
        if _rows_of_parquet(folder / file) != results:
            yield f"The run {name} does not have its {results} results"
    for name, sha256, *parts in rows(
        "SELECT name, sha256, qrels, provenance, manifest FROM judging_release"
    ):
        if not _is_whole_release(sha256, *((folder / part).read_bytes() for part in parts)):
            yield f"The files of the release {name} do not match its checksums"


def _rows_of_parquet(path: Path) -> int | None:
    try:
        return pl.read_parquet(path).height
    except pl.exceptions.PolarsError:
        return None


def _is_whole_release(sha256: str, qrels: bytes, provenance: bytes, manifest: bytes) -> bool:
    try:
        said = json.loads(manifest)
    except ValueError:
        return False
    return (
        hashlib.sha256(qrels).hexdigest() == sha256 == said["sha256"]
        and hashlib.sha256(provenance).hexdigest() == said["provenance_sha256"]
        and qrels.count(b"\n") == provenance.count(b"\n") == said["counts"]["lines"]
    )
