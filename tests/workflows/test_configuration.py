import re
import subprocess
import sys
from html import unescape

import pytest
import yaml

from monitoring import clock
from projects.models import AuditEvent
from tests.campaign import Campaign, run_jobs, run_text, upload
from tests.monitoring.log.scenes import NOW, whole_database
from tests.monitoring.scenes import watched
from tests.serving import environment_for, migrated
from tests.shared_data import shared

pytestmark = pytest.mark.django_db
PAGE = "/projects/trial/configuration/"
EVERYTHING = """\
slo:
  availability: {enabled: no, target: 0.999, window: 14d}
  topk_coverage: {k: 3, min_recall: 0.5}
  latency: {target_p95: 1.5s}
  error_budget: {burn_rate_alert: 6, critical_burn_rate: 14.4}
drift:
  covariate:
    features:
      - query_length
      - no
labeling:
  pooling: {depth: 010, contributors: [1e3, "007", on]}
  adjudication: {inter_annotator_metric: weighted_kappa, on_tie: lower}
experimentation:
  interleaving: {min_clicks: 80}
query_log: {retention: 40d}
alerts: {retention_days: 20}
runbooks:
  judged_share:
    first_step: queue_holes
    text: |
      Ask the search team.

      - Größe: [the SLOs](page:slos)
schedules:
  v2.canary: {every: 6h, level: 2, release: v1}
"""


def send(campaign, text, query="", name="s.yaml"):
    return campaign.owner.post(f"{campaign.path}configuration/{query}", file=upload(text, name))


def applied(campaign, text, query=""):
    answer = send(campaign, text, query)
    assert answer.status_code == 200, answer.content
    return answer.json()


def exported(campaign):
    return campaign.owner.get(f"{campaign.path}configuration/").text


def flat(tree, above=()):
    if not isinstance(tree, dict):
        return {above: tree}
    return {key: v for name in tree for key, v in flat(tree[name], (*above, name)).items()}


def test_the_shared_case_is_taken_as_it_is_and_exported_in_the_same_form(campaign):
    text = shared("cases/monitoring-config.yaml").read_text()

    told = applied(campaign, text)

    assert flat(yaml.safe_load(text)).items() <= flat(yaml.safe_load(exported(campaign))).items()
    assert "slo.latency.target_p95: from 1000ms to 200ms" in told["changes"]
    assert "retriever_v1, reranker_v2, historical_golds" in told["stays"][1]
    assert campaign.get()["agreement_metric"] == "cohens_kappa"
    assert applied(campaign, text)["changes"] == []


def test_values_are_read_as_they_are_typed_and_an_export_sets_up_another_project():
    campaign, other = watched().campaign, Campaign("other")
    other.do("releases/", name="v1", file=upload("1 0 a 2\n"))

    applied(campaign, EVERYTHING)

    found = yaml.safe_load(text := exported(campaign))
    assert found["labeling"]["pooling"] == {"depth": 10, "contributors": ["1e3", "007", "on"]}
    assert found["drift"]["covariate"]["features"] == ["query_length", "no"]
    assert found["slo"]["availability"] == {"enabled": False, "target": 0.999, "window": "14d"}
    assert found["slo"]["latency"]["target_p95"] == "1500ms"
    runbook = yaml.safe_load(EVERYTHING)["runbooks"]["judged_share"]["text"].strip()
    assert found["runbooks"] == {
        "judged_share": {"first_step": "queue_holes", "channel": "", "text": runbook}
    }
    schedules = campaign.get("monitoring/schedules/")["results"]
    assert [(each["name"], each["every"]) for each in schedules] == [
        ("live", "1d"),
        ("v2.canary", "6h"),
    ]
    assert applied(campaign, text)["changes"] == applied(campaign, EVERYTHING)["changes"] == []
    applied(other, text)
    assert exported(other) == text


