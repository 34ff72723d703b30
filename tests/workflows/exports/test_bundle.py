import hashlib
import io
import json
import zipfile

import pytest
from markdown_it import MarkdownIt

from tests.campaign import upload
from tests.judging.steps import change, page, released, upload_qrels
from tests.workflows.exports.conftest import (
    DOCUMENTS,
    GRADES,
    bundle_of,
    downloads_on_the_trail,
    fetch,
    json_lines,
    sealed_reader,
    send_votes,
)
from tests.workflows.undoing.steps import imported, undo


def records(text):
    return {each["_id"]: each for each in map(json.loads, text.splitlines())}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("with_text", [True, False])
def test_ir_datasets_loads_it_as_its_own_files_and_as_beirs(shop, with_text, tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path))
    import ir_datasets
    from ir_datasets.datasets import beir

    content = fetch(shop.owner, "releases/v1/bundle/", text=with_text)
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    plain = ir_datasets.create_dataset(
        *(str(tmp_path / name) for name in ("docs.tsv", "queries.tsv", "qrels.txt"))
    )
    corpus, queries, qrels = (
        ir_datasets.util.LocalDownload(tmp_path / name)
        for name in ("corpus.jsonl", "queries.jsonl", "qrels/test.tsv")
    )
    as_beir = ir_datasets.Dataset(
        beir.BeirDocs("shop", corpus, beir.BeirTitleDoc),
        beir.BeirQueries("shop", queries, ir_datasets.formats.GenericQuery),
        beir.BeirQrels(qrels, {}),
    )

    for dataset in (plain, as_beir):
        assert {each[:2]: each.relevance for each in dataset.qrels_iter()} == GRADES
        assert dict(dataset.queries_iter()) == {"007": 'tide "tables"', "7": "thé vert"}
    assert dict(plain.docs_iter()) == {
        "1e3": "Tides Low at noon. High at six." * with_text,
        "=a": "Steep it 🙂" * with_text,
    }
    first = as_beir.docs_store().get("1e3")
    assert (first.title, first.text) == (
        "Tides" * with_text,
        "Low\tat noon.\nHigh at six." * with_text,
    )


def test_of_the_extra_fields_it_has_those_that_assessors_saw_and_without_text_none(shop):
    digest = sha256("Tides\0Low\tat noon.\nHigh at six.")

    whole, bare = bundle_of(shop.owner), bundle_of(shop.owner, text="false")

    assert records(whole["corpus.jsonl"])["1e3"]["metadata"] == {
        "price": 4,
        "content_sha256": digest,
    }
    assert records(bare["corpus.jsonl"])["1e3"]["metadata"] == {"content_sha256": digest}
    assert [name for name, text in bare.items() if "noon" in text or "Tides" in text] == []
    assert "no document text" in bare["data-card.md"]
    assert [each["part"] for each in downloads_on_the_trail(shop)[:2]] == [
        "bundle without text",
        "bundle",
    ]


@pytest.mark.parametrize("query", [{"txt": "false"}, {"text": "flase"}, {"text": ["0", "1"]}])
def test_a_slip_in_asking_for_no_text_hands_nothing_over(shop, query):
    assert shop.owner.get(f"{shop.path}releases/v1/bundle/", **query).status_code == 400
    assert shop.owner.browser().get(page(shop, "releases/v1/bundle/"), query).status_code == 400


def test_the_checksums_cover_every_file(shop):
    files = bundle_of(shop.owner)

    listed = [line.split("  ") for line in files.pop("SHA256SUMS").splitlines()]

    assert {name: digest for digest, name in listed} == {n: sha256(t) for n, t in files.items()}
    assert all("  ".join(line) in files["data-card.md"] for line in listed[:-1])


def test_later_texts_and_topics_change_no_byte_also_of_uploaded_qrels(shop):
    upload_qrels(shop, "given", "7 0 1e3 1\n7 0 late 2\nstranger 0 1e3 -1\n")
    before = [fetch(shop.owner, f"releases/{name}/bundle/") for name in ("v1", "given")]

    shop.do("documents/", file=upload("1e3\tnew words\nlate\tat last\n"))
    shop.do("documents/", file=json_lines([{"id": "=a", "text": "Steep it 🙂", "price": 9}]))
    shop.do("topics/", file=upload("7\tcoffee\n"))

    assert [fetch(shop.owner, f"releases/{name}/bundle/") for name in ("v1", "given")] == before
    given = bundle_of(shop.owner, "given")
    assert given["docs.tsv"] == "1e3\tTides Low at noon. High at six.\nlate\t\n"
    # BEIR's loader needs a query for each topic of the qrels.
    assert given["queries.tsv"] == "7\tthé vert\nstranger\t\n"
    for told in ("the project lacks: 1", "without a query: 1", "were uploaded", "Not measured"):
        assert told in given["data-card.md"]


def test_a_text_that_was_sent_before_the_release_but_imported_after_it_stays_out(shop):
    shop.owner.post(f"{shop.path}releases/", name="given", file=upload("7 0 late 2\n"))
    shop.do("documents/", file=upload("late\tat last\n"))

    assert bundle_of(shop.owner, "given")["docs.tsv"] == "late\t\n"


