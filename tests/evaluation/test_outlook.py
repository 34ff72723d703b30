"""The order of disputes, and what the owner is told of them."""

import pytest
from django.utils import timezone

from evaluation import dispute_order
from evaluation.scores import SCORE_RUNS
from judging.models.disputes import Ordering, Priority
from pooling.models import Item
from projects import kept_figures
from projects.job_runner import run_next
from projects.models import Job, Lane, Project, Topic
from qrelsmith_site.celery import app
from tests.campaign import run_jobs, run_text, upload
from tests.judging.steps import change, import_votes, labels_file, page, rule, upload_qrels
from tests.remembering import remembered

SURE = {f"sure{n}": [3, 3] for n in range(10)}
FILLER = [f"x{n}" for n in range(7)]
# `top` is first in one run alone, `low` a place apart, `same` level, and `unlisted` in neither.
RUNS = {
    "one": {"t": ["top", "same", *FILLER[:6], "low", "y"]},
    "two": {"t": ["sure0", "same", *FILLER, "low"]},
}
DISPUTED = {doc: [0, 3] for doc in ("unlisted", "same", "low", "top")}


@pytest.fixture
@remembered
def disputed(campaign):
    texts = "".join(f"{doc}\ttext of {doc}\n" for doc in DISPUTED)
    campaign.owner.post(f"{campaign.path}topics/", file=upload("t\tquery\n"))
    campaign.do("documents/", file=upload(texts))
    for tag, ranked in RUNS.items():
        campaign.owner.post(f"{campaign.path}runs/", file=upload(run_text(tag, ranked)))
    import_votes(campaign, **SURE, **DISPUTED)
    return campaign


def placed():
    return list(Priority.objects.order_by("batch").values_list("dispute__item__doc", flat=True))


def test_disputes_that_part_the_runs_come_first_and_the_adjudicator_is_not_told(disputed):
    shown = disputed.next_dispute(disputed.owner)

    order = [doc for _, doc in disputed.rule_all(disputed.owner, lambda *pair: 1)]

    assert order[:2] == ["top", "low"]
    assert not any(word in str(shown) for word in ("batch", "priority", "stake", "'two'"))


def test_in_a_batch_the_order_is_the_shuffle(disputed):
    Priority.objects.update(batch=1)
    Item.objects.filter(doc="low").update(shuffle=-(2**63))

    assert disputed.next_dispute(disputed.owner)["document"]["id"] == "low"


def test_skipped_and_unreadable_disputes_are_last_whatever_is_at_stake(disputed):
    Item.objects.filter(doc="low").update(unit=None)
    disputed.owner.post(f"disputes/{disputed.next_dispute(disputed.owner)['id']}/skip/")

    order = [doc for _, doc in disputed.rule_all(disputed.owner, lambda *pair: 1)]

    assert order[2:] == ["low", "top"]


def test_the_owner_chooses_the_measure(disputed):
    refused = disputed.owner.send("PUT", f"{disputed.path}outlook/order/", measure="AP")
    assert refused.status_code == 400

    assert disputed.change("outlook/order/", "PUT", measure="P@10") == {"measure": "P@10"}

    run_jobs()
    assert placed() == ["top"]
    assert disputed.get("outlook/")["measure"] == "P@10"


def test_a_chunk_matters_only_if_it_can_change_its_documents_grade(disputed):
    chunk = {"end": 2, "roll_up": "highest", "chunk_count": 2}
    Item.objects.filter(doc__in=["top", "low"]).update(**chunk)
    import_votes(disputed, high=[3, 3], slight=[1, 1])
    Item.objects.filter(doc="high").update(doc="top", **chunk | {"start": 2, "end": 4})
    Item.objects.filter(doc="slight").update(doc="low", **chunk | {"start": 2, "end": 4})

    disputed.change("outlook/order/", "PUT", measure="nDCG@10")

    run_jobs()
    assert placed() == ["low"]


def test_one_ruling_among_many_items_does_not_order_them_again(disputed, monkeypatch):
    import_votes(disputed, **{f"more{n}": [0, 0] for n in range(100)})
    orders = []
    monkeypatch.setattr(dispute_order, "_batches", lambda project: orders.append(project) or {})

    rule(disputed.owner, disputed.next_dispute(disputed.owner)["id"], 1)
    run_jobs()
    assert not orders

    import_votes(disputed, another=[0, 3])
    assert len(orders) == 1


def test_in_a_large_project_new_runs_wait_out_a_pause_and_the_owner_does_not(disputed, monkeypatch):
    import_votes(disputed, **{f"more{n}": [0, 0] for n in range(100)})
    monkeypatch.setattr(kept_figures, "LARGE", 5)
    disputed.change("outlook/order/", "PUT", measure="nDCG@10")
    run_jobs()

    disputed.do("runs/", file=upload(run_text("three", {"t": ["unlisted"]})))
    assert "unlisted" not in placed()
    Ordering.objects.update(paused_until=timezone.now())
    rule(disputed.owner, disputed.next_dispute(disputed.owner)["id"], 1)
    run_jobs()
    assert {"unlisted", "low"} <= set(placed())

    disputed.change("outlook/order/", "PUT", measure="P@5")
    run_jobs()
    assert "low" not in placed()


