"""A release as one member may have it: without sealed topics, and without others' runs."""

import copy
import hashlib
import json
from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl

from judging.models import Release
from judging.provenance import PROVISIONAL
from judging.releases import releases_of
from judging.rolling_up import ChunkFiles, chunk_files
from pooling.pooled import run_ids_by_pool
from pooling.runs import visible_runs
from projects.access import Member
from qrelsmith.formats.qrels import format_qrels

_COLUMNS = {
    "topic": pl.String,
    "doc": pl.String,
    "grade": pl.Int64,
    "basis": pl.String,
    "blind": pl.Boolean,
    "changed_text": pl.String,
}


class Part(NamedTuple):
    qrels: bytes
    provenance: bytes
    counts: dict[str, Any]
    chunk_level: ChunkFiles | None
    sealed_topics: int


def seen_by(member: Member, release: Release) -> Release:
    """The release itself, or a copy with the counts and checksum of its unsealed part.

    The whole's would tell how the sealed grades are distributed, and let a guess be checked.
    """
    if not member.sealed_topics:
        return release
    counts, sha256, sealed = _summary(release, release.provenance.name, member.sealed_topics)
    if not sealed:
        return release
    seen = copy.copy(release)
    seen.counts, seen.sha256 = {**release.counts, **counts}, sha256
    seen.sealed_topics = sealed
    return seen


def releases_seen_by(member: Member) -> list[Release]:
    return [seen_by(member, release) for release in releases_of(member.project)]


def unsealed_part(release: Release, sealed: frozenset[str]) -> Part:
    with release.provenance.open("rb") as stored:
        accounts = stored.read()
    lines = pl.Series(accounts.splitlines(keepends=True), dtype=pl.Binary)
    whole = pl.read_ndjson(accounts, schema=_COLUMNS).with_columns(line=lines)
    rows = whole.filter(~pl.col("topic").is_in(list(sealed)))
    grades, bases = Counter(rows["grade"].to_list()), Counter(rows["basis"].to_list())
    counts = {
        "lines": rows.height,
        "topics": rows["topic"].n_unique(),
        "grades": {str(grade): lines for grade, lines in sorted(grades.items())},
        "basis": dict(sorted(bases.items())),
        "open_by_lower_median": bases[PROVISIONAL],
        "not_blind": rows["blind"].eq(False).sum(),
    }
    for name, state in (("stale", "stale"), ("stale_kept", "kept")):
        if name in release.counts:
            counts[name] = rows["changed_text"].eq(state).sum()
    topics, chunk_level = set(whole["topic"].unique()), None
    if release.chunks:
        with release.chunks.open("rb") as stored:
            chunk_level = chunk_files(stored.read(), without=sealed)
        counts["chunks"] = chunk_level.counts
        # A topic whose documents are all unfinished has chunks, and no line.
        topics |= chunk_level.topics
    provenance = b"".join(rows["line"].to_list())
    return Part(format_qrels(rows), provenance, counts, chunk_level, len(topics & sealed))


def partial_manifest(member: Member, seen: Release, part: Part | None) -> bytes | None:
    """None if the member may have the stored manifest as it is."""
    if part is None and member.sees_all_runs and not member.sealed_topics:
        return None
    with seen.manifest.open("rb") as stored:
        manifest = json.load(stored.file)
    reasons = []
    if part is not None:
        reasons.append(seen.partial)
        manifest.update(
            note=seen.note,
            counts=seen.counts,
            sha256=seen.sha256,
            provenance_sha256=hashlib.sha256(part.provenance).hexdigest(),
        )
        if part.chunk_level:
            manifest.update(part.chunk_level.checksums())
        # It was fitted to the sealed votes too.
        manifest.get("consensus", {}).pop("fit", None)
        for base in manifest.get("extends", []):
            base["sha256"] = None
    exclusions = manifest.get("exclusions", [])
    if any(each["topic"] in member.sealed_topics for each in exclusions):
        reasons.append("Exclusions in sealed topics are left out, as a reason may tell a grade.")
        manifest["exclusions"] = [e for e in exclusions if e["topic"] not in member.sealed_topics]
    if not member.sees_all_runs and manifest.get("pools"):
        reasons.append("Teams do not see each other's runs, so pools list only yours.")
        in_sight = set(visible_runs(member).values_list("pk", flat=True))
        here = run_ids_by_pool(seen.project_id)
        for pool in manifest["pools"]:
            runs = zip(pool["runs"], here[pool["id"]], strict=True)
            pool["runs"] = [run for run, pk in runs if pk in in_sight]
            pool.pop("teams", None)
    if not reasons:
        return None
    text = json.dumps({"partial": reasons, **manifest}, indent=2, ensure_ascii=False)
    return f"{text}\n".encode()


@lru_cache(maxsize=256)
def _summary(
    release: Release, file: str, sealed: frozenset[str]
) -> tuple[dict[str, Any], str, int]:
    """A list of releases asks for each of them. `file` is unique, where a row's id may recur."""
    part = unsealed_part(release, sealed)
    return part.counts, hashlib.sha256(part.qrels).hexdigest(), part.sealed_topics
