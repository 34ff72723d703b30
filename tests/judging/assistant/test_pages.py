from judging.models.assistant import Labeller, ModelLabel, Prompt
from projects.models import Project
from tests.campaign import run_jobs, upload
from tests.judging.assistant.steps import KEY, completion


def test_an_owner_adds_tries_estimates_starts_resumes_and_removes(campaign, model):
    browser = campaign.owner.browser()
    form = {"url": model.engine.origin, "model": "small", "structured": "true", "api_key": KEY}
    page = browser.post(f"/{campaign.path}models/new/", form | {"price_in": "", "name": ""}).url

    assert "leave this installation" in browser.get(f"{page}try/").text
    assert not model.asked
    assert "Grade 3" in browser.post(f"{page}try/", {"action": "send"}).text
    choice = {"pairs": "top", "depth": "2", "runs": ["system"], "pool": ""}
    assert "<strong>4</strong> pairs" in browser.post(f"{page}label/", choice).text

    model.engine.in_turn(completion("<b>Eh?</b>"), completion("2"))
    browser.post(f"{page}label/", choice | {"action": "start", "max_calls": "3"})
    run_jobs()
    capped = browser.get(page).text
    assert "stopped at its cap, with 1 pair left" in capped
    assert "at least 4 calls in all" in capped
    stopped = Labeller.objects.get(name="small").labellings.get().public_id
    browser.post(page, {"action": "resume", "id": stopped, "max_calls": "4"})
    run_jobs()

    assert "has labelled 3 pairs, and failed on 1." in browser.get(page).text
    assert "&lt;b&gt;Eh?" in browser.get(f"{page}labels/?failed=true").text
    assert KEY not in browser.get(f"{page}edit/").text
    assert browser.post(f"{page}edit/", form | {"api_key": "", "name": "kept"}).url == page
    assert "with 3 labels" in browser.post(page, {"action": "remove"}).text
    browser.post(page, {"action": "remove", "confirmed": "yes"})
    assert not any(each.objects.exists() for each in (ModelLabel, Prompt))


def test_labels_are_imported_on_the_page(campaign, model):
    browser, page = campaign.owner.browser(), f"/{campaign.path}models/"

    browser.post(page, {"file": upload("1 0 a 3\n"), "model": "big"})
    run_jobs()

    assert "Read 1 label by big" in browser.get(page).text
    imported = Labeller.objects.get(name="big").public_id
    assert "Imported from" in browser.get(f"{page}{imported}/").text
    assert "no model here to ask" in browser.get(f"{page}{imported}/try/").text


def test_a_key_goes_when_whoever_gave_it_is_erased(campaign, model):
    giver = campaign.add("giver", "owner")
    model.call("PATCH", by=giver, api_key="sk-their-own-key")

    assert giver.post("me/erase/", name="giver").status_code < 300

    assert "Enter the API key" in model.call("POST", "labellings/").text


def test_a_deleted_project_takes_its_models_along(campaign, model):
    model.label()

    campaign.owner.post(f"{campaign.path}delete/", name="Trial")
    run_jobs()

    assert not any(each.objects.exists() for each in (Project, Labeller))


def test_estimating_again_keeps_a_cap_that_was_typed_and_renews_one_that_was_offered(model):
    browser, page = model.campaign.owner.browser(), f"/{model.campaign.path}{model.path}label/"
    sent = {"action": "estimate", "pairs": "top", "depth": "1", "offered_cap": "10"}

    assert 'value="3" required' in browser.post(page, sent | {"max_calls": "3"}).text
    assert 'value="7" required' in browser.post(page, sent | {"max_calls": "10"}).text
