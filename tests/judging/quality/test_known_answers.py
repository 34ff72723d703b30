import io
from collections import Counter

import polars as pl
import pytest

from judging.models import Ruling
from judging.models.quality import KnownAnswer
from judging.quality import known, sources
from judging.quality.answer_files import read_answers
from pooling.models import Item
from projects.errors import Conflict
from qrelsmith.errors import InputError
from tests.campaign import upload
from tests.judging.quality.trial import RIGHT, WRONG
from tests.judging.steps import page, upload_qrels

KNOWN = "quality/known-answers/"


def read(text):
    return read_answers(io.BytesIO(text.encode()), "known.txt", most=3).drop("line").rows()


@pytest.mark.parametrize(
    ("text", "explanation"),
    [
        ("001 0 d 2\n", ""),
        ("# by NIST\n001\tQ0\td\t2\n", ""),
        ('topic,doc,grade,explanation\n001,d,2,"It helps, in part."\n', "It helps, in part."),
        ("\ufeffqid;docno;label;reason\r\n001;d;2,0;Why\r\n", "Why"),
        ("topic\tdoc\tgrade\n001\td\t2\n", ""),
        ('{"topic": "001", "doc": "d", "grade": 2, "explanation": "Why"}\n', "Why"),
    ],
)
def test_qrels_and_tables_are_read_alike(text, explanation):
    assert read(text) == [("001", "d", 2, explanation)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t 0 d 1\nt 0 d 2\n", "line 2.*given twice"),
        ("topic,doc,grade\nt,d,high\n", "line 2.*not a whole number"),
        ("".join(f"t 0 d{n} 1\n" for n in range(4)), "more than 3 answers"),
        ("", "empty"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_an_upload_is_all_or_nothing_and_adds_nothing_the_second_time(trial):
    campaign, text = trial.campaign, "t 0 d 2\nt 0 textless 1\nt 0 unjudged -1\n"
    trial.topic("t")
    trial.texts(["d"])
    for fault, cause in (("t 0 e 9\n", "not on the project's scale"), ("u 0 e 1\n", "no topic")):
        error = campaign.job(KNOWN, file=upload(text + fault), use="check")["error"]
        assert cause in error
        assert "line 4" in error
    assert not Item.objects.exists()

    added = [campaign.do(KNOWN, file=upload(text), use="check")["added"] for _ in range(2)]

    assert added == [2, 0]
    listed = [(row["doc"], row["why_not_dealt"]) for row in campaign.get(KNOWN)["results"]]
    assert listed == [("d", ""), ("textless", "Its document has no text.")]
    assert campaign.counts()["items"] == 0


def test_an_explanation_outlives_an_upload_only_if_the_grade_is_the_same(trial):
    trial.known("training", ["same", "other"])

    trial.campaign.do(KNOWN, file=upload("t 0 same 3\nt 0 other 1\n"), use="training")

    explanations = dict(KnownAnswer.objects.values_list("item__doc", "explanation"))
    assert explanations == {"same": "why same", "other": ""}


def test_an_answer_keeps_its_text_when_the_document_changes(trial):
    trial.known("check", ["d"])

    trial.campaign.do("documents/", file=upload("d\tanother text\n"))

    assert KnownAnswer.objects.get().item.unit.text == "text of d"


def test_a_ruling_on_a_chunk_becomes_an_answer_with_its_reason(trial, disputed):
    campaign = trial.campaign
    campaign.rule_all(disputed.judge, lambda *_: 2)
    Ruling.objects.update(reason="It answers half.")
    Item.objects.update(start=1, end=5, chunk_number=2, chunk_count=3)

    campaign.do(f"{KNOWN}take/", use="training")

    [row] = campaign.get(KNOWN, use="training")["results"]
    assert [row[key] for key in ("grade", "explanation", "end")] == [2, "It answers half.", 5]
    assert KnownAnswer.objects.get().item.chunk_number == 2
    assert "taken already" in campaign.job(f"{KNOWN}take/", use="check")["error"]


def test_two_draws_from_a_release_do_not_overlap_and_leave_out_what_has_no_text(trial):
    campaign = trial.campaign
    trial.topic("t")
    trial.texts(["a", "b", "c"])
    upload_qrels(campaign, "nist", "t 0 a 0\nt 0 b 1\nt 0 c 2\nt 0 textless 3\nother 0 a 1\n")

    for use in ("qualifying", "check"):
        campaign.do(f"{KNOWN}take/", use=use, release="nist", count=2)

    rows = campaign.get(KNOWN)["results"]
    assert {row["doc"]: row["grade"] for row in rows} == {"a": 0, "b": 1, "c": 2}
    assert [row["use"] for row in rows] == ["qualifying", "qualifying", "check"]


def test_a_renamed_topic_is_found_in_a_release_and_named_in_a_refusal(campaign):
    campaign.stock({"7": ["d"]})
    campaign.do("releases/", name="given", file=upload("7 0 d 2\n"))
    campaign.owner.send("PATCH", f"{campaign.path}topics/7/", id="007")

    taken = campaign.do(f"{KNOWN}take/", use="check", count=1, release="given")
    refused = campaign.job(KNOWN, use="check", file=upload("7 0 d 1\n"))

    assert taken["added"] == 1
    assert "an earlier id of topic" in refused["error"]


def test_a_models_labels_are_taken_with_a_caution_and_another_scale_is_refused(trial):
    campaign = trial.campaign
    trial.topic("t")
    trial.texts(["a"])
    upload_qrels(campaign, "model", "t 0 a 1\n", source="model")
    upload_qrels(campaign, "wide", "t 0 a 7\n")

    refused = campaign.job(f"{KNOWN}take/", use="check", release="wide")
    [note] = campaign.do(f"{KNOWN}take/", use="check", release="model", count=1)["notes"]

    assert "another scale" in refused["error"]
    assert "Not all of that release's labels are people's" in note


def test_a_draw_is_spread_over_topics_and_grades():
    rows = [(topic, str(n), 0, 0, int(n < 3)) for topic in (1, 2) for n in range(50 * topic)]
    pairs = pl.DataFrame(rows, ["topic_id", "doc", "start", "end", "grade"], orient="row")

    drawn = sources.spread(pairs, seed=5).head(8)

    assert set(Counter(drawn["topic_id", "grade"].rows()).values()) == {2}
    assert drawn.equals(sources.spread(pairs.reverse(), seed=5).head(8))


def test_a_draw_of_one_from_each_topic_does_not_favour_the_commonest_grade():
    rows = [(topic, str(n), 0, 0, int(n == 0)) for topic in range(20) for n in range(30)]
    pairs = pl.DataFrame(rows, ["topic_id", "doc", "start", "end", "grade"], orient="row")

    drawn = sources.spread(pairs, seed=5).head(10)

    assert (drawn["topic_id"].n_unique(), drawn["grade"].sum()) == (10, 5)


def test_an_answer_shown_in_training_cannot_become_a_test(trial):
    trial.known("training", 2)
    trial.turn_on(training=True)
    trial.answer(trial.person(), RIGHT)

    trial.edit("t01", use="check")
    with pytest.raises(Conflict, match="shown in training"):
        trial.edit("t00", use="check")


def test_an_owner_reviews_corrects_and_sets_aside_through_the_pages(trial):
    trial.known("qualifying", ["<b>"])
    campaign, ann = trial.campaign, trial.person()
    browser, answer = campaign.owner.browser(), KnownAnswer.objects.get()
    settings = {"qualifying_items": 1, "check_rate": 0, "pass_mark": 0.7, "min_checks": 10}
    assert browser.post(page(campaign, "quality/"), settings).status_code == 302
    trial.answer(ann, WRONG)
    theirs = page(campaign, f"quality/assessors/{trial.assessor(ann).pk}/")

    assert (
        "Did not reach the mark in qualifying: 0 of 1"
        in browser.get(page(campaign, "quality/")).text
    )
    for address in (theirs, page(campaign, KNOWN), page(campaign, f"{KNOWN}{answer.public_id}/")):
        assert "&lt;b&gt;" in browser.get(address).text
        assert ann.browser().get(address).status_code == 403
    form = {"grade": WRONG, "use": "qualifying"}
    saved = browser.post(page(campaign, f"{KNOWN}{answer.public_id}/"), form, follow=True)
    assert "No longer paused: 1 assessor." in saved.text
    assert "Restore their work" in browser.post(theirs, {"action": "set-aside"}, follow=True).text
    assert "Restore it first" in browser.post(theirs, {"action": "pause"}, follow=True).text


def test_a_script_does_the_same_and_the_trail_holds_no_grade(trial):
    trial.known("qualifying", 1)
    campaign, ann = trial.campaign, trial.person()
    assert campaign.change("quality/", qualifying_items=1)["ready"]["qualifying"] == 1
    trial.answer(ann, WRONG)

    [worst] = campaign.get("quality/assessors/")["results"]
    theirs = f"quality/assessors/{worst['id']}/"
    [answer] = campaign.get(f"{theirs}answers/")["results"]
    one = f"{KNOWN}{answer['id']}/"

    assert (worst["pause"], worst["qualifying"]) == ("failed_qualifying", {"right": 0, "of": 1})
    assert (answer["given"], answer["grade"], answer["is_right"]) == (WRONG, RIGHT, False)
    assert campaign.change(f"{theirs}pause/", "DELETE")["pause"] is None
    assert campaign.change(f"{theirs}retrain/", "POST")["stage"] == "training"
    assert campaign.change(f"{theirs}pause/", "POST")["pause"] == "by_hand"
    assert campaign.owner.send("PATCH", campaign.path + one, grade=9).status_code == 400
    assert campaign.change(one, grade=WRONG)["missed"] == 0
    last = trial.project.audit_events.latest("pk")
    assert last.detail == {"known_answer": answer["id"], "changed": ["grade"]}
    assert known.listed(trial.project)[0].known.explanation == "why q00"
