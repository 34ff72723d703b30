"""The strategy of a pool that follows a trust report's advice."""

import polars as pl

from evaluation.trust.origins import History
from evaluation.trust.reports import Question
from projects.errors import Refusal
from projects.other_ids import under_present_ids
from qrelsmith.trust.wanted import together
from qrelsmith.wording import some_of
from workflows.pool_picking import Picked, Picking, Strategy


def _pick(picking: Picking) -> Picked:
    project, options = picking.project, picking.choice.options
    question = Question(**options["question"])
    study = question.study(History(question.release_in(project)), picking.contributors.runs)
    wanted = question.pairs(study)
    pairs = under_present_ids(project, together([wanted[name] for name in options["advice"]]))
    known = pairs.filter(pl.col("topic").is_in(picking.contributors.topics))
    if known.is_empty() and not pairs.is_empty():
        topics = some_of(pairs["topic"].unique().sort().to_list())
        raise Refusal(f"The project lacks the topics of these pairs: {topics}. Upload them first.")
    return Picked(known, stop="" if known.height else "The report advises no such pairs.")


FOLLOW_ADVICE = Strategy("A trust report's advice", _pick, card="workflows/_advice_card.html")
