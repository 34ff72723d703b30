"""The trust report on TREC DL 2019."""

import re
from functools import cache

import polars as pl
import pytest

from benchmarks.plain_trust import leave_teams_out, means, tau_between
from benchmarks.trust import lists_in
from qrelsmith.trust.report import report_of
from qrelsmith.trust.study import Origin
from tests.qrelsmith.trust.scenes import study_of
from tests.real_data.test_trec_dl_2019 import FOLDER, rows
from tests.shared_data import shared


@cache
def top_of(file):
    """Lower ranks are nothing to nDCG@10, and would take pytrec_eval half a minute."""
    return {topic: docs[:30] for topic, docs in lists_in(shared(f"{FOLDER}/{file}.gz")).items()}


@pytest.fixture
def track():
    teams = dict(rows("teams.tsv")[1:])
    qrels = {(topic, doc): int(grade) for topic, _, doc, grade in rows("qrels.txt")}
    return qrels, {run: top_of(f"runs/{run}") for run in teams}, teams


@pytest.mark.parametrize(
    ("ours", "theirs", "level"), [("nDCG@10", "ndcg_cut_10", 1), ("AP(rel=2)", "map", 2)]
)
def test_leaving_teams_out_equals_a_plain_recomputation(track, ours, theirs, level):
    found = report_of(study_of(*track, ours)).leave_one_team_out

    plain = leave_teams_out(*track, depth=10, measure=theirs, level=level)
    assert len(plain.runs) == 37
    assert {r.run: (r.value, r.value_without, r.place, r.place_without) for r in found.runs} == {
        run: pytest.approx(row, abs=1e-9) for run, row in plain.runs.items()
    }
    assert {team.team: team.kendall_tau for team in found.teams} == pytest.approx(plain.taus)
    assert found.kendall_tau == pytest.approx(plain.tau)
    assert found.unique_relevant == len(plain.unique_relevant)


def test_the_later_runs_stand_apart_and_show_the_holes_that_their_source_counts(track):
    qrels, runs, teams = track
    source = shared(f"{FOLDER}/SOURCE.md").read_text()
    table = re.findall(r"^\| (\S+) \| \S+ \| (0\.\d+) \| (\d+) of (\d+) \|$", source, re.MULTILINE)
    later = {name: top_of(f"later-runs/{name}") for name, *_ in table}

    report = report_of(study_of(qrels, runs | later, teams))

    apart = [run for run in report.runs if not run.pooled]
    assert len(apart) == 12
    assert {(r.run, f"{r.value:.4f}", str(r.holes), str(r.results)) for r in apart} == set(table)
    # They add 189 pairs that NIST did not grade, to the one of the official runs.
    assert (report.advice[0].name, report.advice[0].pairs) == ("holes", 190)


def test_other_assessors_votes_give_the_taus_of_a_plain_recomputation(track):
    qrels, runs, teams = track
    text = {"topic": pl.String, "doc": pl.String}
    votes = pl.read_csv(shared("data/dl19-reannotation/labels.csv"), schema_overrides=text)

    found = report_of(study_of(qrels, runs, teams, origin=Origin(votes=votes))).over_assessors

    by_pair = votes.group_by("topic", "doc").agg("grade").rows()
    nist, taus = means(qrels, runs, "ndcg_cut_10"), []
    for pick in (min, max):
        changed = {(topic, doc): pick(grades) for topic, doc, grades in by_pair if len(grades) > 1}
        taus.append(tau_between(nist, means(qrels | changed, runs, "ndcg_cut_10")))
    assert (found.pairs, found.differing) == (4493, 2439)
    assert [found.tau_with_lowest, found.tau_with_highest] == pytest.approx(taus)
