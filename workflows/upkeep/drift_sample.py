"""The strategy that draws graded pairs at random, to be judged again."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
from django.db.models import Exists, OuterRef, Q

from judging.models import Judgment
from judging.releases import base_grades, bases_of
from pooling.changed_text import changes_among
from pooling.items import items_in_force
from pooling.models import KNOWN_ANSWER_ROUND, ItemStatus
from projects.corpora.attached import out_of_reach
from projects.database import snapshot
from projects.errors import Conflict
from projects.joined import Listed
from projects.models import Exemplar, Project
from workflows.pool_choice import PoolChoice
from workflows.pool_items import PAIR, not_excluded
from workflows.pool_picking import Picked, Picking, Strategy

LABEL_DRIFT = "label_drift"
_ROUND = {"topic": pl.String, "doc": pl.String, "round": pl.Int64}
_TRIED_AT_ONCE = 5000


def _draw(picking: Picking) -> Picked:
    """Whatever their grades: a sample of the relevant ones would seem to drift downwards."""
    project, choice, size = picking.project, picking.choice, picking.choice.options["size"]
    with snapshot():
        graded = _graded(project, choice).sort(PAIR)
    shuffled = graded[np.random.default_rng(choice.seed).permutation(graded.height)]
    drawn = graded.clear()
    for some in shuffled.iter_slices(_TRIED_AT_ONCE):
        unreadable = list(out_of_reach(project, some["doc"].unique().to_list()))
        drawn = drawn.vstack(some.filter(~pl.col("doc").is_in(unreadable))).head(size)
        if drawn.height == size:
            break
    if drawn.is_empty():
        day = choice.options["judged_before"]
        when = f" from before {day}" if day else ""
        raise Conflict(
            f"There is nothing to judge again: no pair has a settled grade{when}, "
            "with a query and an unchanged text."
        )
    return Picked(drawn.select(PAIR), sample=drawn)


def _graded(project: Project, choice: PoolChoice) -> pl.DataFrame:
    """Topic and doc, and the grade if only `uploaded` qrels have one."""
    day = choice.options["judged_before"]
    cutoff = datetime.fromisoformat(day).replace(tzinfo=UTC) if day else None
    rounds = _rounds(project, choice, cutoff)
    last = rounds.filter(pl.col("round") == pl.col("round").max().over(PAIR))
    changed = last.join(_with_changed_text(project), on=list(_ROUND), how="semi")
    unfit = pl.concat([last.filter(~pl.col("fits")), changed])
    own = last.select(PAIR).unique().join(unfit, on=PAIR, how="anti")
    bases = [] if choice.chunks else bases_of(project)
    recent = [base.name for base in bases if cutoff and base.created >= cutoff]
    uploaded = base_grades(bases).filter(~pl.col("release").is_in(recent))
    uploaded = uploaded.join(rounds, on=PAIR, how="anti").select(*PAIR, uploaded="grade")
    readable = list(project.topics.exclude(query="").values_list("key", flat=True))
    pairs = pl.concat([own, uploaded], how="diagonal").filter(pl.col("topic").is_in(readable))
    return not_excluded(project, pairs.join(_given_away(project), on=PAIR, how="anti"))


def _rounds(project: Project, choice: PoolChoice, cutoff: datetime | None) -> pl.DataFrame:
    """A row for each item, which `fits` if it was settled by votes, in time and in this manner."""
    size, rule = (choice.chunk_size, choice.roll_up) if choice.chunks else (0, "")
    fits = Q(status=ItemStatus.SETTLED, votes__gt=0, chunk_size=size, roll_up=rule)
    if cutoff:
        answers = Judgment.objects.filter(assignment__item=OuterRef("pk"), withdrawn=False)
        fits &= ~Q(Exists(answers.filter(created__gte=cutoff)))
    live = items_in_force(project).exclude(status=ItemStatus.DROPPED)
    rows = [
        (*group, does_fit)
        for does_fit, items in ((True, live.filter(fits)), (False, live.exclude(fits)))
        for group in items.values_list("topic__key", "round").annotate(docs=Listed("doc"))
    ]
    schema = {"topic": pl.String, "round": pl.Int64, "doc": pl.String, "fits": pl.Boolean}
    groups = pl.DataFrame(rows, schema, orient="row")
    return groups.with_columns(pl.col("doc").str.split(" ")).explode("doc")


def _with_changed_text(project: Project) -> pl.DataFrame:
    keys = dict(project.topics.values_list("pk", "key"))
    changes = changes_among(project, items_in_force(project))
    rows = [(keys[each.topic], each.doc, each.round) for each in changes]
    return pl.DataFrame(rows, _ROUND, orient="row")


def _given_away(project: Project) -> pl.DataFrame:
    """Assessors may have been told the grade of an example, or of a known answer."""
    examples = Exemplar.objects.filter(topic__project=project)
    known = project.items.filter(round=KNOWN_ANSWER_ROUND)
    rows = [row for each in (examples, known) for row in each.values_list("topic__key", "doc")]
    return pl.DataFrame(rows, dict.fromkeys(PAIR, pl.String), orient="row")


STRATEGY = Strategy(
    "A sample to measure drift", _draw, uses_runs=False, card="workflows/upkeep/_drift_pool.html"
)
