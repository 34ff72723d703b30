"""Drawing splits and folds, and what a seal keeps from changing."""

import hashlib
from collections import Counter

import pytest

from tests.campaign import run_jobs, run_text, upload
from tests.remembering import remembered

IDS = [f"t{number}" for number in range(10)]


@pytest.fixture
@remembered
def ten(campaign):
    campaign.do("topics/", file=upload("".join(f"{id}\tquery {id}\n" for id in IDS)))
    return campaign


def column(campaign, name):
    return {topic["id"]: topic[name] for topic in campaign.get("topics/")["results"]}


def in_test(campaign):
    return {id for id, split in column(campaign, "split").items() if split == "test"}


def ask(campaign, step, **body):
    return campaign.owner.post(f"{campaign.path}splits/{step}/", **body)


def actions(campaign):
    return [event["action"] for event in campaign.get("audit/")["results"]]


def test_a_random_split_can_be_repeated_from_its_recorded_seed_as_the_manual_says(ten):
    state = ask(ten, "random", test_share=0.3).json()

    seed = state["split_origin"]["seed"]
    order = sorted(IDS, key=lambda id: hashlib.sha256(f"split {seed} {id}".encode()).hexdigest())
    assert in_test(ten) == set(order[:3])
    assert (state["dev"], state["test"], state["neither"]) == (7, 3, 0)
    assert ten.get("audit/")["results"][0]["detail"]["seed"] == seed


def test_a_seed_of_zero_is_a_seed(ten):
    assert ask(ten, "random", seed=0).json()["split_origin"]["seed"] == 0
    assert ask(ten, "folds", seed=0).json()["folds_origin"]["seed"] == 0


@pytest.mark.parametrize(("share", "size"), [(0.01, 1), (0.99, 9)])
def test_no_share_leaves_a_split_empty(ten, share, size):
    assert ask(ten, "random", test_share=share).json()["test"] == size


@pytest.mark.parametrize(
    ("step", "body", "cause"),
    [
        ("random", {"test_share": 30}, "as a fraction"),
        ("by-date", {"test_from": "2024-01-01"}, "No topic has a date"),
        ("by-date", {"test_from": "01/02/2024"}, "YYYY-MM-DD"),
        ("folds", {"folds": 11}, "more folds than topics"),
        ("seal", {}, "no test split"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(ten, step, body, cause):
    assert cause in ask(ten, step, **body).json()["detail"]
    assert ten.get("splits/")["neither"] == 10


def test_a_split_by_date_begins_on_its_day_and_leaves_out_undated_topics(ten):
    ten.do("traits/", file=upload("topic,date\nt0,2024-01-31\nt1,2024-02-01\nt2,2024-03-01\n"))

    state = ask(ten, "by-date", test_from="2024-02-01").json()

    assert (in_test(ten), state["dev"], state["neither"]) == ({"t1", "t2"}, 1, 7)
    assert "2024-01-31 to 2024-03-01" in ask(ten, "by-date", test_from="2024-01-31").text


def test_folds_are_even_and_stay_out_of_the_test_split_when_it_changes(ten):
    ask(ten, "folds", folds=3)
    assert sorted(Counter(column(ten, "fold").values()).values()) == [3, 3, 4]

    ask(ten, "random", test_share=0.4)

    folds = column(ten, "fold")
    assert {id for id in IDS if folds[id] is None} == in_test(ten)
    assert Counter(folds.values()) == {None: 4, 1: 2, 2: 2, 3: 2}


def test_a_split_and_folds_can_be_removed(ten):
    ask(ten, "random")
    ask(ten, "folds")

    ten.change("splits/folds/", "DELETE")
    state = ten.change("splits/", "DELETE")

    assert (state["neither"], state["folds"], state["split_origin"]) == (10, [], None)


def test_a_project_of_runs_and_qrels_splits_the_topics_of_its_qrels(campaign):
    campaign.do("runs/", file=upload(run_text("system", dict.fromkeys(IDS, "a"))))
    assert campaign.get("splits/")["neither"] == 10
    campaign.do("releases/", name="v1", file=upload("t1 0 a 1\nt2 0 a 1\n"))

    ask(campaign, "random")

    assert sorted(column(campaign, "split").values()) == ["dev", "test"]
    assert list(column(campaign, "split")) == ["t1", "t2"]


def test_no_path_changes_a_split_that_is_sealed(ten):
    ten.do("traits/", file=upload("topic,split,date\nt0,dev,2024-01-01\nt1,test,2023-01-01\n"))
    ask(ten, "seal")
    before = ten.get("topics/")
    files = [
        ("traits/", "topic,split,language\nt1,dev,de\n"),
        ("traits/", "topic,split\nt2,dev\n"),
        ("topics/", "id\tquery\tsplit\nt1\treworded\tdev\n"),
        ("topics/", "id\tquery\tsplit\nnew\tquery\tdev\n"),
    ]

    errors = [ten.job(path, file=upload(text))["error"] for path, text in files]
    errors.append(ask(ten, "random").text)
    errors.append(ask(ten, "by-date", test_from="2024-01-01").text)
    errors.append(ten.owner.send("DELETE", f"{ten.path}splits/").text)
    errors.append(ten.owner.browser().post("/projects/trial/splits/", {"action": "random"}).text)

    assert all("no topic" in error and "split can change" in error for error in errors)
    assert ten.get("topics/") == before


def test_an_upload_that_was_queued_before_the_seal_does_not_get_past_it(ten):
    ten.do("traits/", file=upload("topic,split\nt0,dev\nt1,test\n"))
    ten.owner.post(f"{ten.path}traits/", file=upload("topic,split\nt1,dev\n"))

    ask(ten, "seal")
    run_jobs()

    assert in_test(ten) == {"t1"}


def test_segments_can_change_under_a_seal(ten):
    ten.do("traits/", file=upload("topic,split\nt1,test\n"))
    ask(ten, "seal")

    assert ten.do("traits/", file=upload("topic,split,language\nt1,test,de\n"))["changed"] == 1


def test_opening_needs_a_confirmation_and_is_on_the_audit_trail_once(ten):
    ask(ten, "random")
    ask(ten, "seal")
    assert [ask(ten, "open", **body).status_code for body in ({}, {"confirm": False})] == [400] * 2
    assert ten.get("splits/")["sealed"]

    for _ in range(2):
        assert not ask(ten, "open", confirm=True, reason="Deadline").json()["sealed"]

    assert actions(ten)[:3] == ["test split opened", "test split sealed", "split changed"]
    opening = ten.get("audit/")["results"][0]
    assert (opening["actor"], opening["detail"]) == ("trial-owner", {"reason": "Deadline"})


def test_the_page_splits_seals_and_opens(ten):
    def send(action, **fields):
        body = {"action": action, **fields}
        return ten.owner.browser().post("/projects/trial/splits/", body, follow=True).text

    assert "with seed 7" in send("random", test_share="0.2", seed="7")
    assert "fold 2: 4 topics" in send("deal", folds="2", seed="")
    assert "Test split sealed" in send("seal")
    assert "Confirm this" in send("open")
    assert "Test split opened" in send("open", confirm="true")
