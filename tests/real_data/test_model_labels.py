from collections import Counter

import pytest

from judging.assistant.labels import labels_of
from judging.models.assistant import Labeller
from tests.campaign import upload
from tests.shared_data import shared


# The counts of grades 0 to 3 are those in the folder's SOURCE.md.
@pytest.mark.parametrize(
    ("name", "counts"),
    [("dl19-gpt-4o", [4136, 3137, 1247, 740]), ("dl19-llama-3-8b", [1599, 1952, 3556, 2153])],
)
def test_published_labels_of_models_are_imported_whole(campaign, name, counts):
    file = shared(f"data/dl-llm-labels/{name}.qrels.txt")
    campaign.do("topics/", file=upload(shared("data/trec-dl-2019-passage/topics.tsv").read_bytes()))

    campaign.do("models/import/", file=upload(file.read_bytes(), file.name))

    assert Counter(labels_of(Labeller.objects.get(name=name))["grade"]) == dict(enumerate(counts))
