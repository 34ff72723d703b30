"""Drawing a sample of a model's labels, and what is said of its agreement with people."""

from collections import Counter

import pytest
from sklearn.metrics import cohen_kappa_score

from projects.models import Exemplar
from tests.campaign import run_jobs, upload
from tests.evaluation import sampling
from tests.evaluation.sampling import TRUTH, grade, pairs_in, project_of
from tests.judging.steps import change, page, upload_qrels
from tests.workflows.moving.projects_to_move import moved

GENEROUS = {pair: min(given + 1, 3) for pair, given in TRUTH.items()}
PAIRS = sorted(TRUTH)


@pytest.fixture
def stocked(campaign):
    return sampling.stock(campaign)


@pytest.fixture
def model(stocked):
    return sampling.add_model(stocked, GENEROUS)


@pytest.fixture
def path(model):
    return f"models/{model.public_id}/agreement/"


def asked_of(campaign, pool):
    return Counter(
        project_of(campaign).pools.get(number=pool).entries.values_list("asks", flat=True)
    )


def test_a_sample_is_judged_blind_and_measured_apart_from_all_else(stocked, path):
    second = stocked.add("second", "assessor")
    stocked.do(f"{path}sample/", size=20, seed=1)
    drawn, shown = pairs_in(stocked, 1), stocked.next_assignment(second)
    others = sorted(set(PAIRS) - drawn)[:7]
    grade(stocked, others)
    assert sampling.worked_out(stocked, path)["random"]["waiting"] == 20

    for person in (stocked.owner, second):
        stocked.judge_all(person, lambda *pair: TRUTH[pair])
    found = sampling.worked_out(stocked, path)

    random, alike = found["random"], found["random"]["like_for_like"]
    expected = cohen_kappa_score(*([each[pair] for pair in drawn] for each in (TRUTH, GENEROUS)))
    assert "oracle" not in str(shown)
    assert asked_of(stocked, 1) == {1: 10, 2: 10}
    assert (random["frame"], random["overall"]["items"], random["waiting"]) == (80, 20, 0)
    assert random["overall"]["cohen_kappa"] == pytest.approx(expected)
    assert (alike["items"], alike["people"]["percent"]) == (10, 1)
    assert "more generous" in random["summary"]
    assert found["not_random"]["overall"]["items"] == 7
    text = stocked.owner.browser().get(page(stocked, path)).text
    assert "on the 10 pairs that two of them graded" in text
    assert "Not a random sample: 7 pairs" in text


def test_a_larger_sample_holds_the_smaller_and_reuses_its_grades(stocked, path):
    stocked.do(f"{path}sample/", size=10)
    grade(stocked, pairs_in(stocked, 1))

    larger = stocked.do(f"{path}sample/", size=25)

    assert pairs_in(stocked, 1) < pairs_in(stocked, 2)
    assert (larger["items"], larger["new_items"]) == (25, 15)
    assert asked_of(stocked, 2) == {1: 25}, "A team of one cannot give second votes."
    assert sampling.worked_out(stocked, path)["random"]["pool"] == 2


def test_only_the_first_two_votes_count_and_never_the_consensus(stocked, path):
    for name, given in (("ann", 0), ("bob", 3), ("cy", 3)):
        grade(stocked, PAIRS[:1], {PAIRS[0]: given}, by=name)

    found = sampling.worked_out(stocked, path)

    assert found["random"] is None
    assert found["not_random"]["like_for_like"]["confusion"][0] == [0, 0, 0, 1]
    assert found["not_random"]["lean"]["mean"] == GENEROUS[PAIRS[0]] - 0


def test_uploaded_qrels_are_one_person_and_another_is_asked_only_for_the_overlap(stocked, path):
    upload_qrels(stocked, "old", "".join(f"{t} 0 {d} {given}\n" for (t, d), given in TRUTH.items()))
    stocked.do(f"{path}sample/", size=30, overlap_share=0, seed=1)
    found = sampling.worked_out(stocked, path)["random"]
    assert (found["overall"]["items"], found["uploaded"], pairs_in(stocked, 1)) == (30, 30, set())
    assert "replaces the uploaded one" in stocked.preview(f"{path}sample/", overlap_share=0.2)

    stocked.do(f"{path}sample/", size=30, overlap_share=0.2)
    judged = stocked.judge_all(stocked.owner, lambda *pair: TRUTH[pair])

    found = sampling.worked_out(stocked, path)["random"]
    assert (len(judged), found["like_for_like"]["items"], found["waiting"]) == (6, 6, 0)


def test_examples_exclusions_and_grades_of_changed_text_are_left_out(stocked, path):
    grade(stocked, [("t0", "d0"), ("t0", "d1"), ("t0", "d2"), ("t0", "d3")])
    Exemplar.objects.create(topic=project_of(stocked).topics.get(key="t0"), doc="d0")
    stocked.owner.post(f"{stocked.path}exclusions/", topic="t0", doc="d1", reason="Private")
    stocked.do("documents/", file=upload("d2\tquite another text\n"))
    again = sampling.add_model(stocked, GENEROUS, "again")
    again.labels.filter(doc="d2").update(unit=project_of(stocked).units.latest("pk"))

    found = sampling.worked_out(stocked, f"models/{again.public_id}/agreement/")

    assert (found["labels"], found["not_random"]["overall"]["items"]) == (78, 1)


def test_labels_that_came_after_the_draw_are_not_spoken_for(stocked, model, path):
    sampling.label(model, {("t0", "d98"): 0})
    stocked.do(f"{path}sample/", size=5)
    sampling.label(model, {("t0", "d99"): 0})

    found = sampling.worked_out(stocked, path)["random"]

    assert (found["frame"], found["labelled_since"]) == (81, 1)


def test_the_sample_follows_its_model_when_the_project_is_moved(stocked, model, path):
    stocked.do(f"{path}sample/", size=5)

    renewed = moved(stocked)[1].labellers.get().public_id

    assert renewed != model.public_id
    assert sampling.worked_out(stocked, f"models/{renewed}/agreement/")["random"]["drawn"] == 5


def test_a_model_without_labels_has_nothing_to_draw_from(stocked):
    path = f"models/{sampling.add_model(stocked, {}).public_id}/agreement/"

    refused = stocked.owner.post(f"{stocked.path}{path}sample/")

    assert (refused.status_code, "no labels" in refused.json()["detail"]) == (409, True)


def test_each_button_draws_once_however_often_it_is_pressed(stocked, model, path):
    browser = stocked.owner.browser()

    for action in ("draw", "draw", "scores", "scores"):
        led = browser.post(page(stocked, path), {"action": action, "size": 5, "budget": 30})
    run_jobs()
    browser.post(page(stocked, path), {"action": "scores"})
    run_jobs()

    pools = project_of(stocked).pools.order_by("number")
    assert [pool.strategy for pool in pools] == ["model_check", "sampled"]
    assert led["Location"] == page(stocked, f"estimates/?model={model.public_id}")
    assert page(stocked, path) in browser.get(page(stocked, "pools/")).text


def test_those_who_judge_see_neither_agreement_nor_estimates(stocked, path):
    people = [stocked.add(role, role) for role in ("assessor", "adjudicator")]
    change(stocked, strict=True)

    for person in (*people, stocked.owner):
        for part in (path, "estimates/"):
            assert person.get(stocked.path + part).status_code == 403
            assert person.browser().get(page(stocked, part)).status_code == 403
        assert person.post(f"{stocked.path}{path}sample/").status_code == 403
