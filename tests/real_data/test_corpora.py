"""A real collection as a corpus."""

import re

from tests.campaign import Person
from tests.shared_data import shared
from tests.workflows.corpora.steps import attach, register, submit, texts_in


def test_a_pool_takes_only_its_documents_from_the_vaswani_collection(campaign):
    file, admin = shared("data/vaswani/doc-text.trec"), Person("root", admin=True)
    qrels = [line.split() for line in shared("data/vaswani/qrels").read_text().splitlines()]
    relevant = [doc for topic, _, doc, _ in qrels if topic == "1"]
    written = dict(re.findall(r"<DOCNO>(\d+)</DOCNO>(.*?)</DOC>", file.read_text(), re.DOTALL))
    register(admin, path=str(file))
    attach(campaign)
    submit(campaign, {"1": relevant})

    campaign.do("pools/", depth=100)

    assert admin.get("corpora/shelf/").json()["condition"]["documents"] == len(written) == 11_429
    fetched = {doc: text.split() for doc, text in texts_in(campaign).items()}
    assert fetched == {doc: written[doc].split() for doc in relevant}
