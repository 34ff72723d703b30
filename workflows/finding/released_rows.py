"""The lines of one release that fit a search."""

import polars as pl
from django.db.models import Q

from judging.provenance import UPLOADED
from judging.releases import qrels_of, standing_releases
from pooling.models import Item
from projects.errors import Refusal
from projects.other_ids import other_ids
from projects.searching import pattern_of, terms_in
from qrelsmith.errors import quoted
from workflows.finding.cover import Cover
from workflows.finding.criteria import Criteria
from workflows.finding.hits import Hit
from workflows.finding.live_rows import topics_asked

_PAIR = {"owner": pl.String, "doc": pl.String}


class ReleasedRows:
    """In the release's own order, without what is sealed or covered."""

    def __init__(self, cover: Cover, asked: Criteria) -> None:
        member, releases = cover.member, standing_releases(cover.member.project)
        if "release" in asked:
            releases = member.project.releases.filter(name=asked["release"])
        release, self._lines = releases.first(), pl.DataFrame()
        self.release = release
        if release is None:
            if "release" in asked:
                raise Refusal(f"There is no release {quoted(asked['release'])}.", field="release")
            return
        lines = qrels_of(release).filter(~pl.col("topic").is_in(list(member.sealed_topics)))
        # `owner` is the present id of the topic that the line belongs to.
        lines = lines.with_columns(owner=pl.col("topic").replace(other_ids(member.project)))
        queries = dict(member.project.topics.values_list("key", "query"))
        query = pl.col("owner").replace_strict(queries, default="", return_dtype=pl.String)
        lines, items = lines.with_columns(query=query), Item.objects.filter(project=member.project)
        if (topics := topics_asked(member.project, asked)) is not None:
            lines = lines.filter(pl.col("owner").is_in([topic.key for topic in topics]))
            items = items.filter(topic__in=[topic.pk for topic in topics if topic.pk])
        for name in ("doc", "grade"):
            if name in asked:
                lines = lines.filter(pl.col(name) == asked[name])
        for term in terms_in(asked.get("q", "")):
            holds = pl.col("topic", "doc", "query").str.contains(pattern_of([term]))
            lines = lines.filter(pl.any_horizontal(holds))
        if cover.applies:
            said = Q() if release.counts["basis"].get(UPLOADED) else cover.answered_by_others()
            hidden = items.filter(said, cover.at_stake()).values_list("topic__key", "doc")
            pairs = pl.DataFrame(list(hidden), schema=_PAIR, orient="row")
            lines = lines.join(pairs, on=list(_PAIR), how="anti", maintain_order="left")
        self._lines = lines.select("topic", "query", "doc", "grade")

    def __len__(self) -> int:
        return self._lines.height

    def __getitem__(self, part: slice) -> list[Hit]:
        return [Hit(**row) for row in self._lines[part].iter_rows(named=True)]
