"""The one form that leads from qrels and runs to a comparison."""

import pytest
from django.urls import reverse

from tests.campaign import run_jobs, run_text, upload
from tests.judging.steps import page, upload_qrels

QRELS = "t 0 a 1\nt 0 b 0\nu 0 a 1\n"


def run(tag, docs):
    return upload(run_text(tag, {"t": docs, "u": docs}), tag)


@pytest.fixture
def send(campaign):
    browser = campaign.owner.browser()

    def send_and_wait(**files):
        sent = browser.post(page(campaign, "compare/files/"), files)
        run_jobs()
        return browser.get(sent.url, follow=True) if sent.status_code == 302 else sent

    return send_and_wait


def test_a_missing_file_is_asked_for_and_nothing_is_stored(campaign, send):
    assert "Choose the file of qrels" in send(run=run("new", "ab")).text
    assert "Choose the file of your run" in send(release=upload(QRELS)).text
    assert (campaign.counts()["runs"], campaign.counts()["releases"]) == (0, 0)


def test_without_qrels_the_latest_release_is_used(campaign, send):
    upload_qrels(campaign, "v1", QRELS)

    shown = send(run=run("new", "ba"), baseline=run("old", "ab"))

    # With the one relevant document second: 1 / log2(3).
    assert "0.6309" in shown.text
    assert shown.wsgi_request.GET.dict() == {"run": "new", "baseline": "old"}


@pytest.mark.parametrize(("filename", "name"), [("V1.txt.gz", "v1-2"), ("判定.txt", "qrels")])
def test_the_release_gets_a_free_name_from_its_file(campaign, send, filename, name):
    upload_qrels(campaign, "V1", QRELS)

    shown = send(release=upload(QRELS, filename), run=run("new", "ab"))

    assert shown.wsgi_request.GET["release"] == name
    assert "new is the only run" in shown.text


def test_qrels_that_were_withdrawn_can_be_followed_by_a_file_of_the_same_name(campaign, send):
    upload_qrels(campaign, "qrels", "t 0 z 1\n")
    campaign.change("releases/qrels/withdrawal/", "PUT")

    shown = send(release=upload(QRELS, "qrels.txt"), run=run("new", "ab"))

    assert shown.wsgi_request.GET.get("release") == "qrels-2"


def test_the_same_run_twice_is_not_taken_for_a_comparison(send):
    shown = send(release=upload(QRELS), run=run("new", "ab"), baseline=run("new", "ab"))

    assert "the same run twice" in shown.text
    assert "The baseline run" in shown.text


def test_two_runs_with_one_tag_are_told_apart(send):
    new, old = (upload(run("tag", docs).read(), name) for name, docs in [("x", "ba"), ("y", "ab")])

    shown = send(release=upload(QRELS), run=new, baseline=old)

    assert [side.shown for side in shown.context["sides"]] == ["1.0000", "0.6309"]


def test_the_button_makes_another_project_only_once_the_first_is_used(campaign):
    browser = campaign.owner.browser()

    def press():
        return browser.post(reverse("new-project"), {"action": "compare", "name": "Comparison"}).url

    first = press()
    assert press() == first
    browser.post(first, {"release": upload(QRELS), "run": run("new", "ab")})
    assert press() != first