def test_a_document_that_was_judged_in_two_versions_comes_in_both(shop):
    shop.do("documents/", file=upload("1e3\tsecond\n"))
    send_votes(shop, {("7", "1e3"): [1]})
    shop.do("documents/", file=upload("1e3\tthird, which nobody judged\n"))
    released(shop, "v2", provisional=True)

    files = bundle_of(shop.owner, "v2")

    assert records(files["corpus.jsonl"])["1e3"]["text"] == "second"
    assert records(files["other-versions.jsonl"])["1e3"]["title"] == "Tides"
    assert "judged too (`other-versions.jsonl`): 1" in files["data-card.md"]
    bare = bundle_of(shop.owner, "v2", text="false")
    assert "judged too: 1" in bare["data-card.md"]
    assert "other-versions" not in " ".join([*bare, bare["data-card.md"]])


def test_an_undone_import_counts_as_never_made_for_uploaded_grades_and_the_card_says_so(shop):
    shop.do("documents/", file=upload("a\tfirst\n"))
    mistake = imported(shop, "documents", "a\tsecond\nb\tonly\n")
    upload_qrels(shop, "given", "7 0 a 1\n7 0 b 1\n")
    assert bundle_of(shop.owner, "given")["docs.tsv"] == "a\tsecond\nb\tonly\n"

    undo(shop, mistake)

    files = bundle_of(shop.owner, "given")
    assert files["docs.tsv"] == "a\tfirst\nb\t\n"
    assert "leaving out imports that were undone: 1" in files["data-card.md"]


def test_a_stale_grade_comes_with_the_fields_as_they_were_judged(shop):
    shop.do("documents/", file=json_lines([DOCUMENTS[0] | {"price": 9}]))
    released(shop, "v2")
    before = bundle_of(shop.owner, "v2")

    shop.do("reopenings/", topic="007", reason="a new price")
    shop.judge_all(shop.owner, lambda *_: 1)

    assert records(before["corpus.jsonl"])["1e3"]["metadata"]["price"] == 4
    assert "Stale: 1 grade" in before["data-card.md"]
    assert bundle_of(shop.owner, "v2") == before


def test_the_card_has_counts_sources_protocol_and_agreement(shop):
    card = bundle_of(shop.owner)["data-card.md"].splitlines()

    assert {
        "- Topics: 2",
        "- Documents: 2",
        "- Grades: 3",
        "- Grade 3: 1",
        "- Labels from: people",
        "- How grades were decided: majority (1), single vote (1), unanimous (1)",
        "- On a tie: send it to an adjudicator",
        "- Grade 0, Not relevant: It is about something else.",
        "Before any ruling, on the 2 items with two or more votes:",
        # One pair of [3, 3], and one of the three of [0, 0, 1].
        "- Share of pairs of votes that agree: 0.500",
        "Licence: the owner has stated none.",
    } <= set(card)


def test_terms_reach_the_card_as_text_and_carry_over_to_later_releases_only(shop):
    words = "<b>*Members*</b> [only](x)\n# of `it`"
    change(shop, task=words)
    for name in ("v2", "v3"):
        released(shop, name)

    shop.change("releases/v2/terms/", restrictions=words)
    shop.owner.browser().post(
        page(shop, "releases/v3/formats/"),
        {"action": "terms", "licence": "CC BY 4.0", "restrictions": words},
    )
    released(shop, "v4")

    assert shop.get("releases/v1/terms/") == {"licence": "", "restrictions": ""}
    assert shop.get("releases/v2/terms/") == {"licence": "", "restrictions": words}
    drawn = MarkdownIt().render(bundle_of(shop.owner, "v4")["data-card.md"])
    assert "<code>CC BY 4.0\n" in drawn
    assert drawn.count("&lt;b&gt;*Members*&lt;/b&gt; [only](x)") == 2
    assert sum(e["action"] == "release terms stated" for e in shop.get("audit/")["results"]) == 2


def test_only_an_owner_states_terms(shop):
    reader, form = shop.add("reader", "researcher"), {"action": "terms", "licence": "mine"}

    assert reader.send("PATCH", f"{shop.path}releases/v1/terms/", licence="x").status_code == 403
    assert reader.browser().post(page(shop, "releases/v1/formats/"), form).status_code == 403


def test_under_a_seal_no_file_or_figure_draws_on_the_test_split(shop):
    reader = sealed_reader(shop)
    released(shop, "v2")

    whole, part = bundle_of(shop.owner, "v2"), bundle_of(reader, "v2")

    assert whole["qrels/test.tsv"] == "query-id\tcorpus-id\tscore\n007\t1e3\t3\n007\t=a\t0\n"
    assert (
        part["qrels/dev.tsv"] == whole["qrels/dev.tsv"] == "query-id\tcorpus-id\tscore\n7\t=a\t2\n"
    )
    assert [name for name, text in part.items() if "1e3\t" in text or '"1e3"' in text] == []
    for told in ("- Grades: 1\n", "- Documents: 1\n", "Not measured", "partial", 'split="dev"'):
        assert told in part["data-card.md"]
