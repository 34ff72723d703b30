import csv
import io
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from prometheus_client.parser import text_string_to_metric_families

from monitoring import clock
from monitoring.log.ingesting import ingest
from monitoring.models.schedules import Check
from monitoring.models.watch import Watch
from monitoring.schedules.schedules import add_schedule
from tests.campaign import empty_campaign, upload
from tests.monitoring.scenes import HOUR, START, watched
from tests.remembering import remembered

pytestmark = pytest.mark.django_db

NOW, PAGE = START + 3 * HOUR, "/projects/trial/monitoring/"
ODD = 'q="<b>\\n'


@pytest.fixture(autouse=True)
def at_a_known_time():
    with clock.held_at(NOW):
        yield


@remembered
def served():
    """Two good checks, and latencies of 1 to 100 ms, with 2 errors and 3 of 4 thumbs up."""
    scene = watched()
    scene.check(START + HOUR)
    scene.check(START + 2 * HOUR)
    thumbs = {1: "up", 2: "up", 3: "up", 4: "down"}
    events = [
        {"id": str(n), "time": NOW - timedelta(minutes=20), "query": "q", "latency_ms": n}
        | {"error": n > 98, "thumbs": thumbs.get(n), "segments": [ODD] * (n <= 10)}
        for n in range(1, 101)
    ]
    ingest(scene.member, events)
    return scene


def page_of(scene, **query):
    response = scene.campaign.owner.browser().get(PAGE, query)
    assert response.status_code == 200
    return response.text


def headlines(page):
    return dict(re.findall(r"<h3>([^<]*)</h3>\s*<p><strong>([^<]*)", page))


def scraped(scene):
    response = scene.campaign.owner.get("projects/trial/monitoring/metrics/")
    assert response["Content-Type"].startswith("text/plain; version=0.0.4")
    samples = [s for each in text_string_to_metric_families(response.text) for s in each.samples]
    assert {sample.labels["project"] for sample in samples} == {"trial"}

    def value(name, **labels):
        named = [sample for sample in samples if sample.name == f"qrelsmith_{name}"]
        found = [sample.value for sample in named if labels.items() <= sample.labels.items()]
        assert len(found) <= 1
        return found[0] if found else None

    return value


def test_the_page_and_prometheus_give_the_same_worked_figures():
    scene = served()

    page, value = page_of(scene, period="24h"), scraped(scene)

    # Grades 2 and 1 at ranks 1 and 3, of an ideal 2, 1, 1, 1: 2.5 / 3.5616.
    assert headlines(page) == {
        "Availability": "98.00%", "Latency": "95 ms", "Burn rate": "2.0", "Recall@10": "0.500",
        "Judged share": "30%", "MRR@10": "1.000", "Precision@10": "0.200", "nDCG@10": "0.702",
        "Thumbs up": "75%", "Queries": "100",
    }  # fmt: skip
    day = {"window": "24h", "segment": ""}
    assert value("log_availability_ratio", **day) == 0.98
    assert value("log_latency_seconds", percentile="95", **day) == 0.095
    assert value("log_satisfaction_ratio", **day) == 0.75
    assert value("log_queries", **day) == 100
    assert value("log_queries", window="1h", segment=ODD) == 10
    assert value("slo_burn_rate", objective="availability", window="long") == 2
    names = ("recall", "judged_ratio", "mrr", "precision", "ndcg")
    measures = [value(f"check_{name}", schedule="live", k="10") for name in names]
    assert measures == pytest.approx([0.5, 0.3, 1, 0.2, 0.702], abs=5e-4)
    assert (value("gate_open"), "Gate open" in page) == (1, True)


def test_a_latency_of_many_seconds_is_written_out():
    scene = watched()
    scene.check(START + HOUR)
    Check.objects.update(latency=12_345.0)

    assert "p95 of checks: 12,345.0 ms" in page_of(scene)


def test_an_outage_is_shaded_and_no_figure_falls_to_zero():
    scene = watched()
    scene.check(START + HOUR)
    for at in (START + 2 * HOUR, NOW):
        Check.objects.create(schedule=scene.schedule, at=at, outage=True, queries=10, errors=10)

    page, value = page_of(scene), scraped(scene)
    told = scene.campaign.get("monitoring/dashboard/")

    assert headlines(page)["Recall@10"] == "\N{EN DASH}"
    assert headlines(page)["Availability"] == "0.00%"
    assert 'class="event outage"' in page
    assert [(e["kind"], e["start"]) for e in told["events"]] == [("outage", "2026-03-02T02:00:00Z")]
    assert [s["checks"]["mean"]["recall"] for s in told["steps"] if s["checks"]] == [0.5, None]
    assert value("check_outage") == 1
    for unknown in ("check_recall", "log_latency_seconds", "log_availability_ratio"):
        assert value(unknown) is None
    assert value("slo_budget_left_ratio", objective="satisfaction") is None


def test_an_outage_ends_with_the_next_answer_though_no_check_was_due():
    scene = watched()
    for at in (START + HOUR, START + 1.5 * HOUR):
        Check.objects.create(schedule=scene.schedule, at=at, outage=True, queries=10, errors=10)
    Check.objects.create(schedule=scene.schedule, at=START + 1.25 * HOUR, queries=10)

    events = scene.campaign.get("monitoring/dashboard/")["events"]

    spans = [(e["start"][11:16], e["end"][11:16]) for e in events if e["kind"] == "outage"]
    assert spans == [("01:30", "03:00"), ("01:00", "01:15")]  # The later one lasts until now.