def test_in_a_large_project_a_refused_run_does_not_cost_the_new_order(disputed, monkeypatch):
    monkeypatch.setattr(kept_figures, "LARGE", 5)
    for text in (run_text("three", {"t": ["unlisted"]}), "not a run\n"):
        disputed.owner.post(f"{disputed.path}runs/", file=upload(text))

    for lane in (Lane.CHANGES, Lane.FIGURES, Lane.FIGURES):
        run_next(app, lane)
    run_jobs()

    assert "unlisted" in placed()


def test_in_a_large_project_a_new_run_is_scored_first(disputed, monkeypatch):
    upload_qrels(disputed, "old", "t 0 x0 2\n")
    monkeypatch.setattr(kept_figures, "LARGE", 5)
    disputed.change("outlook/order/", "PUT", measure="nDCG@10")
    run = upload(run_text("three", {"t": ["unlisted"]}))
    disputed.owner.post(f"{disputed.path}runs/", file=run)
    run_next(app, Lane.CHANGES)

    run_next(app, Lane.FIGURES)

    assert not Ordering.objects.get().is_paused
    run_jobs()
    assert "unlisted" in placed()
    kinds = Job.objects.order_by("heartbeat").values_list("kind", flat=True)
    assert list(kinds)[-2:] == [SCORE_RUNS.name, dispute_order.ORDER_DISPUTES.name]


def test_the_outlook_has_the_ranges_that_follow_by_hand(disputed):
    found = disputed.get("outlook/", measure="P@10")

    ranges = [(r["run"], r["place"], r["place_bounds"], r["judged"]) for r in found["runs"]]
    assert ranges == [("two", 1, [1, 1], 0.3), ("one", 2, [1, 2], 0.3)]
    bounds = [end for run in found["runs"] for end in run["score_bounds"]]
    assert bounds == pytest.approx([0.1, 0.3, 0, 0.3])
    # They draw level unless `top` is ruled 0, whose chance is 0.5 / 2 + 0.3 / 4 + 0.2 / 4 if
    # the adjudicator does not lean.
    assert found["swaps"][0]["chance"] == pytest.approx(0.625, abs=0.06)
    assert found["summary"].startswith("Adjudicating more matters for first place by P@10")
    assert disputed.get("outlook/", measure="P@10") == found

    rule(disputed.owner, disputed.next_dispute(disputed.owner)["id"], 0)

    after = disputed.get("outlook/", measure="P@10")
    assert (after["open_disputes"], after["swaps"], after["order_holds"]) == (3, [], 1)
    assert after["summary"].startswith("Adjudicating more cannot change the ranking")


def test_the_present_scores_are_those_of_a_provisional_release(disputed):
    upload_qrels(disputed, "old", "t 0 x0 2\nt 0 sure0 1\nu 0 z 1\n")
    disputed.do("labels/", file=labels_file([("t", "y", "voter-0", 2)]))
    disputed.do("releases/", name="v1", provisional=True)

    now = {run["run"]: run["score"] for run in disputed.get("outlook/")["runs"]}

    scores = disputed.get("releases/v1/scores/")["results"]
    assert now == pytest.approx({score["run"]: score["value"] for score in scores})


def test_it_is_for_owners_who_may_see_runs(disputed):
    others = disputed.add("other", "adjudicator", "researcher")
    routes = [f"{disputed.path}outlook/", f"{disputed.path}outlook/order/"]
    assert [others.get(route).status_code for route in routes] == [403, 403]

    change(disputed, strict=True)

    assert [disputed.owner.get(route).status_code for route in routes] == [403, 403]
    assert disputed.owner.browser().get(page(disputed, "outlook/")).status_code == 403


def test_the_sealed_split_is_left_out_unless_the_owner_asks(disputed):
    disputed.do("labels/", file=labels_file([("u", "d", "voter-0", 2)]))
    Topic.objects.update(split="dev")
    Topic.objects.filter(key="t").update(split="test")
    Project.objects.update(test_sealed=True)

    assert disputed.get("outlook/")["open_disputes"] == 0
    assert disputed.get("outlook/", split="all")["open_disputes"] == 4


def test_the_page_shows_the_outlook_and_explains_a_refusal(disputed):
    browser, address = disputed.owner.browser(), page(disputed, "outlook/")

    assert "Order them by P@10" in browser.get(address, {"measure": "P@10"}).text
    assert "being ordered by P@10" in browser.post(address, {"measure": "P@10"}, follow=True).text
    refused = browser.get(address, {"measure": "AP"})
    assert (refused.status_code, "choose nDCG or P" in refused.text) == (400, True)


def test_an_empty_project_says_so(campaign):
    assert (
        "Nothing has a grade yet" in campaign.owner.browser().get(page(campaign, "outlook/")).text
    )
