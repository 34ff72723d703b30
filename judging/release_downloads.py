"""A release's files, as pages and API hand them over."""

import shutil
import tempfile
import zipfile
from typing import IO, Any

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.base import ContentFile
from django.http import FileResponse, Http404

from judging.models import Release
from judging.partial_releases import partial_manifest, seen_by, unsealed_part
from judging.release_wordings import qrels_for_wordings
from projects import audit
from projects.access import Member

CONTENT_TYPES = {
    "qrels": "text/plain; charset=utf-8",
    "manifest": "application/json",
    "provenance": "application/jsonl",
    "chunk-qrels": "text/plain; charset=utf-8",
    "chunks": "application/jsonl",
    "wording-qrels": "text/plain; charset=utf-8",
    "bundle": "application/zip",
}
PARTIAL_HEADER = "Qrelsmith-Partial"
_FILENAMES = {
    "qrels": "qrels.txt",
    "manifest": "manifest.json",
    "provenance": "provenance.jsonl",
    "chunk-qrels": "chunk-qrels.txt",
    "chunks": "chunks.jsonl",
}


def download(member: Member, release: Release, part: str) -> FileResponse:
    response = _response(member, release, part)
    note_taken(member, release, part)
    return response


def note_taken(member: Member, release: Release, part: str) -> None:
    audit.record_daily(member.project, member.user, audit.TAKEN, release=release.name, part=part)


def _response(member: Member, release: Release, part: str) -> FileResponse:
    seen = seen_by(member, release)
    if not seen.counts["lines"] and seen.sealed_topics:
        raise PermissionDenied("All topics of this release are sealed, until an owner opens them.")
    if part == "wording-qrels":
        return _wording_qrels(member, seen)
    stored = {
        name: file for name in _FILENAMES if (file := getattr(release, name.replace("-", "_")))
    }
    if part not in (*stored, "bundle"):
        raise Http404("This release has no chunks.")
    wanted = list(stored) if part == "bundle" else [part]
    cut = _cut_files(member, seen, wanted)
    files = {name: cut.get(name, stored[name]) for name in wanted}
    return FileResponse(
        _archive(release, files) if part == "bundle" else files[part].open("rb"),
        as_attachment=True,
        filename=filename_of(seen, part, is_cut=bool(cut)),
        content_type=CONTENT_TYPES[part],
        headers={PARTIAL_HEADER: "true"} if cut else {},
    )


def filename_of(seen: Release, part: str, *, is_cut: bool = False) -> str:
    mark = "dev-only" if seen.sealed_topics else "partial" if is_cut else ""
    stem = "-".join(filter(None, [seen.project.slug, seen.name, mark]))
    return f"{stem}.zip" if part == "bundle" else f"{stem}-{_FILENAMES.get(part, part + '.txt')}"


def _wording_qrels(member: Member, seen: Release) -> FileResponse:
    """Made from the stored files each time, and so no part of the bundle."""
    return FileResponse(
        ContentFile(qrels_for_wordings(member, seen)),
        as_attachment=True,
        filename=filename_of(seen, "wording-qrels"),
        content_type=CONTENT_TYPES["wording-qrels"],
        headers={PARTIAL_HEADER: "true"} if seen.sealed_topics else {},
    )


def _cut_files(member: Member, seen: Release, wanted: list[str]) -> "dict[str, File[Any]]":
    """Those of the wanted files that the member may not have whole."""
    part = unsealed_part(seen, member.sealed_topics) if seen.sealed_topics else None
    cut = {"qrels": part.qrels, "provenance": part.provenance} if part else {}
    if part and part.chunk_level:
        cut |= {"chunk-qrels": part.chunk_level.qrels, "chunks": part.chunk_level.chunks}
    if "manifest" in wanted and (manifest := partial_manifest(member, seen, part)):
        cut["manifest"] = manifest
    return {name: ContentFile(cut[name]) for name in wanted if name in cut}


def _archive(release: Release, files: "dict[str, File[Any]]") -> IO[bytes]:
    archive = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(archive, "w") as bundle:
        for name, file in files.items():
            # Dated like the release, so that the same name gives the same bytes.
            entry = zipfile.ZipInfo(_FILENAMES[name], release.created.timetuple()[:6])
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, file.size
            entry.external_attr = 0o644 << 16
            with file.open("rb"), bundle.open(entry, "w") as target:
                shutil.copyfileobj(file, target)
    archive.seek(0)
    return archive
