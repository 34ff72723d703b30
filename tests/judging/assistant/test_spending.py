"""The cap, the pace, and stopping and going on without paying twice."""

from datetime import timedelta

import pytest
from django.utils import timezone

from judging.assistant import chat, labelling_job
from projects.models import Job, JobState
from tests.campaign import run_jobs, run_text, upload
from tests.judging.assistant.steps import KEY, PAIRS, Model, by_document, completion


def after_the_reply(monkeypatch, number, act):
    """On the job's own thread, before the reply is stored."""
    replies, read = [], chat.ChatJudge._read

    def reading(*arguments):
        replies.append(arguments)
        if len(replies) == number:
            act()
        return read(*arguments)

    monkeypatch.setattr(chat.ChatJudge, "_read", reading)


def test_the_cap_on_calls_counts_retries_and_holds_across_resumes(model):
    model.engine.in_turn(completion("1"), (503, b""), (503, b""), completion("1"))

    assert model.label(max_calls=3)["result"]["left"] == 4
    assert (len(model.asked), model.failures, model.latest["can_resume"]) == (3, {}, True)
    assert model.call("POST", f"labellings/{model.latest['id']}/resume/").status_code == 409

    model.resume(max_calls=5)
    assert len(model.asked) == 5

    assert model.resume(max_calls=99)["result"]["summary"] == "tiny has labelled 5 pairs."
    assert model.asked == [PAIRS[0], *[PAIRS[1]] * 3, *PAIRS[2:]]
    assert (model.latest["cost"], model.latest["can_resume"]) == (pytest.approx(1.0), False)


@pytest.mark.parametrize("told", [True, False])
def test_the_cost_stays_under_its_cap_though_every_call_takes_all_that_it_can(model, told):
    billed = []

    def greedy(request):
        sent = sum(len(each["content"].encode()) for each in request.json["messages"]) + 50
        billed.append(sent / 1e3 + request.json["max_tokens"] / 1e2)
        usage = (sent, request.json["max_tokens"]) if told else None
        return (500, b"") if len(billed) == 2 else completion("1", usage=usage)

    model.engine.answer = greedy

    assert model.label(max_cost=15)["result"]["left"]
    assert 10 < sum(billed) <= model.latest["cost"] <= 15
    model.resume(max_cost=20)
    assert 15 < sum(billed) <= model.latest["cost"] <= 20


def test_it_stops_where_the_endpoint_ignores_the_limit_on_tokens(model):
    model.engine.answer = completion("1", usage=(100, 5000))

    assert "more tokens than the request allows" in model.label(max_cost=1000)["error"]
    assert model.grades == {PAIRS[0]: 1}


def test_a_cap_on_the_cost_needs_prices(model):
    model.change(price_in=None, price_out=None)

    assert "max_cost" in model.call("POST", "labellings/", max_cost=1).json()


def test_it_keeps_to_its_rate_and_waits_as_long_as_it_is_told(model, clock):
    times, refusals = [], {2: (429, b"", {"Retry-After": "40"}), 4: (429, b"")}

    def limited(request):
        times.append(clock.now)
        return refusals.get(len(times)) or by_document(request)

    model.change(requests_per_minute=30)
    model.engine.answer = limited

    assert model.label()["result"]["labelled"] == 5
    assert times == pytest.approx([0, 2, 42, 44, 59, 61, 63])


@pytest.mark.parametrize(
    ("reply", "calls", "why"),
    [
        ((401, {"error": {"message": f"Bad key {KEY}"}}), 1, "Bad key [hidden]. Check the cred"),
        ((404, {"error": "model 'tiny' not found"}), 1, "not found. Check the address"),
        ((429, b"", {"Retry-After": "3600"}), 1, "asks for a wait"),
        ((429, {"error": {"message": "Out of quota"}}), 5, "Out of quota"),
    ],
)
def test_it_stops_at_once_where_no_pair_would_fare_better(model, reply, calls, why):
    model.engine.answer = reply

    assert why in model.label()["error"]
    assert (len(model.asked), model.failures, model.latest["cost"]) == (calls, {}, 0)

    model.engine.answer = by_document
    assert model.resume()["result"]["labelled"] == 5


