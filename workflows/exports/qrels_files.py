"""A release's qrels in each format that is offered, and what each loses."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import polars as pl
from django.http import StreamingHttpResponse

from judging.models import LabelSource, Release
from judging.release_downloads import PARTIAL_HEADER, note_taken, stem_of, tell_model_labels
from projects.access import Member
from projects.errors import Conflict
from projects.web.downloads import streamed_download
from qrelsmith.formats import tool_qrels
from qrelsmith.formats.tool_qrels import Fitted, fit_qrels
from qrelsmith.formats.writing import FORMULA, QRELS_FORMATS, write_csv, write_parquet, write_qrels
from qrelsmith.wording import count_of
from workflows.exports.released import Released
from workflows.exports.texts import NO_TEXT, texts_of, with_units

LEFT_OUT_HEADER = "Qrelsmith-Left-Out"
CSV, PARQUET, JSON = "text/csv; charset=utf-8", "application/vnd.apache.parquet", "application/json"


class Format(NamedTuple):
    label: str
    filename: str
    content_type: str


FORMATS = {
    "trec": Format("TREC", "qrels.txt", "text/plain; charset=utf-8"),
    "beir": Format("BEIR", "qrels.tsv", "text/tab-separated-values; charset=utf-8"),
    "csv": Format("CSV", "qrels.csv", CSV),
    "parquet": Format("Parquet", "qrels.parquet", PARQUET),
    "quepid": Format("Quepid book", "quepid-book.json", JSON),
    "opensearch": Format("OpenSearch judgments", "opensearch-judgments.json", JSON),
    "rank-eval": Format("_rank_eval requests", "rank-eval.json", JSON),
}
_TABLES: dict[str, Callable[[pl.DataFrame], bytes]] = {"csv": write_csv, "parquet": write_parquet}


class Offer(NamedTuple):
    format: str
    label: str
    lines: int
    left_out: int
    notes: list[str]


def offers(member: Member, release: Release) -> list[Offer]:
    return _offers(member, release, release.qrels.name, member.sealed_topics)


@lru_cache(maxsize=64)
def _offers(member: Member, release: Release, file: str, sealed: frozenset[str]) -> list[Offer]:
    """It reads all of the qrels. `file` is unique, where a row's id may recur."""
    released, found = Released(member, release), []
    for key, format in FORMATS.items():
        qrels, notes = _fitted(released, key)
        left_out, notes = released.qrels.height - qrels.height, notes + _cautions(qrels, key)
        notes += _on_model_labels(released.release, key)
        found.append(Offer(key, format.label, qrels.height, left_out, notes))
    return found


def download_qrels(released: Released, format: str, **options: Any) -> StreamingHttpResponse:
    release, (label, filename, content_type) = released.release, FORMATS[format]
    qrels, notes = _fitted(released, format)
    if qrels.is_empty():
        raise Conflict(" ".join([f"No line of this release fits the format “{label}”.", *notes]))
    pieces = _written(released, qrels, format, **options)
    response = streamed_download(f"{stem_of(release)}-{filename}", pieces, content_type)
    response[LEFT_OUT_HEADER] = released.qrels.height - qrels.height
    if release.sealed_topics:
        response[PARTIAL_HEADER] = "true"
    tell_model_labels(response, release)
    note_taken(released.member, release, f"qrels as {format}")
    return response


def _fitted(released: Released, format: str) -> Fitted:
    if format in QRELS_FORMATS:
        return Fitted(released.qrels, [])
    longest = tool_qrels.QUEPID_LONGEST_QUERY if format == "quepid" else None
    by_query = format != "rank-eval"
    return fit_qrels(released.qrels, released.queries, by_query=by_query, longest=longest)


def _cautions(qrels: pl.DataFrame, format: str) -> list[str]:
    looks_like_formula = pl.any_horizontal(pl.col("topic", "doc").str.contains(FORMULA))
    if format == "csv" and (lines := qrels.filter(looks_like_formula).height):
        return [
            f"An id that a spreadsheet would run as a formula has a tab before it, in "
            f"{count_of(lines, 'line')}. Other programs must strip that."
        ]
    highest = tool_qrels.OPENSEARCH_HIGHEST_RATING
    if format == "opensearch" and (qrels["grade"] > highest).any():
        return [f"Recent versions of OpenSearch refuse a grade above {highest}."]
    return []


def _on_model_labels(release: Release, format: str) -> list[str]:
    if not release.is_filled:
        return []
    if format in _TABLES:
        return ["The column “source” says which grades are a model's labels."]
    return ["It holds a model's labels, and its lines do not say which they are."]


def _written(
    released: Released, qrels: pl.DataFrame, format: str, *, text: bool = True, **search: Any
) -> Iterable[bytes]:
    if released.release.is_filled and format in _TABLES:
        sources = {True: LabelSource.MODEL.value, False: LabelSource.PEOPLE.value}
        source = pl.col("filled").replace_strict(sources, return_dtype=pl.String)
        return [_TABLES[format](released.lines.select(*qrels.columns, source=source))]
    if format in QRELS_FORMATS:
        return [write_qrels(qrels, format)]
    name = f"{released.manifest['project']} {released.release.marked_name}"
    scale = dict.fromkeys(qrels["grade"].unique(), "")
    scale |= {level["grade"]: level["name"] for level in released.levels}
    if format == "quepid":
        return tool_qrels.quepid_book(name, scale, _quepid_pairs(released, qrels, text))
    if format == "opensearch":
        return tool_qrels.opensearch_judgments(name, qrels, released.queries)
    metric = tool_qrels.rank_eval_metric(
        search["metric"],
        k=search["k"],
        relevant_from=search["relevant_from"],
        highest_grade=max(scale),
    )
    return tool_qrels.rank_eval_requests(
        qrels,
        released.queries,
        index=search["index"],
        metric=metric,
        fields=search["query_fields"],
        template=search["template"],
    )


def _quepid_pairs(
    released: Released, qrels: pl.DataFrame, with_text: bool
) -> Iterator[dict[str, Any]]:
    texts: Iterator[Any] = repeat(NO_TEXT)
    if with_text:
        lines = qrels.join(released.judged(), on=["topic", "doc"], maintain_order="left")
        texts = texts_of(with_units(released.release, lines)["unit"], released.manifest)
    return (
        tool_qrels.quepid_pair(released.topics[topic], doc, grade, text.as_fields())
        for (topic, doc, grade), text in zip(qrels.iter_rows(), texts, strict=False)
    )
