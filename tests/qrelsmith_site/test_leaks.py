"""Every route, walked by someone from whom something is kept.

Each walk is made in two projects that differ only in the secret, and must read the same in both.
A walk with nothing kept back shows that the secret would have been noticed.
"""

import io
import re
import zipfile

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from pooling.models.endpoints import Endpoint, Querying
from tests.campaign import Campaign, body_of, run_text, upload
from tests.judging.steps import labels_file
from tests.qrelsmith_site import routes, surroundings
from workflows.exports.qrels_files import FORMATS

TOPICS, DOCS = ("d1", "d2", "d3", "t1", "t2"), "abc"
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
    "releases/<str:name>/bundle/": ("", "?text=false"),
    "releases/<str:name>/export/": [
        f"?format={each}{'&index=i' * (each == 'rank-eval')}" for each in FORMATS
    ],
}
TAKES_NO_QUERY = re.compile("/(endpoints|queryings|corpus|stale|archive|terms|formats|judgments)/")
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
NOT_WALKED |= {"accounts", "corpora", "hosts"}
BY_CHANCE = re.compile(
    "|".join(
        [
            r'name="csrfmiddlewaretoken" value="\w+"',
            r'"(assessor|adjudicator|provenance_sha256)": ?"\w+"',
            r'"assessors": \[[^]]*]',
            r"[\da-f]{64}  (manifest\.json|provenance\.jsonl|data-card\.md)",
            r'"queue_seed": \d+',
            r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}",
            r"<time.*?</time>|\d{4}-\d\d-\d\d[T ][\d:.+Z]+|\d+ \w+ \d{4}, \d\d:\d\d(:\d\d)?",
        ]
    )
)


def build(*, test_grade=0, their_runs=("theirs",), roles=("researcher",), queried=False):
    campaign = Campaign()
    person = campaign.add("walker", *roles, team="Lab")
    campaign.stock(dict.fromkeys(TOPICS, DOCS), tag="base")
    campaign.do("traits/", file=upload(SPLIT))
    campaign.change("runs/base/", shown_to_all=True)
    mine = run_text("mine", dict.fromkeys(TOPICS, DOCS[::-1]))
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
    campaign.do("releases/", name="frozen", provisional=True)
    for team, fixed in [("Lab", MINE), *((f"Team {tag}", THEIRS) for tag in their_runs)]:
        made = surroundings.endpoint_of(campaign, team, name=f"engine of {team}")
        Endpoint.objects.filter(public_id=made).update(public_id=fixed)
    surroundings.allowed_host()
    if queried and their_runs:  # Its latencies differ each time, so it must be out of sight.
        made = surroundings.querying_of(campaign, THEIRS)
        Querying.objects.filter(public_id=made).update(public_id=THEIRS)
    return campaign, person


def addresses(campaign, queries):
    ruled = sorted(campaign.get("disputes/ruled/")["results"], key=lambda each: each["topic"])
    jobs = campaign.get("jobs/")["results"]
    named = NAMED | {
        "disputes": [each["id"] for each in ruled],
        "jobs": [job["id"] for job in jobs if job["title"].endswith(("given", "frozen"))],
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


def walks(keep_back, **circumstances):
    """What the walker reads before and after `keep_back`. The project is then undone."""
    with transaction.atomic(), connection.cursor() as cursor:
        # Both projects must get the same ids, and PostgreSQL does not roll its counters back.
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)
        campaign, person = build(**circumstances)
        browser = person.browser()
        before = [(each, text_of(browser.get(each))) for each in addresses(campaign, [""])]
        keep_back(campaign)
        after = [(each, text_of(browser.get(each))) for each in addresses(campaign, QUERIES)]
        transaction.set_rollback(True)
    return before, after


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
    }


def test_nothing_that_a_private_team_reads_depends_on_another_teams_runs(db):
    def hide(campaign):
        campaign.change(teams_see_each_other=False)

    (open_some, some), (open_none, none) = (
        walks(hide, their_runs=runs, queried=True) for runs in (["theirs"], [])
    )

    assert differing(some, none) == set()
    assert differing(open_some, open_none) >= {
        "/projects/trial/",
        "/projects/trial/runs/",
        "/api/v1/projects/trial/jobs/",
        "/api/v1/projects/trial/latency/theirs/",
        "/projects/trial/endpoints/",
        f"/projects/trial/endpoints/{THEIRS}/copy/",
        f"/api/v1/projects/trial/queryings/{THEIRS}/",
        "/api/v1/projects/trial/releases/frozen/manifest/",
    }