def test_a_first_day_is_shown_by_itself_and_later_a_week():
    scene = watched()
    scene.check(START + HOUR)
    assert "Steps of 15 minutes" in page_of(scene)
    with clock.held_at(START + 26 * HOUR):
        assert "Steps of 2 hours" in page_of(scene)


def test_the_line_on_top_follows_the_system():
    scene = watched()
    assert "No objective has recent observations." in page_of(scene)
    scene.check(START + HOUR)
    assert "All is well: 1 of 1 objective met" in page_of(scene)

    scene.check(NOW, bad=10)

    page, value = page_of(scene), scraped(scene)
    assert "1 alert is open. Coverage: budget spent." in page
    assert "Gate closed" in page
    assert "Quality fell" in page
    assert (value("gate_open"), value("open_alerts", severity="critical")) == (0, 1)
    overview = scene.campaign.owner.browser().get("/projects/trial/").text
    assert re.search(r"<strong>1</strong>\s*<span class=\"hint\">open alert<", overview)


def test_new_documents_make_the_golden_set_stale_and_not_quality_fall():
    scene = watched()
    scene.check(START + HOUR)
    scene.check(NOW, stale=6)

    page = page_of(scene)

    assert "The golden set is stale" in page
    assert "Quality fell" not in page
    assert scraped(scene)("check_stale") == 1


def test_a_bad_hour_keeps_its_place_in_the_numbers_of_a_year():
    scene = served()
    scene.check(NOW, bad=10, jobs=False)

    sent = scene.campaign.owner.browser().get(PAGE, {"period": "1y", "export": "true"})

    *earlier, last = csv.DictReader(io.StringIO(sent.text))
    assert (len(earlier), {row["recall"] + row["p95_ms"] for row in earlier}) == (121, {""})
    assert float(last["recall"]) == pytest.approx(1 / 3)
    told = [last[name] for name in ("lowest_recall", "checks", "queries", "p50_ms", "until")]
    assert told == ["0.0", "3", "100", "50.0", "2026-03-02T03:00:00Z"]


def test_a_segment_and_a_schedule_can_be_chosen_and_their_names_stay_text():
    scene = served()
    add_schedule(scene.member, name=ODD)

    page = page_of(scene, segment=ODD, schedule=ODD)

    assert headlines(page)["Latency"] == "10 ms"
    assert "has no check yet" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("name", "why"),
    [("period", "not a valid choice"), ("segment", "no segment"), ("schedule", "no schedule")],
)
def test_an_unknown_choice_is_refused_and_not_passed_over(name, why):
    owner = served().campaign.owner

    for response in (
        owner.browser().get(PAGE, {name: "x"}),
        owner.get("projects/trial/monitoring/dashboard/", **{name: "x"}),
    ):
        assert (response.status_code, why in response.text) == (400, True)


def test_a_deploy_note_marks_the_charts():
    browser = served().campaign.owner.browser()

    page = browser.post(f"{PAGE}?period=30d", {"text": "<b>v2"}, follow=True)

    assert page.redirect_chain == [(f"{PAGE}?period=30d", 302)]
    assert page.text.count("2 Mar 2026, 03:00 UTC: &lt;b&gt;v2") == 10
    assert "may not be blank" in browser.post(PAGE, {"text": " "}).text


def test_only_a_simulated_history_stays_in_view_once_it_has_ended():
    scene = served()
    with clock.held_at(NOW + timedelta(days=60)):
        assert headlines(page_of(scene))["Latency"] == "\N{EN DASH}"
        Watch.objects.update(simulated=True)
        assert headlines(page_of(scene))["Latency"] == "95 ms"


def test_an_empty_dashboard_gives_the_next_step_and_the_tab_comes_with_a_release():
    campaign = empty_campaign()
    browser, tab = campaign.owner.browser(), f'<a href="{PAGE}">Monitor</a>'
    assert "Make or upload a release" in browser.get(PAGE).text
    assert tab not in browser.get("/projects/trial/").text

    campaign.do("releases/", name="v1", file=upload("1 0 d 1\n"))

    assert "Add a schedule" in browser.get(PAGE).text
    assert tab in browser.get("/projects/trial/").text
    assert 'aria-current="page">Monitor' in browser.get(f"{PAGE}alerts/").text


def test_assessors_and_strangers_get_no_figures(client):
    assessor = served().campaign.add("ann", "assessor")

    for path in ("metrics", "dashboard"):
        assert assessor.get(f"projects/trial/monitoring/{path}/").status_code == 403
        assert client.get(f"/api/v1/projects/trial/monitoring/{path}/").status_code == 401


def test_more_history_takes_no_more_queries():
    scene = served()
    browser, counts = scene.campaign.owner.browser(), []
    for hours in (range(1, 3), range(3, 9)):
        for hour in hours:
            scene.check(START - hour * HOUR, jobs=False)
            scene.project.notes.create(text="deployed", at=START - hour * HOUR)
        with CaptureQueriesContext(connection) as queries:
            browser.get(PAGE)
        counts.append(len(queries))

    assert counts[0] == counts[1]
