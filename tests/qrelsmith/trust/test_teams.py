import numpy as np
import polars as pl
import pytest

from benchmarks.plain_trust import leave_teams_out
from qrelsmith.measures import parse_measure
from qrelsmith.measures.catalogue import DEFINITIONS
from qrelsmith.trust.rescoring import ABSENT
from qrelsmith.trust.study import Entrant, Origin, Pooling, Study
from qrelsmith.trust.teams import leave_one_team_out, unique_relevant
from qrelsmith.wordings import WordingsScorer
from tests.qrelsmith.trust.scenes import pooled, qrels_frame, random_campaign, ranking_of, study_of


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ours", "theirs", "level"),
    [
        ("nDCG@5", "ndcg_cut_5", 1),
        ("AP(rel=2)", "map", 2),
        ("Bpref", "bpref", 1),
        ("P@5", "P_5", 1),
    ],
)
def test_it_equals_a_plain_recomputation_with_pytrec_eval(seed, ours, theirs, level):
    qrels, runs, teams = random_campaign(seed)
    study = study_of(qrels, runs, teams, ours, pooled(teams, 4))

    found = leave_one_team_out(study)

    plain = leave_teams_out(qrels, runs, teams, depth=4, measure=theirs, level=level)
    assert {r.run: (r.value, r.value_without, r.place, r.place_without) for r in found.runs} == {
        run: pytest.approx(row) for run, row in plain.runs.items()
    }
    assert {team.team: team.kendall_tau for team in found.teams} == pytest.approx(plain.taus)
    assert found.kendall_tau == pytest.approx(plain.tau)
    assert set(unique_relevant(study).drop("grade").rows()) == plain.unique_relevant
    assert found.unique_relevant == len(plain.unique_relevant) > 0


def test_every_measure_scores_as_on_the_leaderboard_with_wordings_strata_and_lines_taken_out():
    qrels, runs, _ = random_campaign(0)
    runs["r1"]["w1"], runs["r2"]["w1"] = runs["r3"]["t1"], runs["r2"].pop("t1")
    number, wordings = pl.int_range(pl.len()), {"w1": "t1"}
    frame = qrels_frame(qrels).with_columns(
        stratum=number % 3, grade=pl.when(number % 7 == 0).then(-1).otherwise("grade")
    )
    kept = np.arange(frame.height) % 4 > 0
    scorer = WordingsScorer(frame.filter(kept), wordings)
    entrants = [Entrant(name, "", ranking_of(lists)) for name, lists in runs.items()]
    study = Study(frame, entrants, parse_measure("AP"), Origin(wordings=wordings))
    measures = [
        d.measure(5 if d.cutoff == "needed" else None) for d in DEFINITIONS if not d.after_at
    ]
    measures += map(parse_measure, ["IPrec@0.5", "P(judged_only=True)@3", "nDCG(gains={1:9})"])
    expected = [scorer.score(each.ranking, measures).values for each in entrants]

    for measure in measures:
        listings, grades = [run.listing for run in study.runs], np.where(kept, study.grades, ABSENT)
        scores = study.rescorer.scores(listings, measure, grades)
        assert scores == pytest.approx(np.array([e[measure.name] for e in expected])), measure.name


QRELS = {("t", "shared"): 1, ("t", "own"): 1, ("t", "other"): 0}
RUNS = {"a": {"t": ["own", "shared", "other"]}, "b": {"t": ["shared", "other", "own"]}}


def uniques(**options):
    return unique_relevant(study_of(QRELS, RUNS, **options)).select("team", "doc").rows()


def test_a_document_is_found_only_as_deep_as_its_run_was_pooled():
    teams, uneven = {"a": "A", "b": "B"}, [Pooling({"a"}, 1), Pooling({"b"}, 3)]

    assert uniques(teams=teams, origin=pooled(RUNS, 2)) == [("A", "own")]
    assert uniques(teams=teams, origin=pooled(RUNS, 3)) == []
    assert uniques(teams=teams, origin=Origin(uneven, True)) == [("B", "shared")]
    assert uniques(teams=teams, origin=pooled(RUNS, 3), depth=1) == [("A", "own"), ("B", "shared")]


def test_a_pool_of_other_topics_finds_nothing_here():
    pools = [Pooling(set(RUNS), 2), Pooling(set(RUNS), 3, ["elsewhere"])]

    assert uniques(origin=Origin(pools, True)) == [("a (no team)", "own")]


def test_runs_without_a_team_are_one_each_and_a_single_team_cannot_be_left_out():
    assert len(leave_one_team_out(study_of(QRELS, RUNS)).teams) == 2
    assert leave_one_team_out(study_of(QRELS, RUNS, {"a": "A", "b": "A"})) is None


def test_where_lower_is_better_a_rise_loses_places():
    study = study_of(QRELS, RUNS, measure="ErrorCost(fn=0)@2", origin=pooled(RUNS, 2))

    first = leave_one_team_out(study).runs[0]

    # Without "own", each has one wrong result in its top two, and they tie.
    assert (first.run, first.place, first.value, first.value_without) == ("a", 1, 0, 1)


def test_without_a_record_the_well_judged_runs_count_as_pooled():
    def taken(runs, **options):
        return [run.name for run in study_of(QRELS, runs, **options).pooled_runs]

    late = {"late": {"t": ["own", "new"]}}
    assert taken(RUNS | late) == ["a", "b"]
    assert taken(RUNS | late, all_pooled=True) == ["a", "b", "late"]
    assert taken(RUNS | late, depth=1) == ["a", "b", "late"]
    assert taken(RUNS, origin=pooled({"a"}, 3)) == ["a"]
    assert taken(late) == ["late"]
