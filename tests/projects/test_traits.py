"""Topics' segments, splits, folds and dates, from files and back."""

import csv
import io
import json
import subprocess

import pytest

from qrelsmith.formats.topic_traits import read_traits
from tests.campaign import Campaign, run_text, upload
from tests.serving import COMMAND

RANKED = {"old": "ba", "new": "ab"}


@pytest.fixture
def three(campaign):
    campaign.do("topics/", file=upload("1\ttea\n2\tcoffee\n3\tcocoa\n"))
    return campaign


def traits_of(campaign, **asked):
    names = ("segments", "split", "fold", "date")
    listed = campaign.get("topics/", **asked)["results"]
    return {topic["id"]: tuple(topic[name] for name in names) for topic in listed}


def test_a_traits_file_sets_what_it_has_and_names_topics_that_it_left_out(three):
    text = "topic,language,tags,split,fold,date\n1,de,short; head,dev,2,2024-05-01\n9,en,,test,,\n"

    result = three.do("traits/", file=upload(text))

    assert traits_of(three) == {
        "1": (["head", "language=de", "short"], "dev", 2, "2024-05-01"),
        **dict.fromkeys("23", ([], None, None, None)),
    }
    assert result["notes"] == ["Left out, since the project lacks them: 1 topic (9)."]
    assert three.do("traits/", file=upload(text))["changed"] == 0


def test_a_later_file_replaces_only_its_own_columns_unless_asked(three):
    three.do("traits/", file=upload("topic,language,class,split\n1,de,how-to,dev\n"))

    three.do("traits/", file=upload("topic,language\n1,fr\n"))
    assert traits_of(three)["1"] == (["class=how-to", "language=fr"], "dev", None, None)
    three.do("traits/", file=upload("topic,language\n1,fr\n"), replace_segments=True)
    assert traits_of(three)["1"] == (["language=fr"], "dev", None, None)


def test_a_file_for_other_topics_is_refused(three):
    job = three.job("traits/", file=upload("topic,language\n001,de\n"))

    assert "it has ids like '001', and the project like '1'" in job["error"]


def test_a_topics_file_brings_its_traits_and_names_the_columns_that_become_parameters(campaign):
    text = "id\tquery\tlanguage\tsplit\tanswer\n1\ttea\tde\ttest\tGreen\n"

    result = campaign.do("topics/", file=upload(text))
    campaign.do("topics/", file=upload("1\ttea\n"))

    assert traits_of(campaign) == {"1": (["language=de"], "test", None, None)}
    assert "parameters for endpoints: 'language', 'answer'" in result["notes"][-1]


def test_a_bad_trait_in_a_topics_file_is_named_by_its_line_and_nothing_is_stored(campaign):
    text = "id\tquery\tsplit\n\n1\ttea\tdev\n2\tcoffee\ttset\n"

    job = campaign.job("topics/", file=upload(text, "topics.tsv"))

    assert job["error"].startswith("topics.tsv, line 4: ")
    assert traits_of(campaign) == {}


def test_traits_for_one_topic_do_not_make_it_the_only_one_of_a_project_of_qrels(campaign):
    campaign.do("runs/", file=upload(run_text("system", {"1": "a", "2": "a"})))
    campaign.do("releases/", name="v1", file=upload("1 0 a 1\n2 0 a 1\n"))

    campaign.do("traits/", file=upload("topic,language\n1,de\n"))

    assert list(traits_of(campaign)) == ["1", "2"]
    assert list(traits_of(campaign, segment="language=de")) == ["1"]


def test_the_download_reads_back_to_the_same_traits_and_holds_no_formula(campaign):
    rows = [
        {"id": "001", "region": "Köln, Bonn", "tags": ["=1+1", "date=old"], "split": "dev"},
        {"id": "-1", "region": "@home", "language": ["de", "fr"], "fold": 0, "split": "test"},
        {"id": "=2", "tags": ["Class=A", "<b>", "[draft]", 'a, "b"'], "date": "2024-02-29"},
        {"id": "NA"},
    ]
    campaign.do("traits/", file=upload("".join(f"{json.dumps(row)}\n" for row in rows)))

    file = campaign.owner.get(f"{campaign.path}traits/").content
    other = Campaign("other")
    other.do("traits/", file=upload(file))

    assert traits_of(other) == traits_of(campaign)
    read = {row["topic"]: row["segments"] for row in read_traits(io.BytesIO(file)).to_dicts()}
    assert read["-1"] == ["language=de", "language=fr", "region=@home"]
    cells = [cell for row in csv.reader(io.StringIO(file.decode())) for cell in row]
    assert not any(cell.startswith(("=", "-", "@")) for cell in cells)
    assert file == campaign.owner.browser().get("/projects/trial/splits/?csv").content


def test_the_gate_reads_the_downloaded_split_and_latency(three, tmp_path):
    texts = {tag: run_text(tag, dict.fromkeys("123", docs)) for tag, docs in RANKED.items()}
    three.do("runs/", file=upload(texts["new"]), latency_file=upload("1,8\n2,8\n3,900\n"))
    three.do("traits/", file=upload("topic,split\n1,test\n2,test\n3,dev\n"))
    texts["qrels"] = "1 0 a 1\n2 0 a 1\n3 0 a 1\n"
    for name, path in {"traits": "traits/", "latency": "latency/new/"}.items():
        texts[name] = three.owner.get(three.path + path).text
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    asked = "gate qrels old new -m RR --traits traits --split test --candidate-latency latency"

    said = subprocess.run([COMMAND, *asked.split()], cwd=tmp_path, capture_output=True, text=True)

    assert "2 topics" in said.stdout, said.stderr


def test_the_topics_page_shows_traits_as_text_and_filters_by_them(three):
    three.do("traits/", file=upload("topic,tags,split\n1,<i>&x,dev\n2,,test\n"))
    browser = three.owner.browser()

    page = browser.get("/projects/trial/topics/", {"segment": "<i>&x"}).text

    assert ("tea" in page, "coffee" in page, "<i>" in page) == (True, False, False)
    assert "cocoa" not in browser.get("/projects/trial/topics/?split=test").text


def test_an_assessor_is_not_told_a_topics_traits(campaign):
    campaign.stock({"1": ["a"]})
    campaign.do("traits/", file=upload("topic,split\n1,test\n"))
    campaign.do("pools/", depth=1)

    assert "split" not in campaign.next_assignment(campaign.add("reader", "assessor"))["topic"]


def test_an_import_notes_segments_that_differ_only_in_case(three):
    [note] = three.do("traits/", file=upload("topic,language\n1,EN\n2,en\n"))["notes"]

    assert "'language=EN', 'language=en'" in note


def test_a_column_that_makes_no_groups_is_left_out_with_a_note_but_such_tags_read_back(campaign):
    rows = [{"id": f"t{n}", "query": "q", "difficulty": n, "tags": [f"n={n}"]} for n in range(20)]
    result = campaign.do("topics/", file=upload("".join(f"{json.dumps(row)}\n" for row in rows)))

    file = campaign.owner.get(f"{campaign.path}traits/").content

    assert "20 different numbers" in " ".join(result["notes"])
    assert read_traits(io.BytesIO(file))["segments"].to_list() == [[f"n={n}"] for n in range(20)]
