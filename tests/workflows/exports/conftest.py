import io
import json
import zipfile

import pytest

from tests.campaign import body_of, upload
from tests.judging.steps import labels_file, released
from tests.remembering import remembered

TOPICS = [
    {"id": "007", "query": 'tide "tables"', "description": "When is low tide?"},
    {"id": "7", "query": "thé vert", "narrative": "Brewing only."},
]
DOCUMENTS = [
    {"id": "1e3", "title": "Tides", "text": "Low\tat noon.\nHigh at six.", "price": 4, "rank": 1},
    {"id": "=a", "text": "Steep it 🙂"},
]
VOTES = {("007", "1e3"): [3, 3], ("007", "=a"): [0, 0, 1], ("7", "=a"): [2]}
GRADES = {("007", "1e3"): 3, ("007", "=a"): 0, ("7", "=a"): 2}


def json_lines(rows):
    return upload("".join(json.dumps(row) + "\n" for row in rows), "rows.jsonl")


def send_votes(campaign, votes):
    rows = [(*pair, f"voter-{n}", g) for pair, some in votes.items() for n, g in enumerate(some)]
    campaign.do("labels/", file=labels_file(rows))


@pytest.fixture
@remembered
def shop(campaign):
    """Release v1 has `GRADES`. Assessors were shown the price, and not the rank."""
    campaign.do("topics/", file=json_lines(TOPICS))
    campaign.do("documents/", file=json_lines(DOCUMENTS))
    campaign.change("display/", extra_fields=[{"name": "price"}])
    send_votes(campaign, VOTES)
    assert released(campaign) == GRADES
    return campaign


def sealed_reader(campaign):
    campaign.do("traits/", file=upload("topic,split\n007,test\n7,dev\n"))
    campaign.change("splits/seal/", "POST")
    return campaign.add("reader", "researcher")


def fetch(person, path, **query):
    answer = person.get(f"projects/trial/{path}", **query)
    assert answer.status_code == 200, answer.content
    return body_of(answer)


def bundle_of(person, name="v1", **query):
    archive = zipfile.ZipFile(io.BytesIO(fetch(person, f"releases/{name}/bundle/", **query)))
    return {member: archive.read(member).decode() for member in archive.namelist()}


def downloads_on_the_trail(campaign):
    return [each["detail"] for each in campaign.get("audit/", kind="download")["results"]]
