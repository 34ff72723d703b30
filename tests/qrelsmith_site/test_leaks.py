"""Every route, walked by someone from whom something is kept.

Each walk is made in two projects that differ only in the secret, and must read the same in both.
A walk with nothing kept back shows that the secret would have been noticed.
"""

import io
import re
import zipfile
from contextlib import contextmanager

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from judging.models import Assessor
from judging.models.assistant import Labeller, ModelLabel
from monitoring.models.alerts import Alert
from monitoring.models.schedules import Check, Schedule
from monitoring.schedules.requests import PUSH
from pooling.models import Pool
from pooling.models.endpoints import Endpoint, Querying
from projects.models import Project
from tests.campaign import Campaign, body_of, run_jobs, run_text, upload
from tests.evaluation.sampling import pairs_in
from tests.judging.assistant.steps import give_roles
from tests.judging.steps import labels_file
from tests.qrelsmith_site import routes, surroundings
from tests.qrelsmith_site.monitoring_scene import pushed, schedule_of
from workflows.exports.qrels_files import FORMATS

TOPICS, DOCS = ("d1", "d2", "d3", "t1", "t2"), "abc"
HOLES = "defg"  # Below the first pool's depth.
SPLIT = "topic,split,language\nd1,dev,de\nd2,dev,en\nd3,dev,en\nt1,test,de\nt2,test,en\n"
# What a route is asked beside its bare address.
QUERIES = (
    "",
    "?csv&export=csv&split=test",
    "?release=given&baseline=base&run=mine&topic=t1&per_topic=true",
    "?baseline=base&run=theirs&topic=d1",
)
# Asked only where they mean something, since each walk takes a while.
OWN_QUERIES = {
    "item/": ("?topic=t1&doc=a", "?topic=d1&doc=b"),
    "search/": ("?kind=grades", "?kind=grades&grade=3&release=given", "?q=t1"),
    "search/csv/": ("?kind=grades",),
    "estimates/": (
        "",
        "?export=csv",
        "?split=all&method=model_based",
        "?method=prediction_powered",
    ),
    "trust/": ("", "?export=topics", "?export=runs&split=all", "?release=given&split=test"),
    "releases/<str:name>/trust/": ("", "?export=unique", "?split=test"),
    "diff/": ("", "?split=all", "?view=topics", "?view=lines", "?view=lines&topic=t1", "?csv=1"),
    "releases/<str:name>/bundle/": ("", "?text=false"),
    "releases/<str:name>/export/": [
        f"?format={each}{'&index=i' * (each == 'rank-eval')}" for each in FORMATS
    ],
}
TAKES_NO_QUERY = re.compile(
    "/(endpoints|queryings|corpus|stale|archive|terms|formats|judgments|models|label-drift|repool"
    "|holes|pool|sample|sampled-qrels|model-qrels|monitoring|configuration)/"
)
MINE, THEIRS = (f"00000000-0000-4000-8000-00000000000{number}" for number in (1, 2))
NAMED = {
    "projects": ["trial"],
    "topics": ["t1"],
    "pools": ["1"],
    **{folder: ["walker"] for folder in ("people", "members", "allocations")},
    "releases": ["given", "frozen"],
    **{folder: ["mine", "theirs"] for folder in ("runs", "latency", "scores")},
    "endpoints": [MINE, THEIRS],
    "queryings": [THEIRS],
    **{folder: [MINE] for folder in ("models", "schedules", "checks", "alerts")},
    **{folder: [MINE] for folder in ("channels", "deploys", "reports")},
    "runbooks": ["recall_only"],
}
# Accounts hold nothing of a project. Assignments, decisions and receipts have tests of their own.
NOT_WALKED = {
    "known-answers",
    "assessors",
    "link",
    "links",
    "demo",
    "tokens",
    "users",
    "invitations",
}
NOT_WALKED |= {"judge", "assignments", "decisions", "receipts"}
# The walker is refused these, whatever they name.
NOT_WALKED |= {"teams", "imports", "imported-assessors", "corrections", "questions", "wordings"}
NOT_WALKED |= {"accounts", "corpora", "hosts", "holes", "label-drift", "labellings"}
BY_CHANCE = re.compile(
    "|".join(
        [
            r'name="csrfmiddlewaretoken" value="\w+"',
            r'"(assessor|adjudicator|token|provenance_sha256)": ?"\w+"',
            r'"assessors": \[[^]]*]',
            r"[\da-f]{64}  (manifest\.json|provenance\.jsonl|data-card\.md)",
            r'"queue_seed": \d+',
            r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}",
            r"<time.*?</time>|\d{4}-\d\d-\d\d[T ][\d:.+Z]+|\d+ \w+ \d{4}, \d\d:\d\d(:\d\d)?",
        ]
    )
)


