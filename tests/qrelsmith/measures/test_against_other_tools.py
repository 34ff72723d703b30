import shutil

import ir_measures
import pytest
import pytrec_eval

from qrelsmith import evaluate
from qrelsmith.measures.catalogue import DEFINITIONS
from tests.qrelsmith.random_lists import random_case

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# `{level}` and `{only}` stand for the parameters rel and judged_only.
TREC_EVAL_NAMES = {
    "P({level},{only})@5": "P_5",
    "P({level},{only})@30": "P_30",
    "R({level},{only})@10": "recall_10",
    "Success({level},{only})@2": "success_2",
    "RR({level},{only})": "recip_rank",
    "AP({level},{only})": "map",
    "AP({level},{only})@5": "map_cut_5",
    "Rprec({level},{only})": "Rprec",
    "nDCG({only})": "ndcg",
    "nDCG({only})@5": "ndcg_cut_5",
    "Bpref({level})": "bpref",
    "SetP({level},{only})": "set_P",
    "SetR({level},{only})": "set_recall",
    "SetF({level},{only})": "set_F",
    "SetAP({level},{only})": "set_map",
    "SetRelP({level},{only})": "set_relative_P",
    "NumRet({only})": "num_ret",
    "NumRelRet({level})": "num_rel_ret",
}


def by_topic(qrels, run, measures):
    results = evaluate(qrels, run, measures, per_topic=True)
    return {
        (topic, name): value for topic, name, value in results["topic", "measure", "value"].rows()
    }


@pytest.mark.parametrize("level", [1, 2, 3])
@pytest.mark.parametrize("judged_only", [False, True])
def test_random_runs_with_ties_score_as_in_pytrec_eval(level, judged_only):
    qrels, run = random_case(f"{level} {judged_only}")
    shapes = TREC_EVAL_NAMES | ({} if judged_only else {"infAP({level})": "infAP"})
    names = {
        shape.format(level=f"rel={level}", only=f"judged_only={judged_only}"): theirs
        for shape, theirs in shapes.items()
    }
    expected = pytrec_eval.RelevanceEvaluator(
        qrels, set(names.values()), relevance_level=level, judged_docs_only_flag=judged_only
    ).evaluate(run)

    assert by_topic(qrels, run, names) == pytest.approx(
        {
            (topic, ours): expected[topic][theirs] if topic in run else 0
            for topic in qrels
            for ours, theirs in names.items()
        },
        abs=1e-12,
    )


@pytest.mark.parametrize(
    "measure",
    [
        ir_measures.nDCG(gains={0: 1, 1: 5, 3: 0}) @ 10,
        ir_measures.SetF(beta=0.25, rel=2),
        ir_measures.SetRelP,
        ir_measures.NumRelRet,
        # Between the ends, version 9 rounds the recall in another way.
        ir_measures.IPrec @ 0.0,
        ir_measures.IPrec(rel=2) @ 1.0,
    ],
    ids=str,
)
def test_a_measure_object_of_ir_measures_scores_as_it_does_there(measure):
    qrels, run = random_case(str(measure))
    expected = {
        (each.query_id, str(measure)): each.value
        for each in ir_measures.pytrec_eval.iter_calc([measure], qrels, run)
    }

    assert by_topic(qrels, run, measure) == pytest.approx(expected, abs=1e-12)


@pytest.mark.skipif(not shutil.which("perl"), reason="gdeval is a Perl script")
@pytest.mark.parametrize("measure", [ir_measures.ERR @ 20, ir_measures.nDCG(dcg="exp-log2") @ 5])
def test_exponential_gains_score_as_in_gdeval(measure):
    qrels, run = random_case(str(measure))
    expected = {
        (each.query_id, str(measure)): each.value
        for each in ir_measures.gdeval.iter_calc([measure], qrels, run)
    }

    # gdeval prints five decimals.
    assert by_topic(qrels, run, measure) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("definition", DEFINITIONS, ids=lambda each: each.name)
def test_a_topic_scores_exactly_the_same_alone_as_among_others(definition):
    qrels, run = random_case(definition.name)
    measure = definition.name + ("@1" if definition.after_at else "")
    measure += "@10" if definition.cutoff == "needed" else ""

    together = by_topic(qrels, run, measure)

    assert by_topic({"99": qrels["99"]}, run, measure) == {("99", measure): together["99", measure]}
    assert min(together.values()) >= 0
    seldom_above_one = definition.name in ("NumQ", "infNDCG")
    assert definition.is_share == (max(together.values()) <= 1) or seldom_above_one
