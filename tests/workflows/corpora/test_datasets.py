"""Corpora of ir_datasets. The datasets are local, so nothing is downloaded."""

from datetime import date
from typing import NamedTuple

import pytest

from projects.corpora import datasets
from projects.models import Unit
from tests.workflows.corpora.steps import attach, register, submit, texts_in


@pytest.fixture(scope="module")
def ir_datasets(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IR_DATASETS_HOME", str(tmp_path_factory.mktemp("ir-datasets")))
        yield pytest.importorskip("ir_datasets")


@pytest.fixture
def local(ir_datasets, tmp_path):
    """The id of a dataset of three documents."""
    (tmp_path / "docs.tsv").write_text("a\ttext of a\nb\ttext of b\nc\ttext of c\n")
    name = f"local/{tmp_path.name}"
    ir_datasets.registry.register(name, ir_datasets.create_dataset(str(tmp_path / "docs.tsv")))
    return name


def test_a_pool_fetches_from_a_dataset(campaign, admin, local):
    register(admin, dataset=local)
    attach(campaign)
    submit(campaign, {"t": ["a", "zebra", "b"]})
    assert campaign.change("pools/preview/", "POST", depth=10)["documents_to_fetch"] == 3

    result = campaign.do("pools/", depth=10)

    assert texts_in(campaign) == {"a": "text of a", "b": "text of b"}
    assert result["without_text"] == 1
    assert "The corpus shelf lacks 1 document: zebra." in result["notes"]


def test_a_dataset_whose_file_is_gone_is_reported_without_its_path(
    campaign, admin, local, tmp_path
):
    register(admin, dataset=local)
    (tmp_path / "docs.tsv").unlink()
    attach(campaign)
    submit(campaign, {"t": ["a"]})

    notes = " ".join(campaign.do("pools/", depth=10)["notes"])

    assert "The corpus shelf cannot be read: ir_datasets raised FileNotFoundError" in notes
    assert str(tmp_path) not in notes


def test_a_datasets_own_fields_become_title_text_and_extra_fields(campaign, admin, ir_datasets):
    class Page(NamedTuple):
        doc_id: str
        title: str
        body: bytes
        seen: date
        tags: tuple
        score: float

        def default_text(self):
            return self.body.decode()

    class Pages(ir_datasets.formats.BaseDocs):
        def docs_store(self):
            return self

        def get_many(self, docs):
            return {"a": Page("a", "Tea", b"gr\0een", date(2020, 1, 2), ("x", "y"), float("nan"))}

    ir_datasets.registry.register("local/pages", ir_datasets.Dataset(Pages()))
    register(admin, dataset="local/pages")
    attach(campaign)
    submit(campaign, {"t": ["a"]})

    campaign.do("pools/", depth=10)

    assert Unit.objects.values_list("title", "text", "extra_fields").get() == (
        "Tea",
        "gr\N{REPLACEMENT CHARACTER}een",
        {"seen": "2020-01-02", "tags": ["x", "y"]},
    )


def test_an_unknown_dataset_is_refused(admin, ir_datasets):
    refused = admin.post("corpora/", name="shelf", dataset="local/nothing").json()

    assert "ir_datasets has no dataset 'local/nothing'" in refused["dataset"][0]


def test_without_the_extra_the_message_names_it(admin, monkeypatch):
    monkeypatch.setattr(datasets, "find_spec", lambda name: None)

    refused = admin.post("corpora/", name="shelf", dataset="local/nothing").json()

    assert "Install qrelsmith with its extra `datasets`" in refused["detail"]
