"""The jobs that write a release's files and then publish it."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl
from django.core.files.base import ContentFile

from judging import fitting, releases
from judging.consensus import Rule
from judging.evidence import rule_of
from judging.models import Release
from judging.provenance import (
    PROVISIONAL,
    UPLOADED,
    Contents,
    changed_text_counts,
    settle_everything,
)
from judging.qrels_upload import read_uploaded
from judging.quality import policy as quality
from judging.rolling_up import chunk_files, chunk_lines
from pooling import submissions
from pooling.pools import pools_of
from projects import audit, splits, topic_mapping
from projects.corpora.attached import corpus_of
from projects.database import snapshot
from projects.display import display_of
from projects.drafts import Drafts, drafting
from projects.errors import Conflict
from projects.exclusions import excluded_in
from projects.job_execution import RunningJob
from projects.models import NamedTopics, Project
from projects.other_ids import note_on_other_ids, other_ids
from projects.rubrics import current_rubric
from projects.topics import manifest_entry as topic_entries
from projects.topics import topic_ids
from projects.versions import ignored_fields
from qrelsmith.formats.qrels import format_qrels
from qrelsmith.wording import count_of, some_of

MANIFEST_FORMAT = 1
PURPOSE = ("users", "task", "relevance")
POLICY = ("consensus", "disagreement_threshold", "on_tie", "min_agreement", "strict")


def freeze(job: RunningJob) -> None:
    contents = Contents()
    with snapshot():
        project = Project.objects.get(pk=job.project.pk)
        bases = releases.bases_of(project)
        for topic, doc, grade, name in releases.base_grades(bases).iter_rows():
            contents.add(topic, doc, grade, UPLOADED, release=name)
        rule = rule_of(project)
        settle_everything(project, rule, contents)
        circumstances = _circumstances(project, rule)
        excluded = excluded_in(project)
    job.report_progress(0.7)
    contents.leave_out(excluded.reason_for)
    unfinished = contents.unfinished if job.arguments.get("finished_topics") else set()
    if unfinished:
        contents.leave_out(lambda topic, _: topic in unfinished)
        if not contents.lines:
            raise Conflict("No topic is finished yet: each has an open item or dispute.")
    elif not job.arguments["provisional"]:
        releases.require_finished(contents.statuses)
    if contents.chunks and not contents.lines:
        raise Conflict("There is nothing to release yet: no document has a grade for every chunk.")
    if not contents.lines:
        raise Conflict("There is nothing to release yet: no item has a grade.")
    sources = {source for _, _, source in contents.labellers}
    sources.update(source for base in bases for source in base.sources)
    circumstances |= {
        "extends": [{"release": base.name, "sha256": base.sha256} for base in bases],
        "assessors": sorted({key for _, key, _ in contents.labellers}),
        "exclusions": excluded.manifest_entry(),
        "unfinished_topics": sorted(unfinished),
    }
    left_out = {
        "excluded_topics": len(excluded.topics),
        "excluded_documents": len(excluded.pairs),
        "unfinished_topics": len(unfinished),
    }
    with drafting() as drafts:
        _publish(job, _write(job, drafts, contents, sources, circumstances, left_out), notes=[])


def import_qrels(job: RunningJob) -> None:
    qrels = read_uploaded(job)
    contents = Contents()
    for topic, doc, grade in qrels.iter_rows():
        contents.add(topic, doc, grade, UPLOADED)
    with snapshot():
        topics_now = _topics_and_splits(Project.objects.get(pk=job.project.pk))
    circumstances = {"uploaded_file": job.upload.filename, **topics_now}
    circumstances |= topic_mapping.manifest_entry(job)
    with drafting() as drafts:
        release = _write(job, drafts, contents, {job.arguments["source"]}, circumstances, {})
        _publish_uploaded(job, release, sorted(qrels["topic"].unique()))


def _publish_uploaded(job: RunningJob, release: Release, topics: list[str]) -> None:
    release.upload = job.upload
    why_not = releases.why_not_a_base(release, current_rubric(job.project).rubric.scale)
    release.is_base = not why_not
    note = (
        f"{why_not} Runs are scored against them, but later releases do not extend them."
        if why_not
        else "Later releases extend these qrels, and pools leave their pairs alone unless asked."
    )
    known = {*topic_ids(job.project), *other_ids(job.project)}
    notes = [note, *filter(None, [note_on_other_ids(job.project, topics)])]
    if known and (strangers := [topic for topic in topics if topic not in known]):
        notes.append(
            f"The project lacks {count_of(len(strangers), 'topic')} of these qrels "
            f"({some_of(strangers)}). They count in every mean all the same."
        )
    _publish(job, release, notes=notes, topics=topics)


def _circumstances(project: Project, rule: Rule) -> dict[str, Any]:
    rubric, display = current_rubric(project).rubric, display_of(project)
    corpus = corpus_of(project)
    versions = rubric.versions.order_by("number").values("number", "levels")
    return {
        "purpose": {name: getattr(project, name) for name in PURPOSE},
        "policy": {name: getattr(project, name) for name in POLICY},
        "display": {"markup": display.markup, "extra_fields": display.extra_fields},
        "documents": {"corpus": corpus and corpus.name, "ignored_fields": ignored_fields(project)},
        "queue_seed": project.seed,
        "rubric": {
            "scale": rubric.scale,
            "versions": list(versions),
            # It explains rubric version 0 in the provenance.
            "mapping_from_earlier_scale": rubric.mapping and {str(a): b for a, b in rubric.mapping},
        },
        "consensus": fitting.manifest_entry(project, rule.weights),
        "quality": quality.manifest_entry(project),
        "submissions": submissions.manifest_entry(project),
        "pools": [
            {"id": str(pool.number), "state": pool.state, **pool.choice, "runs": pool.runs}
            for pool in pools_of(project)
        ],
        **_topics_and_splits(project),
    }


def _topics_and_splits(project: Project) -> dict[str, Any]:
    return {"splits": splits.state_of(project), "topics": topic_entries(project)}


def _write(
    job: RunningJob,
    drafts: Drafts,
    contents: Contents,
    sources: set[str],
    circumstances: dict[str, Any],
    left_out: dict[str, int],
) -> Release:
    """Store the files, and return the row that would publish them."""
    pairs = sorted(contents.lines)
    lines = [contents.lines[pair] for pair in pairs]
    rows = [(*pair, line.grade) for pair, line in zip(pairs, lines, strict=True)]
    qrels = format_qrels(pl.DataFrame(rows, schema=["topic", "doc", "grade"], orient="row"))
    provenance = "".join(f"{line.account}\n" for line in lines).encode()
    bases = Counter(line.basis for line in lines)
    release = Release(
        project=job.project,
        name=job.arguments["name"],
        provisional=job.arguments["provisional"],
        sources=sorted(sources),
        sha256=hashlib.sha256(qrels).hexdigest(),
        created=contents.as_of,
        counts={
            "lines": len(lines),
            "topics": len({topic for topic, _ in pairs}),
            "grades": {str(g): n for g, n in sorted(Counter(x.grade for x in lines).items())},
            "basis": dict(sorted(bases.items())),
            "open_by_lower_median": bases[PROVISIONAL],
            "unjudged_left_out": len(contents.unjudged - contents.lines.keys()),
            "not_blind": sum(not line.blind for line in lines),
            **changed_text_counts(line.changed_text for line in lines),
            **left_out,
        },
    )
    chunk_level = _write_chunks(drafts, release, contents) if contents.chunks else {}
    manifest = {
        "format": MANIFEST_FORMAT,
        "project": job.project.slug,
        "name": release.name,
        "created": release.created.isoformat(),
        "provisional": release.provisional,
        "note": release.note,
        "sources": release.sources,
        "sha256": release.sha256,
        "provenance_sha256": hashlib.sha256(provenance).hexdigest(),
        **chunk_level,
        "counts": release.counts,
        **circumstances,
    }
    text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
    drafts.save(release.qrels, "qrels.txt", ContentFile(qrels))
    drafts.save(release.provenance, "provenance.jsonl", ContentFile(provenance))
    drafts.save(release.manifest, "manifest.json", ContentFile(text.encode()))
    return release


def _write_chunks(drafts: Drafts, release: Release, contents: Contents) -> dict[str, Any]:
    """Store the chunk-level files, and return what the manifest says of them."""
    files = chunk_files(chunk_lines(contents.chunks[pair] for pair in sorted(contents.chunks)))
    release.counts["chunks"] = files.counts
    drafts.save(release.chunk_qrels, "chunk-qrels.txt", ContentFile(files.qrels))
    drafts.save(release.chunks, "chunks.jsonl", ContentFile(files.chunks))
    return {
        **files.checksums(),
        "roll_up": sorted({each.rule for each in contents.chunks.values()}),
    }


def _publish(
    job: RunningJob, release: Release, *, notes: list[str], topics: Sequence[str] = ()
) -> None:
    counts = release.counts
    with job.finishing() as result:
        releases.require_free_name(job.project, release.name)
        release.save()
        if release.upload is not None:
            NamedTopics.objects.create(upload=release.upload, keys=topics, graded=True)
        audit.record(job.project, job.user, "release made", name=release.name)
        result.update(
            release=release.name,
            sha256=release.sha256,
            lines=counts["lines"],
            notes=[*filter(None, [release.note]), *notes],
            summary=f"Released {release.name}: {count_of(counts['lines'], 'grade')} for "
            f"{count_of(counts['topics'], 'topic')}.",
        )
