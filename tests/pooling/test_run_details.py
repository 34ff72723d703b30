"""A run's latency, cost and notes."""

import io

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from qrelsmith.formats.latency import read_latency
from tests.campaign import run_text, upload
from tests.remembering import remembered

RUN, PAGE = "runs/system/", "/projects/trial/runs/system/"
LATENCY = "topic,latency_ms\n1,10\n2,20\n3,120\nelsewhere,9000\n"


def run_file():
    return upload(run_text("system", dict.fromkeys("123", "a")))


@pytest.fixture
@remembered
def submitted(campaign):
    campaign.do("runs/", file=run_file(), team="Lab")
    return campaign


def details(run):
    return tuple(run[name] for name in ("latency_p50", "latency_p95", "cost", "notes"))


def test_details_come_with_the_upload_and_count_only_the_runs_topics(campaign):
    campaign.do("runs/", file=run_file(), latency_file=upload(LATENCY), cost=0, notes="On dev")

    # The 95th percentile lies nine tenths of the way from 20 to 120.
    assert details(campaign.get(RUN)) == (20, pytest.approx(110), 0, "On dev")
    file = campaign.owner.get(f"{campaign.path}latency/system/").content
    assert read_latency(io.BytesIO(file)) == {"1": 10, "2": 20, "3": 120}


def test_a_change_leaves_the_other_details_alone_and_null_removes_one(submitted):
    submitted.change(RUN, latency={"1": 5}, cost=2.5, notes="Grid of 12")
    body = encode_multipart(BOUNDARY, {"latency_file": upload("1\t7\n")})

    sent = submitted.owner.client.patch(f"/api/v1/{submitted.path}{RUN}", body, MULTIPART_CONTENT)

    assert details(sent.json()) == (7, 7, 2.5, "Grid of 12")
    assert details(submitted.change(RUN, latency=None, cost=None)) == (None,) * 3 + ("Grid of 12",)
    assert "system" not in str(submitted.get("audit/"))


def test_a_form_with_only_notes_keeps_the_latency(submitted):
    submitted.change(RUN, latency={"1": 5}, shown_to_all=True)
    body = encode_multipart(BOUNDARY, {"notes": "None"})

    sent = submitted.owner.client.patch(f"/api/v1/{submitted.path}{RUN}", body, MULTIPART_CONTENT)

    assert (sent.json()["latency_p50"], sent.json()["shown_to_all"]) == (5, True)


@pytest.mark.parametrize(
    "wrong", [{"cost": -1}, {"cost": "NaN"}, {"latency": {"1": -5}}, {"latency": {"01": 5}}]
)
def test_a_wrong_detail_is_refused_and_nothing_is_saved(submitted, wrong):
    refused = submitted.owner.send("PATCH", submitted.path + RUN, notes="Lost", **wrong)

    assert (refused.status_code, submitted.get(RUN)["notes"]) == (400, "")


def test_the_page_saves_and_shows_details_and_names_a_bad_line(submitted):
    browser = submitted.owner.browser()
    form = {"action": "details", "cost": "0.0004", "notes": "<b>By hand</b>", "team": "Lab"}

    refused = browser.post(PAGE, {**form, "latency_file": upload("1,10\n2,slow\n", "times.csv")})
    page = browser.post(PAGE, {**form, "latency_file": upload(LATENCY)}, follow=True).text

    assert "times.csv, line 2" in refused.text
    assert "p50 20 ms, p95 110" in page
    assert "0.0004 per thousand" in page
    assert "&lt;b&gt;By hand" in page
    assert "p50" not in browser.post(PAGE, {"action": "untime"}, follow=True).text


def test_only_its_team_and_owners_change_a_run_and_only_owners_its_team_or_audience(submitted):
    mate = submitted.add("mate", "researcher", team="lab")
    rival = submitted.add("rival", "researcher", team="Shop")

    def status(person, **body):
        return person.send("PATCH", submitted.path + RUN, **body).status_code

    assert [status(mate, cost=1), status(rival, cost=2)] == [200, 403]
    assert [status(mate, shown_to_all=True), status(mate, team="Shop")] == [403, 403]
    assert rival.browser().post(PAGE, {"action": "remove"}).status_code == 403
    assert status(mate, **{**submitted.get(RUN), "cost": 3}) == 200
    submitted.change(RUN, team="Shop")
    assert [status(mate, cost=1), status(rival, cost=2)] == [403, 200]


def test_the_same_run_again_says_that_its_details_were_not_taken(submitted):
    again = submitted.do("runs/", file=run_file(), cost=3)

    assert again["notes"][0].startswith("Its details are not changed.")
