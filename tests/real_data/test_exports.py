"""Exports against the files that the other tools wrote, and against published figures."""

import json

import polars as pl

from qrelsmith.formats import tool_qrels
from tests.campaign import upload
from tests.judging.steps import released
from tests.shared_data import shared
from tests.workflows.exports.conftest import bundle_of


def test_opensearchs_own_sample_comes_out_as_it_is():
    theirs = json.loads(shared("data/opensearch-ubi/esci_us_judgments.json").read_bytes())
    entries = theirs["judgmentRatings"]
    queries = {f"{place:03}": entry["query"] for place, entry in enumerate(entries)}
    rows = [
        (topic, each["docId"], int(float(each["rating"])))
        for topic, entry in zip(queries, entries, strict=True)
        for each in entry["ratings"]
    ]
    qrels = pl.DataFrame(rows, schema=["topic", "doc", "grade"], orient="row")

    ours = json.loads(b"".join(tool_qrels.opensearch_judgments(theirs["name"], qrels, queries)))

    for entry in entries:
        entry["ratings"].sort(key=lambda each: each["docId"])
    assert ours == theirs | {"description": "The qrels of ESCI Judgments"}


def test_a_quepid_pair_has_the_keys_and_types_of_a_real_one():
    book = json.loads(shared("data/quepid/book.json").read_bytes())
    theirs = book["query_doc_pairs"][0]
    topic = {"id": "1", "query": theirs["query_text"], "narrative": ""}
    topic["description"] = theirs["information_need"]
    # An object since this book was exported.
    fields = json.loads(theirs["document_fields"])

    ours = tool_qrels.quepid_pair(topic, theirs["doc_id"], 3, fields)

    del theirs["judgements"][1:], theirs["judgements"][0]["user_email"]
    theirs |= {"document_fields": fields, "position": None, "options": {"topic_id": "1"}}
    assert json.dumps(ours) == json.dumps(theirs)


def test_the_data_card_has_the_agreement_of_the_studys_check_figures(campaign):
    labels = shared("data/dl19-reannotation/labels.csv").read_bytes()
    campaign.do("labels/", file=upload(labels, "labels.csv"))
    released(campaign, provisional=True)

    card = bundle_of(campaign.owner)["data-card.md"]

    for told in ("Grades: 4,511", "the 4,493 items", "agree: 0.457 (", "alpha: 0.421 ("):
        assert told in card