def test_a_server_that_is_not_running_costs_nothing_and_fails_no_pair(model):
    model.engine.shutdown()
    model.engine.server_close()

    assert "No connection could be made" in model.label()["error"]
    assert (model.failures, model.latest["cost"]) == ({}, 0)


def test_what_is_sealed_or_excluded_during_a_pass_is_no_longer_sent(campaign, model, monkeypatch):
    campaign.do("traits/", file=upload("topic,split\n1,dev\n2,test\n"))

    def withhold():
        campaign.change("splits/seal/", "POST")
        campaign.owner.post(f"{campaign.path}exclusions/", topic="1", doc="b", reason="Private.")

    after_the_reply(monkeypatch, 1, withhold)
    model.label()

    assert model.asked == [("1", "a"), ("1", "c")]


def test_a_retry_that_is_turned_away_leaves_the_failure_as_it_was(model):
    model.engine.in_turn(completion("?"), completion("?"), (401, b""))
    model.label(depth=1)
    before = model.failures

    model.label(pairs="failures")

    assert (len(model.asked), len(before), model.failures) == (3, 2, before)


def test_it_stops_after_a_run_of_failures(model, monkeypatch):
    monkeypatch.setattr(labelling_job, "FAILURES_IN_A_ROW", 2)
    model.engine.in_turn(completion("?"), completion("1"), completion("?"))

    assert "2 pairs in a row failed" in model.label()["error"]
    assert model.asked == PAIRS[:4]


def test_a_cancelled_pass_keeps_the_reply_on_its_way_and_goes_on_from_there(model, monkeypatch):
    def cancel():
        assert model.call("DELETE").status_code == 409
        assert model.call("POST", "labellings/").status_code == 409
        assert model.campaign.get(model.path)["failed"] == 0
        assert model.campaign.owner.post(f"jobs/{model.latest['job']}/cancel/").status_code < 300

    after_the_reply(monkeypatch, 2, cancel)

    assert model.label()["error"] == "It was cancelled."
    assert model.grades.keys() == set(PAIRS[:2])
    model.resume()
    assert model.asked == PAIRS


def test_a_worker_that_dies_during_a_call_does_not_make_it_again(model, monkeypatch):
    def die():
        raise KeyboardInterrupt

    after_the_reply(monkeypatch, 2, die)
    with pytest.raises(KeyboardInterrupt):
        model.label()
    Job.objects.filter(state=JobState.RUNNING).update(heartbeat=timezone.now() - timedelta(hours=1))

    run_jobs()

    assert model.asked == PAIRS
    assert "may have been billed" in model.failures[PAIRS[1]]
    # Four calls as they were counted, and the lost one with at least its 256 tokens out.
    assert model.latest["cost"] > 4 * 0.2 + 2.56


def test_long_passes_take_turns_and_keep_their_jobs_id(campaign, model, monkeypatch):
    monkeypatch.setattr(labelling_job, "TURN_SECONDS", -1)
    second = Model(campaign, model.engine, model="small")
    second.call("POST", "labellings/", depth=1)

    assert model.label()["result"]["labelled"] == 5
    models = [request.json["model"] for request in model.engine.requests]
    assert models == ["small", "tiny", "small", *["tiny"] * 4]


def test_a_pass_goes_on_without_a_run_that_was_removed_and_takes_in_no_other(campaign, model):
    campaign.do("runs/", file=upload(run_text("other", {"1": ["a", "b", "c", "d"]})))
    model.label(max_calls=2)
    campaign.owner.send("DELETE", f"{campaign.path}runs/other/")
    campaign.do("runs/", file=upload(run_text("later", {"2": ["a"]})))

    notes = model.resume(max_calls=50)["result"]["notes"]

    assert model.asked == PAIRS
    assert notes == ["Left out, as they have been removed or renamed since it began: other."]


def test_calls_from_before_the_prices_were_given_count_towards_a_cap(model):
    model.change(price_in=None, price_out=None)
    model.label(max_calls=3)

    model.change(price_in=1000, price_out=10_000)

    assert model.latest["cost"] == pytest.approx(3 * 0.2)
