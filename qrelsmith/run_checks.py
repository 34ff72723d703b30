"""What a researcher should know about a run that was accepted."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import polars as pl

from qrelsmith.formats.runs import Run
from qrelsmith.wording import count_of
from qrelsmith.wordings import Wordings, under_topics

_EXAMPLES = 5


@dataclass(frozen=True)
class Finding:
    code: str
    count: int
    message: str
    examples: list[str]


def check_file(run: Run) -> list[Finding]:
    """Findings that need only the run itself."""
    results = run.ranking.with_columns(stated=run.stated_ranks)
    findings = [_ranks_disagree(results), _ties(results), _mixed_tags(run)]
    return [finding for finding in findings if finding.count]


def check_coverage(
    ranking: pl.DataFrame,
    *,
    topics: Collection[str],
    without_text: Callable[[list[str]], Collection[str]],
    depth: int,
    wordings: Wordings | None = None,
) -> list[Finding]:
    """Findings against a project's topics and documents. With no topics yet, all count as known."""
    wordings = wordings or {}
    top = under_topics(ranking.filter(pl.col("rank") <= depth), wordings)
    findings = []
    if known := set(topics):
        ids = set(ranking["topic"].unique())
        present = {wordings.get(each, each) for each in ids}
        unanswered = [key for key, topic in wordings.items() if topic in present and key not in ids]
        findings += [
            _about_ids(
                "unknown_topics", present - known, "topic", "The run has {} that the project lacks."
            ),
            _about_ids(
                "missing_topics",
                known - present,
                "topic",
                "The run has no results for {} of the project, and scores 0 there.",
            ),
            _about_ids(
                "missing_wordings",
                unanswered,
                "wording",
                "The run has no results for {}. A topic scores the mean over those that it has.",
            ),
        ]
        top = top.filter(pl.col("topic").is_in(list(known)))
    docs = top["doc"].unique().sort().to_list()
    message = f"There is no text for {{}} in the run's top {depth}."
    findings.append(_about_ids("no_text", without_text(docs) if docs else [], "document", message))
    return [finding for finding in findings if finding.count]


def _ranks_disagree(results: pl.DataFrame) -> Finding:
    """Counts topics in which a lower score has a better stated rank than a higher one."""
    # With each tie put in its stated order, any step back is between different scores.
    ordered = results.filter(pl.col("stated").is_not_nan()).sort(
        "topic", "score", "stated", descending=[False, True, False]
    )
    topics = ordered.filter(_repeats("topic") & (pl.col("stated").diff() < 0))["topic"]
    message = "In {} the rank column disagrees with the scores; the scores decide the order."
    return _about_ids("ranks_disagree", topics.unique().to_list(), "topic", message)


def _ties(results: pl.DataFrame) -> Finding:
    """Counts results that share their score with another of the same topic."""
    follows = _repeats("topic") & _repeats("score")
    marked = results.with_columns(follows=follows, leads=follows.shift(-1, fill_value=False))
    tied = marked.filter(pl.col("follows") | pl.col("leads"))
    starts = tied.filter(~pl.col("follows")).head(_EXAMPLES).select("topic", "rank", "score")
    return Finding(
        "ties",
        tied.height,
        f"{count_of(tied.height, 'result')} in {count_of(tied['topic'].n_unique(), 'topic')} have "
        "tied scores; as in trec_eval, the greater document id goes first.",
        [f"topic {topic}, rank {rank}, score {score}" for topic, rank, score in starts.rows()],
    )


def _mixed_tags(run: Run) -> Finding:
    count = len(run.tags) if len(run.tags) > 1 else 0
    message = f"The file has {count:,} run tags; it is read as one run, tagged {run.tag}."
    return Finding("mixed_tags", count, message, run.tags[:_EXAMPLES])


def _repeats(column: str) -> pl.Expr:
    return pl.col(column).eq_missing(pl.col(column).shift())


def _about_ids(code: str, ids: Collection[str], noun: str, message: str) -> Finding:
    return Finding(
        code, len(ids), message.format(count_of(len(ids), noun)), sorted(ids)[:_EXAMPLES]
    )
