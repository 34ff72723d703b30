"""No page or API read takes more queries because its project holds more."""

from collections import Counter

from django.db import connection
from django.test.utils import CaptureQueriesContext

from monitoring.alerts.patterns import Pattern, Severity
from monitoring.alerts.raising import Finding, report
from monitoring.drift.watching import check_kind
from tests.campaign import body_of, run_jobs, run_text, upload
from tests.evaluation.sampling import project_of
from tests.judging.steps import labels_file, vote
from tests.qrelsmith_site import routes, surroundings
from tests.qrelsmith_site.monitoring_scene import channel_of, pushed, schedule_of, send
from tests.qrelsmith_site.test_access import ROLES, Scene, clients_of

SEARCHES = ("items", "judgments", "comments", "grades", "documents")


def grow(scene, caller, step, more):
    """More of everything, with disputes and rulings among it."""
    campaign, names = scene.campaign, [f"{step}-{number}" for number in range(more)]
    campaign.stock(dict.fromkeys(["1", *names], names), tag=f"stock-{step}")
    for place, name in enumerate(names):
        ranked = {"1": [*names[place:], "z"], name: names}
        campaign.do("runs/", file=upload(run_text(f"run-{name}", ranked)), team=f"Team {name}")
    campaign.do("pools/", depth=more, judgments_per_item=2)
    votes = [(t, d, f"voter-{n}", 3 * (n == d)) for t in names for d in names for n in names]
    campaign.do("labels/", file=labels_file(votes))
    for name in names:
        vote(campaign, campaign.add(f"person-{name}", "assessor"), 1, comment="Why not")
        vote(campaign, caller.person, 2)
    dispute = campaign.next_dispute(campaign.owner)["id"]
    assert campaign.owner.post(f"disputes/{dispute}/ruling/", grade=1).status_code == 201
    campaign.do("documents/", file=upload("".join(f"{name}\tchanged\n" for name in names)))
    for name in names:
        surroundings.endpoint_of(campaign, f"Team {name}")
    surroundings.querying_of(campaign, scene.ids["endpoints"])
    spend_more(scene, names)
    watch_more(scene, names)
    campaign.do("releases/", name=f"grown-{step}", provisional=True)


def spend_more(scene, names):
    """More models and labellings, and more pools of the kinds that have a card of their own."""
    campaign, runs = scene.campaign, [f"run-{name}" for name in names]
    for name in names:
        campaign.do("models/import/", file=upload(f"{name} 0 {name} 1\n"), model=name)
        campaign.job(f"models/{scene.ids['models']}/labellings/", runs=runs, max_calls=1)
    for strategy in ("sampled", "adaptive"):
        docs = [f"{strategy}-{name}" for name in names]
        campaign.stock({"1": docs}, tag=docs[0])
        made = campaign.do("pools/", strategy=strategy, budget=100, runs=[docs[0], *runs])
    # A pool that goes on is asked what it waits for. Few do at once, in a project of any size.
    campaign.do(f"pools/{made['pool']}/stop/")
    campaign.do("label-drift/", size=1, judgments_per_item=1, seed=1)


def watch_more(scene, names):
    """More schedules, checks, notes, segments, channels, reports, and alerts of either state."""
    campaign, ids, project = scene.campaign, scene.ids, project_of(scene.campaign)
    for name in names:
        channel_of(campaign, name)
        for schedule in (schedule_of(campaign, name), ids["schedules"]):
            pushed(campaign, schedule, {"1": ["z", f"live-{name}"]})
        send(campaign, "POST", "deploys/", text=name)
        send(campaign, "POST", "log/", events=[{"id": name, "query": name, "segments": [name]}])
        send(campaign, "POST", f"alerts/{ids['alerts']}/acknowledge/", note=name)
        finding = Finding(Severity.WARNING, Pattern.DRIFT, name, name)
        for found in (finding, None, finding):
            report(project, name, found)
    schedule_of(campaign, f"of {names[0]}", endpoint=ids["endpoints"])
    check_kind(project, "covariate")


def queries_by_address(scene, caller):
    api, pages = clients_of(caller)
    addresses = [scene.address(route, caller) for route in routes.RULES if _is_read(route)]
    addresses += [f"/projects/grown/search/?kind={kind}" for kind in SEARCHES]
    counts = {}
    for address in addresses:
        client = api if address.startswith("/api/") else pages
        # The first visit may score runs, fill a cache, or ask a job for figures.
        client.get(address)
        run_jobs()
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as queries:
            body_of(answer := client.get(address))
        if answer.status_code == 200:
            counts[address] = Counter(each["sql"].partition(" WHERE ")[0] for each in queries)
    return counts


def _is_read(route):
    return "GET" in routes.RULES[route] and not route.startswith(("demo/", "link/", "sign-in/"))


def test_no_read_takes_more_queries_in_a_larger_project(db):
    scene = Scene("grown")
    caller = scene.member(*ROLES)
    grow(scene, caller, "first", 2)
    before = queries_by_address(scene, caller)

    grow(scene, caller, "second", 5)
    after = queries_by_address(scene, caller)

    assert len(before.keys() & after.keys()) > 150
    grown = [
        f"{address}: {more} more of ...{query[-90:]}"
        for address in sorted(before.keys() & after.keys())
        for query, more in (after[address] - before[address]).items()
        if after[address].total() > before[address].total()
    ]
    assert not grown, "\n".join(grown)