def build(*, test_grade=0, their_runs=("theirs",), roles=("researcher",), queried=False, **model):
    campaign = Campaign()
    Project.objects.update(seed=1)
    person = campaign.add("walker", *roles, team="Lab")
    campaign.stock(dict.fromkeys(TOPICS, DOCS + HOLES), tag="base")
    campaign.do("traits/", file=upload(SPLIT))
    campaign.change("runs/base/", shown_to_all=True)
    mine = run_text("mine", dict.fromkeys(TOPICS, DOCS[::-1] + HOLES[::-1]))
    person.post(f"{campaign.path}runs/", file=upload(mine), latency_file=upload("d1,5\n"))
    for tag in their_runs:
        theirs = upload(run_text(tag, dict.fromkeys(TOPICS, "bca")))
        campaign.do("runs/", file=theirs, team=f"Team {tag}", latency_file=upload("d1,7\n"))
    grades = {topic: test_grade if topic.startswith("t") else 2 for topic in TOPICS}
    qrels = "".join(f"{topic} 0 c {grade}\n{topic} 0 b 1\n" for topic, grade in grades.items())
    campaign.do("releases/", name="given", file=upload(qrels))
    campaign.do("pools/", depth=3, seed=1, teams=["Lab", *(f"Team {tag}" for tag in their_runs)])
    votes = [(topic, "a", by, grade) for topic, grade in grades.items() for by in ("x", "y")]
    votes += [(topic, "b", "x", 0) for topic in TOPICS]
    votes += [("d1", "b", "y", 3), ("t1", "b", "y", 2 + test_grade // 3)]
    campaign.do("labels/", file=labels_file(votes))
    campaign.rule_all(campaign.owner, lambda topic, doc: grades[topic])
    sample_and_label(campaign, grades, **model)
    watch(campaign, person, their_runs)
    campaign.do("releases/", name="frozen", provisional=True, fill_with="labeller")
    for team, fixed in [("Lab", MINE), *((f"Team {tag}", THEIRS) for tag in their_runs)]:
        made = surroundings.endpoint_of(campaign, team, name=f"engine of {team}")
        Endpoint.objects.filter(public_id=made).update(public_id=fixed)
    surroundings.allowed_host()
    if queried and their_runs:  # Its latencies differ each time, so it must be out of sight.
        made = surroundings.querying_of(campaign, THEIRS)
        Querying.objects.filter(public_id=made).update(public_id=THEIRS)
    return campaign, person


def sample_and_label(campaign, grades, **model):
    """People grade a sample of the holes, and a model all. On t1, both hold the secret."""
    drawn = campaign.do("pools/", strategy="sampled", budget=10, runs=["base", "mine"], seed=1)
    holes = sorted(pair for pair in pairs_in(campaign, drawn["pool"]) if pair[1] in HOLES)
    campaign.do("labels/", file=labels_file((t, doc, "x", grades[t]) for t, doc in holes))
    made = surroundings.labeller_of(campaign, ["base"], **model)["models"]
    Labeller.objects.filter(public_id=made).update(public_id=MINE)
    ModelLabel.objects.filter(topic__key="t1", grade__isnull=False).update(grade=grades["t1"])


def watch(campaign, person, their_runs):
    """The walker pushes a run that sinks c. On t1 and t2, whether that matters is the secret."""
    schedule = schedule_of(campaign, " ".join(["live", *their_runs]), release="given")
    pushed(campaign, schedule, dict.fromkeys(TOPICS, "bca"))
    worse = upload(run_text("live", dict.fromkeys(TOPICS, "hijklmnopbc")))
    sent = person.post(f"{campaign.path}monitoring/schedules/{schedule}/runs/", file=worse)
    assert sent.status_code == 202, sent.content
    run_jobs()
    pool = Pool.objects.get(number=campaign.do("monitoring/holes/")["pool"])
    Pool.objects.filter(pk=pool.pk).update(choice=pool.choice | {"seed": 1})
    for model in (Schedule, Check, Alert):
        model.objects.filter(pk=model.objects.latest("pk").pk).update(public_id=MINE)


def addresses(campaign, queries):
    ruled = sorted(campaign.get("disputes/ruled/")["results"], key=lambda each: each["topic"])
    jobs = campaign.get("jobs/")["results"]
    named = NAMED | {
        "disputes": [each["id"] for each in ruled],
        "jobs": [job["id"] for job in jobs if job["title"].endswith(("given", "frozen"))]
        + [job["id"] for job in jobs if job["title"].startswith(PUSH.title)],
    }
    for route in routes.routes_in_the_url_conf():
        folders = re.findall(r"([\w-]+)/<.+?>", route)
        if folders and NOT_WALKED.isdisjoint(folders):
            filled = [route]
            for folder in folders:
                filled = [re.sub("<.+?>", n, r, count=1) for r in filled for n in named[folder]]
            usual = [""] if TAKES_NO_QUERY.search(route) else queries
            asked = OWN_QUERIES.get(route.partition(routes.P)[2], usual)
            yield from (f"/{each}{query}" for each in filled for query in asked)


def text_of(answer):
    body = body_of(answer)
    if answer.get("Content-Type") == "application/zip":
        bundle = zipfile.ZipFile(io.BytesIO(body))
        body = b"".join(map(bundle.read, bundle.namelist()))
    text = BY_CHANCE.sub("", body.decode(errors="backslashreplace"))
    # Votes are listed in the order of their assessors' random keys.
    text = re.sub(r'"votes": ?\[.*?]', lambda votes: "".join(sorted(votes[0])), text)
    return f"{answer.status_code} {answer.get('Content-Disposition')} {text}"


@contextmanager
def built_and_undone(**circumstances):
    with transaction.atomic(), connection.cursor() as cursor:
        # Both projects must get the same ids, and PostgreSQL does not roll its counters back.
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)
        yield build(**circumstances)
        transaction.set_rollback(True)


def read_by(person, listed):
    """A first visit asks a job for the figures that are always kept."""
    browser, listed = person.browser(), list(listed)
    for address in filter(re.compile("/estimates/|/agreement/$").search, listed):
        browser.get(address)
    run_jobs()
    return [(each, text_of(browser.get(each))) for each in listed]


def walks(keep_back, **circumstances):
    """What the walker reads before and after `keep_back`."""
    with built_and_undone(**circumstances) as (campaign, person):
        before = read_by(person, addresses(campaign, [""]))
        keep_back(campaign)
        return before, read_by(person, addresses(campaign, QUERIES))


def differing(first, second):
    pairs = zip(first, second, strict=True)
    return {address for (address, one), (_, other) in pairs if one != other}


def test_nothing_that_a_sealed_researcher_reads_depends_on_the_test_grades(db):
    def seal(campaign):
        campaign.change("splits/seal/", "POST")

    roles = ("researcher", "adjudicator")
    (open_low, low), (open_high, high) = (walks(seal, test_grade=g, roles=roles) for g in (0, 3))

    assert differing(low, high) == set()
    assert differing(open_low, open_high) >= {
        "/api/v1/projects/trial/jobs/",
        "/api/v1/projects/trial/agreement/",
        "/api/v1/projects/trial/releases/given/scores/",
        "/projects/trial/releases/frozen/bundle/",
        "/projects/trial/releases/frozen/bundle/?text=false",
        "/projects/trial/releases/frozen/export/?format=parquet",
        "/api/v1/projects/trial/releases/given/export/?format=rank-eval&index=i",
        "/projects/trial/rulings/",
        "/projects/trial/item/?topic=t1&doc=a",
        "/api/v1/projects/trial/search/?kind=grades",
        "/api/v1/projects/trial/estimates/?method=prediction_powered",
        "/api/v1/projects/trial/diff/lines/csv/",
        "/api/v1/projects/trial/releases/frozen/trust/",
        "/projects/trial/releases/frozen/sampled-qrels/",
        "/projects/trial/releases/frozen/model-qrels/",
        f"/api/v1/projects/trial/monitoring/schedules/{MINE}/checks/{MINE}/",
        f"/api/v1/projects/trial/monitoring/alerts/{MINE}/",
    }


def test_nothing_that_a_private_team_reads_depends_on_another_teams_runs(db):
    def hide(campaign):
        campaign.change(teams_see_each_other=False)

    (open_some, some), (open_none, none) = (
        walks(hide, their_runs=runs, queried=True) for runs in (["theirs"], [])
    )

    # Like a pool, the fit behind an estimate draws on every run's ranks.
    assert {each for each in differing(some, none) if "/estimates/" not in each} == set()
    assert not any("theirs" in text for address, text in some if "/estimates/" in address)
    assert differing(open_some, open_none) >= {
        "/projects/trial/",
        "/projects/trial/runs/",
        "/api/v1/projects/trial/jobs/",
        "/api/v1/projects/trial/latency/theirs/",
        "/projects/trial/endpoints/",
        f"/projects/trial/endpoints/{THEIRS}/copy/",
        f"/api/v1/projects/trial/queryings/{THEIRS}/",
        "/api/v1/projects/trial/releases/frozen/manifest/",
        "/api/v1/projects/trial/releases/frozen/trust/",
        "/api/v1/projects/trial/diff/",
        "/api/v1/projects/trial/monitoring/schedules/",
    }
    assert "theirs" in dict(open_some)["/api/v1/projects/trial/estimates/"]


def test_nothing_that_a_judge_reads_depends_on_what_a_model_was_told_or_said(db):
    def read(grade):
        model = {"grade": grade, "prose": lambda source: f"{source} for a {grade}"}
        with built_and_undone(**model) as (campaign, person):
            campaign.change("members/walker/", "PUT", roles=["assessor", "adjudicator"])
            campaign.do(f"models/{MINE}/agreement/sample/", size=40, overlap_share=0, seed=1)
            listed = list(addresses(campaign, [""]))
            held = person.post(f"{campaign.path}assignments/next/")
            Assessor.objects.filter(user=person.user).update(key="no-chance")
            judges = [("next", text_of(held)), *read_by(person, listed)]
            desk = person.browser().get(f"/projects/trial/judge/{held.json()['id']}/")
            judges.append(("desk", text_of(desk)))
            give_roles(campaign, "owner")
            return judges, read_by(campaign.owner, (each for each in listed if "/models/" in each))

    (low, owners_low), (high, owners_high) = read(1), read(3)

    assert differing(low, high) == set()
    assert differing(owners_low, owners_high) >= {
        f"/{api}projects/trial/models/{MINE}/{part}/"
        for api in ("", "api/v1/")
        for part in ("labels", "qrels", "try", "agreement")
    }