@clock.held_at(NOW)
def test_a_preview_tells_what_applying_does_and_leaves_no_trace():
    campaign = watched().campaign
    before = whole_database()

    told = applied(campaign, EVERYTHING, "?preview=true")

    assert whole_database() == before
    assert "slo.availability.enabled: from true to false" in told["changes"]
    assert any(each.startswith("The log loses 0 queries") for each in told["changes"])
    assert sum(bool(re.match(r"\S+: ", each)) for each in told["changes"]) == 19
    assert applied(campaign, EVERYTHING) == told


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("slo:\n  latency:\n    target_p59: 2s", "line 4: unknown key slo.latency.target_p59 (did"),
        ("labelling: {}\nx: 1", "labelling (did you mean labeling?). Also line 3: unknown key x"),
        ("alerts: {retention_days: 9}", "line 2: alerts is given twice"),
        ("slo:\n  latency: 200ms", "line 3: slo.latency takes keys"),
        ("slo:\n  latency: {target_p95: 200}", "line 3: slo.latency.target_p95: Give a number and"),
        ("slo:\n  topk_coverage:\n    k: 5\n    target: 99", "line 5: slo.topk_coverage.target: "),
        ("slo:\n  topk_coverage:\n    target: 0,99", "line 4: slo.topk_coverage.target: "),
        ("slo:\n  topk_coverage:\n    target:", "line 4: slo.topk_coverage.target: "),
        ("slo: {error_budget: {burn_rate_alert: 9}}", "slo.error_budget: The critical burn rate"),
        ("drift: {concept: {method: ks_test}}", "The only method is classifier_based."),
        ("labeling: {adjudication: {inter_annotator_metric: x}}", "It takes krippendorffs_alpha, "),
        ("labeling: {pooling: {depth: 1.000}}", "line 2: labeling.pooling.depth: Write it with no"),
        ("labeling: {pooling: {contributors: [[a]]}}", "must be a plain value"),
        ("labeling: {pooling: {depth: {a: 1}}}", "labeling.pooling.depth must be a plain value"),
        ("labeling: {pooling: {depth: !env DEPTH}}", "tags such as '!env'"),
        ('labeling: {pooling: {contributors: ["\\ud800"]}}', "an escape that is no character"),
        ("schedules:\n  nightly:", "line 3: schedules.nightly takes keys"),
        ("schedules: {'a  b': {every: 1h}}", "spare spaces"),
        ("schedules: {a: {endpoint: es}}", "schedules.a.endpoint: There is no endpoint 'es'"),
        ("slo:\n\tlatency: {}", "indent with spaces"),
        ("---\nslo: {}", "a single document"),
        ("slo: \x07", "line 2: there is a control character"),
        ("slo: " + "[" * 5000, "nested too deeply"),
        ("labeling: {pooling: {contributors: [" + "a," * 201 + "]}}", "over 200 entries"),
        ("#" * 600_000, "s.yaml"),
    ],
    ids=lambda value: value[:24],
)  # fmt: skip
def test_a_fault_is_named_and_nothing_is_applied(campaign, text, told):
    answer = send(campaign, "alerts: {retention_days: 5}\n" + text)

    assert answer.status_code == 400
    assert told in answer.json()["detail"]
    assert yaml.safe_load(exported(campaign))["alerts"] == {"retention_days": 400}


@pytest.mark.parametrize("text", ["", "# only a comment\n", "- slo\n", "topic\tquery\n"])
def test_a_file_of_another_kind_is_refused(campaign, text):
    assert send(campaign, text).status_code == 400


def test_the_page_shows_a_files_changes_and_then_applies_them(campaign):
    browser, text = campaign.owner.browser(), "\ufefflabeling:\r\n  pooling:\r\n    depth: 7\r\n"

    asked = browser.post(PAGE, {"text": exported(campaign), "file": upload(text, "s.yaml")})

    assert "labeling.pooling.depth: from 50 to 7" in asked.text
    assert "depth: 50" in browser.get(PAGE, {"download": ""}).text
    kept = unescape(re.search(r'name="text" value="([^"]*)"', asked.text)[1])
    done = browser.post(PAGE, {"text": kept, "confirmed": "yes"}, follow=True)
    assert "The settings are applied." in done.text
    assert "depth: 7" in done.text
    refused = browser.post(PAGE, {"text": "\nslo: 1"}).text
    assert "Settings, line 2: slo takes keys" in refused


def test_a_new_pool_begins_with_the_defaults(campaign):
    campaign.stock({"t": ["a", "b", "c"]}, tag="old")
    campaign.do("runs/", file=upload(run_text("new", {"t": ["c", "b", "a"]})))
    campaign.do("releases/", name="gold", file=upload("t 0 b 2\n"))
    applied(campaign, "labeling: {pooling: {depth: 1, contributors: [new, gold, later]}}")
    run_jobs()

    page = campaign.owner.browser().get("/projects/trial/pools/new/").text

    assert re.findall(r'name="(?:runs|releases)" value="(\w+)" checked', page) == ["new", "gold"]
    assert "no run or release is called later yet" in page
    assert campaign.do("pools/")["items"] == 2  # The top result of each run.
    assert "new" not in str(list(AuditEvent.objects.filter(action__contains="defaults").values()))


def test_the_commands_apply_and_print_settings(tmp_path):
    folder, file = migrated(tmp_path / "data"), tmp_path / "s.yaml"
    file.write_text("slo:\n  topk_coverage:\n    k: 5\n")
    script = f"""
from pathlib import Path
from qrelsmith_site.cli import main
from qrelsmith_site.data_folder import open_installation
open_installation(Path({str(folder)!r}))
from projects.accounts import create_user
from projects.models import AuditEvent
from workflows.setting_up import create_project
create_project(create_user("owner"), slug="p", name="P")
def run(*words):
    print("exit", main([*words, "--data", {str(folder)!r}]), flush=True)
for more in (["--dry-run"], [], []):
    run("apply", {str(file)!r}, "--project", "p", *more)
run("apply", {str(file)!r}, "--project", "q")
print(*AuditEvent.objects.filter(action="objective changed").values_list("actor"), flush=True)
run("settings", "--project", "p")
"""

    ran = subprocess.run(
        [sys.executable, "-c", script], env=environment_for(folder), capture_output=True, text=True
    )

    change = "slo.topk_coverage.k: from 10 to 5"
    told = [change, "exit 0", change, "exit 0", "exit 0", "exit 2", "(None,)"]
    lines = ran.stdout.splitlines()
    assert lines[: len(told)] == told, ran.stderr
    assert yaml.safe_load("\n".join(lines[len(told) : -1]))["slo"]["topk_coverage"]["k"] == 5
    assert "no project with the short name 'q'" in ran.stderr
