"""Real files from other tools, uploaded as they are."""

from collections import Counter

import pytest

from tests.campaign import upload
from tests.shared_data import shared
from tests.workflows.uploading.asking import answer


def real(path):
    return upload(shared(f"data/{path}").read_bytes(), path.rpartition("/")[2])


def test_a_quepid_book_gives_topics_texts_and_votes_that_its_csv_only_repeats(campaign):
    result = campaign.do("labels/", file=real("quepid/book.json"))
    again = campaign.do("labels/", file=real("quepid/judgements.rebuilt.csv"))

    # From quepid/SOURCE.md: 1,920 ratings on 1,358 pairs.
    counts = campaign.counts()
    assert (result["added"], again["read"], counts["items"]) == (1920, 1920, 1358)
    assert again["topics_added"] == 0
    assert counts["topics"] == result["topics_added"]
    assert campaign.get("waiting-items/")["count"] == 0


@pytest.mark.parametrize(
    ("name", "first"), [("adhoc.51-100", ("51", "051")), ("microblog2011", ("1", "MB001"))]
)
def test_trec_qrels_are_mapped_to_their_own_topics(campaign, name, first):
    campaign.do("topics/", file=real(f"formats/topics/topics.{name}.txt"))
    qrels = f"formats/qrels/qrels.{name}.txt"
    job = campaign.job("releases/", name="v1", file=real(qrels))
    assert first in job["question"]["guess"].items()

    answer(campaign.owner, job, topic_ids=job["question"]["guess"])

    sizes = Counter(topic for topic, _ in campaign.qrels("v1"))
    lines = shared(f"data/{qrels}").read_text().splitlines()
    assert sizes[first[1]] == sum(line.split()[0] == first[0] for line in lines)
    assert sizes.keys() <= {topic["id"] for topic in campaign.get("topics/")["results"]}
