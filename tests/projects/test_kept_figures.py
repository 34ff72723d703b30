"""Pages of a large project show what a job has worked out, and say as of when."""

import re
from datetime import timedelta

import pytest
from django.db.models import F

from judging.staffing import progress_figures
from projects import kept_figures
from projects.job_runner import run_next
from projects.models import Lane
from projects.models.figures import KeptFigures
from qrelsmith_site.celery import app
from tests.campaign import run_jobs, run_text, upload
from tests.judging.steps import import_votes, page, pooled, vote

PAGES = (
    *("progress/", "outlook/", "hours/", "pools/", "pools/1/", "rubric/versions/"),
    *("agreement/assessors/", "agreement/"),
)
POLL = {"HX-Request": "true", "HX-Trigger": "as-of"}


@pytest.fixture
def people(campaign):
    people = pooled(campaign, {"t": list("abcdef")}, votes=2)
    campaign.do("runs/", file=upload(run_text("rival", {"t": list("badcfe")})))
    import_votes(campaign, a=[0, 3], b=[1, 1])
    vote(campaign, people[0], 1, seconds=1800)
    run_jobs()
    return people


@pytest.fixture
def make_large(monkeypatch):
    return lambda: monkeypatch.setattr(kept_figures, "LARGE", 5)


@pytest.fixture
def see(campaign, people):
    browser = campaign.owner.browser()
    return lambda path, **more: browser.get(page(campaign, path), **more)


def words_of(response):
    """Those from the figures on, without its note on when the figures are from."""
    main = re.search(r'<div id="figures">.*</main>', response.text, re.DOTALL)[0]
    return re.sub(r'<p id="as-of".*?</p>|<svg.*?</svg>|<[^>]*>', " ", main, flags=re.DOTALL).split()


def test_each_page_says_the_same_as_in_a_small_project_once_the_job_is_done(see, make_large):
    exact = {path: see(path) for path in PAGES}
    make_large()

    for path in PAGES:
        KeptFigures.objects.all().delete()
        assert "as-of" not in exact[path].text
        assert "are being worked out" in see(path).text
        assert see(path, headers=POLL).status_code == (200 if path == "agreement/" else 204)
        run_jobs()
        kept = see(path, headers=POLL)
        assert "are as of" in kept.text
        assert words_of(kept) == words_of(exact[path]), path


def test_looking_again_starts_no_job_until_the_pause_is_over(campaign, people, see, make_large):
    make_large()
    see("hours/")
    run_jobs()
    vote(campaign, people[0], 1, seconds=5400)
    run_jobs()

    assert ("0.50" in (shown := see("hours/").text), "Fresh" in shown) == (True, False)
    KeptFigures.objects.update(fresh_until=F("as_of") - timedelta(seconds=1))
    see("hours/", headers={"HX-Request": "true"})
    assert campaign.get()["counts"]["pending_jobs"] == 0
    assert ("0.50" in (shown := see("hours/").text), "Fresh" in shown) == (True, True)
    run_jobs()
    assert "2.00" in see("hours/").text


def test_a_change_on_the_audit_trail_ends_the_pause(campaign, see, make_large):
    make_large()
    see("outlook/")
    run_jobs()

    assert campaign.owner.send("DELETE", f"{campaign.path}runs/rival/").status_code == 204

    assert "Fresh ones are being worked out" in see("outlook/").text
    run_jobs()
    assert "rival" not in see("outlook/").text


def test_a_new_run_does_not_end_the_pause_of_figures_that_read_none(campaign, see, make_large):
    make_large()
    see("progress/")
    run_jobs()

    campaign.do("runs/", file=upload(run_text("newcomer", {"t": ["elsewhere"]})))

    assert "Fresh ones are being worked out" not in see("progress/").text


def test_figures_that_would_mislead_are_not_shown(campaign, see, make_large):
    make_large()
    see("pools/")
    run_jobs()
    assert "waiting for votes" in see("pools/").text

    campaign.do("pools/1/overlap/", method="PUT", judgments_per_item=3)

    shown = see("pools/").text
    assert "waiting for votes" not in shown
    assert (">Pause<" in shown, "Cancel the pool" in shown) == (True, True)


def test_the_home_page_has_its_next_step_before_its_counts(campaign, see, make_large):
    def next_step(text):
        return re.search(r'<div class="next">.*?</div>', text, re.DOTALL)[0]

    exact = see("").text
    make_large()
    home = see("").text
    assert next_step(home) == next_step(exact)
    assert (home.count("<strong>…"), "settled," in home, "being counted" in home) == (
        3,
        False,
        True,
    )
    run_jobs()
    assert ("1 settled, 1 disputed" in (home := see("").text), "as of" in home) == (True, True)

    campaign.rule_all(campaign.owner, lambda *pair: 1)
    run_jobs()

    assert "1 disputed" not in see("").text
    run_jobs()
    assert "2 settled, 0 disputed" in see("").text


def test_a_provisional_release_is_offered_before_the_items_are_counted(see, make_large):
    make_large()
    first = see("releases/").text
    assert ('name="provisional"' in first, "settled," in first) == (True, False)
    run_jobs()
    assert "1 item settled, 4 open, 1 disputed." in see("releases/").text


def test_a_rate_applies_at_once_to_kept_hours(campaign, see, make_large):
    make_large()
    see("hours/")
    run_jobs()

    campaign.change("pay-rate/", "PUT", amount="31", per="hour", currency="EUR")

    assert "15.50" in see("hours/").text


def test_a_faulty_question_is_refused_without_a_job(campaign, see, make_large):
    make_large()

    assert see("outlook/?measure=AP").status_code == 400
    assert campaign.get()["counts"]["pending_jobs"] == 0


def test_a_failure_is_told_and_not_tried_again_at_once(campaign, see, make_large, monkeypatch):
    make_large()
    monkeypatch.setattr(progress_figures, "Progress", lambda project: 1 / 0)
    see("progress/")
    run_jobs()

    assert "Working out the figures failed." in see("progress/").text
    assert campaign.get()["counts"]["pending_jobs"] == 0


def test_an_erased_name_leaves_the_kept_figures(campaign, see, make_large):
    make_large()
    see("progress/")
    run_jobs()
    assert "voter-0" in see("progress/").text
    listed = campaign.get("imported-assessors/")["results"]
    [erased] = [each["id"] for each in listed if each["name"] == "voter-0"]

    path = f"{campaign.path}imported-assessors/{erased}/erase/"
    assert campaign.owner.post(path, name="voter-0").status_code == 204

    assert not KeptFigures.objects.exists()


def test_the_form_for_a_new_pool_comes_first_and_then_asks_for_its_preview(see, make_large):
    assert "judgments to make" in see("pools/new/").text
    make_large()

    form = see("pools/new/").text

    assert ("judgments to make" in form, "350ms, load" in form) == (False, True)


def test_the_server_stands_in_for_a_second_process_that_cannot_start(see, make_large):
    make_large()
    see("pools/")
    sent = []

    assert run_next(app, Lane.FIGURES, lambda job: sent.append(job.kind) or False)

    assert sent == ["pooling.count_pools"]
    assert "waiting for votes" in see("pools/").text
