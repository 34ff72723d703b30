from playwright.sync_api import expect

from tests.engines import running_engine
from tests.judging.assistant.steps import completion


def test_an_owner_has_a_model_label_the_top_of_the_runs(visit, office):
    topics, docs = [{"id": "t", "query": "puncture"}], {doc: f"A patch, {doc}." for doc in "abcde"}
    project = office.project(docs, topics=topics)
    project.call("PUT", "members/owner/", roles=["owner"])
    page = visit(f"{office.address}projects/{project.slug}/models/", office.cookies_of("owner"))
    with running_engine() as engine:
        engine.in_turn(completion("2"), completion("Who knows?"), completion('{"grade": 1}'))
        page.get_by_role("link", name="Add a model").click()
        page.get_by_label("Address").fill(engine.origin)
        page.get_by_label("Allow calls to this host").check()
        page.get_by_label("Model", exact=True).fill("tiny")
        page.get_by_label("Price of a million tokens in").fill("2.5")
        page.get_by_label("Price of a million tokens out").fill("10")
        page.get_by_role("button", name="Save").click()

        page.get_by_role("link", name="Try one pair").first.click()
        page.get_by_role("button", name="Ask the model").click()
        expect(page.get_by_text("Grade 2, for 100 tokens")).to_be_visible()

        page.get_by_role("link", name="Label pairs").click()
        page.get_by_role("button", name="Estimate the cost").click()
        page.get_by_label("Cap on calls").fill("3")
        page.get_by_role("button", name="Start labelling").click()
        expect(page.get_by_text("labelled 2 pairs, and failed on 1. It stopped")).to_be_visible()

        page.get_by_label("Cap on calls").fill("4")
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text("labelled 3 pairs")).to_be_visible()

    assert len(engine.requests) == 5
