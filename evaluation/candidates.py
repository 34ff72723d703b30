"""A project's runs and grades, as the library's strategies and estimators take them."""

from collections.abc import Collection, Sequence

import polars as pl

from evaluation.standing_grades import grades_now
from pooling.items import items_in_force
from pooling.models import ItemStatus, Run
from pooling.runs import ranking_if_kept
from projects.exclusions import excluded_in
from projects.joined import Listed
from projects.models import Project
from projects.other_ids import wording_ids
from qrelsmith.selection.candidates import DEPTH, PAIR, UNKNOWN, Candidates, candidates_of
from qrelsmith.wordings import Wordings, under_topics

_PAIR_TYPES = dict.fromkeys(PAIR, pl.String)
_RANKING = {**_PAIR_TYPES, "rank": pl.Int64}
_UNCUT = 2**31 - 1


def project_candidates(
    project: Project,
    runs: Sequence[Run],
    *,
    topics: Collection[str],
    depth: int = DEPTH,
    known: pl.DataFrame | None = None,
    share_ranks: bool = False,
) -> Candidates:
    """Runs keep their places: one that has just been removed lists nothing.

    `known` stands in for the project's grades. Excluded topics are left out. Pairs that are
    excluded, or queued and still without a grade, are closed. With `share_ranks`, the wordings
    of a topic keep their own ranks, which suits counting, and no measure.
    """
    excluded, wordings = excluded_in(project), wording_ids(project)
    # Before the grades, so that an item which is graded meanwhile is in one or the other.
    barred = [queued_pairs(project), pl.DataFrame(list(excluded.pairs), _PAIR_TYPES, orient="row")]
    covered = pl.col("topic").is_in([topic for topic in topics if topic not in excluded.topics])
    candidates = candidates_of(
        (top_of(run, depth, wordings, share_ranks).filter(covered) for run in runs),
        depth=_UNCUT,
        known=(grades_now(project) if known is None else known).filter(covered),
    )
    return candidates.closing(candidates.among(pl.concat(barred)) & (candidates.grades == UNKNOWN))


def top_of(run: Run, depth: int, wordings: Wordings, share_ranks: bool = False) -> pl.DataFrame:
    """Topic, doc and rank. Lists for several wordings of a topic are merged, by best rank."""
    ranking = ranking_if_kept(run, depth=depth)
    if ranking is None:
        return pl.DataFrame(schema=_RANKING)
    top = ranking.select(pl.col(name).cast(kind) for name, kind in _RANKING.items())
    if not wordings:
        return top
    merged = under_topics(top, wordings).sort("topic", "rank", "doc")
    once = merged.unique(PAIR, keep="first", maintain_order=True)
    in_turn = pl.int_range(1, pl.len() + 1).over("topic")
    return once if share_ranks else once.with_columns(rank=in_turn)


def queued_pairs(project: Project) -> pl.DataFrame:
    """Those with an item that is open or in dispute."""
    waiting = items_in_force(project).filter(status__in=[ItemStatus.OPEN, ItemStatus.DISPUTED])
    rows = waiting.values_list("topic__key").annotate(docs=Listed("doc"))
    by_topic = pl.DataFrame(list(rows), _PAIR_TYPES, orient="row")
    return by_topic.with_columns(pl.col("doc").str.split(" ")).explode("doc")
