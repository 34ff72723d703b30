"""Scoring runs against a release: ahead of time for the usual measures, on demand for others."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import polars as pl

from evaluation.models import ReleaseTopics, Score
from evaluation.release_scorer import ReleaseScorer, TopicScores
from judging.models import Release
from judging.releases import qrels_of, releases_of
from pooling.models import Run
from pooling.runs import runs_of, stored_if_kept
from projects.access import Permission
from projects.database import batches
from projects.errors import Refusal
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Lane
from projects.topic_turns import beside_judging
from qrelsmith.errors import InputError
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.wording import count_of

SCORE_RUNS = JobKind(
    "evaluation.score_runs", "Score the runs", Permission.SEE_RESULTS, Lane.FIGURES
)

USUAL_MEASURES = [parse_measure(name) for name in ("nDCG@10", "P@10", "RR@10", "AP", "R@100")]
ESTIMATES = [parse_measure(name) for name in ("infNDCG@10", "infNDCG", "xinfAP")]
MOST_MEASURES = 30
_RESULTS_AT_ONCE = 4_000_000
_FIGURE = np.dtype("<f8")


ScoresByRun = dict[tuple[int, str], TopicScores | None]
"""By the run's key and the measure's name. None where the run has no topic of the release."""


def read_measures(names: Sequence[str]) -> list[tuple[str, Measure]]:
    """Each measure, with the spelling that it was asked for in."""
    if len(names) > MOST_MEASURES:
        raise Refusal(f"Ask for at most {MOST_MEASURES} measures at once.", field="measure")
    return [(name, parse_measure(name)) for name in names or [USUAL_MEASURES[0].name]]


def usual_for(release: Release) -> list[Measure]:
    """The pages start with the first. The estimates would hide what a model has filled in."""
    if not release.is_sampled:
        return USUAL_MEASURES
    plain = USUAL_MEASURES[:2]
    return [*plain, *ESTIMATES] if release.is_filled else [*ESTIMATES, *plain]


def shown_measures(
    names: Sequence[str], *, usual: Sequence[Measure] = USUAL_MEASURES
) -> list[Measure]:
    """The measures asked for, or where that is only one, the usual ones after it."""
    asked = list({measure.name: measure for _, measure in read_measures(names)}.values())
    return asked if len(asked) > 1 else with_usual(asked[0], usual)


def with_usual(measure: Measure, usual: Sequence[Measure] = USUAL_MEASURES) -> list[Measure]:
    return [measure, *(each for each in usual if each.name != measure.name)]


def score_runs(job: RunningJob) -> None:
    releases, scored = list(releases_of(job.project)), 0
    for done, release in enumerate(releases):

        def report(share: float, done: int = done) -> None:
            job.report_progress((done + share) / len(releases))

        scored += _fill(release, list(runs_of(job.project)), usual_for(release), report)
    with job.finishing() as result:
        result["summary"] = f"Scored {count_of(scored, 'pair')} of run and release."


def topics_of(release: Release) -> ReleaseTopics:
    return ReleaseTopics.objects.filter(release=release).first() or _keep_topics(
        release, qrels_of(release)
    )


def topic_scores(
    release: Release, runs: Sequence[Run], measures: Sequence[Measure], *, sealed: frozenset[str]
) -> ScoresByRun:
    """A run that has just been removed is absent. The caller must leave `sealed` topics out."""
    scores: Iterable[Score]
    try:
        _fill(release, runs, measures)
        scores = release.scores.filter(run__in=runs, measure__in=[each.name for each in measures])
    except InputError:
        if not sealed:
            raise
        # A measure such as ERR refuses a grade beyond its scale, and that may be a sealed one.
        grade = pl.when(pl.col("topic").is_in(list(sealed))).then(0).otherwise("grade")
        scorer = ReleaseScorer(release, qrels_of(release).with_columns(grade=grade))
        scores = chain.from_iterable(_scored(release, scorer, runs, measures))
    return {(score.run_id, score.measure): _unpacked(release, score) for score in scores}


def _fill(
    release: Release,
    runs: Sequence[Run],
    measures: Sequence[Measure],
    report: Callable[[float], None] | None = None,
) -> int:
    """Work out what is not stored yet, and say for how many runs."""
    wanted = {measure.name: measure for measure in measures}
    have = set(release.scores.filter(measure__in=list(wanted)).values_list("run_id", "measure"))
    by_need: dict[tuple[str, ...], list[Run]] = defaultdict(list)
    for run in runs:
        if lacking := tuple(name for name in wanted if (run.pk, name) not in have):
            by_need[lacking].append(run)
    if not by_need:
        return 0
    qrels = qrels_of(release)
    scorer, total, done = ReleaseScorer(release, qrels), sum(map(len, by_need.values())), 0
    _keep_topics(release, qrels)
    for names, group in by_need.items():
        for scores in _scored(release, scorer, group, [wanted[name] for name in names]):
            _store(scores)
            done += len(scores) // len(names)
            if report:
                report(done / total)
    return total


def _keep_topics(release: Release, qrels: pl.DataFrame) -> ReleaseTopics:
    best = qrels.group_by(pl.col("topic").cast(pl.String)).agg(pl.col("grade").max()).sort("topic")
    columns = {"ids": best["topic"].to_list(), "top_grades": best["grade"].to_list()}
    return ReleaseTopics.objects.get_or_create(release=release, defaults=columns)[0]


def _scored(
    release: Release, scorer: ReleaseScorer, runs: Sequence[Run], measures: Sequence[Measure]
) -> Iterator[list[Score]]:
    longest = max((run.results for run in runs), default=1)
    for batch in batches(runs, min(max(_RESULTS_AT_ONCE // longest, 1), 100)):
        files = {str(run.pk): data for run in batch if (data := stored_if_kept(run))}
        yield [
            _packed(release, int(run), name, scored)
            for (run, name), scored in scorer.score(files, measures).items()
        ]


@beside_judging()
def _store(scores: list[Score]) -> None:
    kept = set(Run.objects.filter(pk__in={s.run_id for s in scores}).values_list("pk", flat=True))
    Score.objects.bulk_create([s for s in scores if s.run_id in kept], ignore_conflicts=True)


def _packed(release: Release, run: int, name: str, scored: TopicScores | None) -> Score:
    score = Score(release=release, run_id=run, measure=name, figures=b"")
    if scored:
        rows = [scored.values, scored.judged]
        if release.is_filled:
            rows.append(
                np.zeros_like(scored.judged) if scored.by_model is None else scored.by_model
            )
        score.figures = np.array(rows, _FIGURE).tobytes()
        score.missing_topics = scored.missing_topics
    return score


def _unpacked(release: Release, score: Score) -> TopicScores | None:
    if not score.figures:
        return None
    rows = np.frombuffer(score.figures, _FIGURE).reshape(3 if release.is_filled else 2, -1)
    return TopicScores(rows[0], rows[1], score.missing_topics, *rows[2:])
