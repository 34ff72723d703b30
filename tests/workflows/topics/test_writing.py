import pytest

from judging import leases
from projects.models import Project
from tests.campaign import upload
from tests.workflows.topics.steps import preview, seal, send

PAGE = "/projects/trial/topics/1/"


def test_topics_are_written_one_after_another_with_suggested_ids(campaign):
    campaign.do("topics/", file=upload("Q009\ttea\n"))
    browser, page = campaign.owner.browser(), "/projects/trial/new-topic/"
    form = {"id": "Q010", "query": "chai", "segments": "hot\r\nlanguage = hi\r\n", "another": ""}

    assert browser.get(page).context["form"]["id"].value == "Q010"
    for _ in range(2):
        assert browser.post(page, form).url == page
    assert browser.post(page, form | {"query": "mate"}).context["form"]["id"].errors

    assert send(campaign, "POST", "topics/", query="mate").json()["id"] == "Q011"
    assert [(t["id"], t["query"], t["segments"]) for t in campaign.get("topics/")["results"]] == [
        ("Q009", "tea", []),
        ("Q010", "chai", ["hot", "language=hi"]),
        ("Q011", "mate", []),
    ]


def test_what_no_file_or_address_could_carry_is_refused(campaign):
    for key in ("a b", "#1", "..", "a/../b", "x" * 256):
        refusal = send(campaign, "POST", "topics/", id=key, query="tea")
        assert (refusal.status_code, set(refusal.json())) == (400, {"detail", "id"})
    assert "query" in send(campaign, "POST", "topics/", id="1").json()
    assert "file" in send(campaign, "POST", "topics/").json()
    assert campaign.get("topics/")["count"] == 0


def test_a_stale_tab_keeps_newer_guidance_and_must_see_it_before_replacing_it(stocked):
    browser = stocked.owner.browser()
    form = {"action": "save", "query": "tea", "guidance": ""}
    form["revision"] = browser.get(PAGE).context["editing"]["revision"]
    stocked.change("topics/1/", guidance="Bags count.")

    browser.post(PAGE, form)
    kept = stocked.get("topics/1/")
    clash = browser.post(PAGE, form | {"guidance": "Mine."})

    assert (kept["query"], kept["guidance"]) == ("tea", "Bags count.")
    assert all(text in clash.text for text in ("Bags count.", "Mine."))
    stale = send(stocked, "PATCH", "topics/1/", guidance="Mine.", revision=form["revision"])
    assert stale.status_code == 409
    assert stocked.get("topics/1/")["guidance"] == "Bags count."
    browser.post(PAGE, form | {"guidance": "Mine.", "revision": stale.json()["revision"]})
    assert stocked.get("topics/1/")["guidance"] == "Mine."


def test_rewording_a_judged_topic_asks_first_and_offers_to_reopen_it(judged):
    browser, form = judged.owner.browser(), {"action": "save", "query": "tea"}

    assert preview(judged, "topics/1/", "PATCH", guidance="Bags count.") == ""
    assert "2 judgments" in browser.post(PAGE, form).text
    assert judged.get("topics/1/")["query"] == "query 1"
    saved = browser.post(f"{PAGE}?then=reopen", form | {"confirmed": "yes"})

    assert saved.url == "/projects/trial/reopen/?topic=1"
    assert judged.get("topics/1/")["query"] == "tea"
    assert send(judged, "PATCH", "topics/1/", query=" ").status_code == 400


def test_a_researcher_reads_a_sealed_topic_but_not_its_counts(judged):
    reader = seal(judged, dev="2", test="1")

    assert reader.get(f"{judged.path}topics/1/").json()["counts"] is None
    assert reader.get(f"{judged.path}topics/2/").json()["counts"]["settled"] == 2
    page = reader.browser().get(PAGE).text
    assert "query 1" in page
    assert not any(text in page for text in ("settled", "<textarea", "?topic="))


@pytest.mark.parametrize("surface", ["api", "page"])
def test_the_list_is_searched_and_filtered(campaign, surface):
    rows = "id\tquery\tnarrative\ttags\n1\ttea\tGreen LEAVES\thot\n2\tice\t\tcold\n3\tmilk\t\tcold"
    campaign.do("topics/", file=upload(rows))
    send(campaign, "POST", "wordings/", topic="2", query="frozen water")
    send(campaign, "POST", "exclusions/", topic="3", reason="Too broad.")
    browser = campaign.owner.browser()

    def found(**asked):
        if surface == "api":
            return [topic["id"] for topic in campaign.get("topics/", **asked)["results"]]
        return [
            topic.key for topic in browser.get("/projects/trial/topics/", asked).context["page"]
        ]

    assert found(q="leaves tea") == ["1"]
    assert found(q="frozen") == ["2"]
    assert found(excluded="true") == ["3"]
    assert found(excluded="false", segment="cold") == ["2"]


def test_a_strict_owner_who_judges_is_told_of_no_run_and_cannot_exclude(judged):
    judged.change(strict=True)

    assert "system" not in preview(judged, "topics/1/", "PATCH", id="one")
    assert send(judged, "DELETE", "topics/1/", reason="Vague.").status_code == 403
    page = judged.owner.browser().get(PAGE).text
    assert not any(f"/{name}/?topic" in page for name in ("search", "reopen", "exclude"))


def test_segments_that_give_a_topic_to_others_ask_first_and_take_back_its_items(stocked):
    stocked.add("german", "assessor")
    stocked.change("topics/2/", segments=["language=de"])
    send(stocked, "POST", "allocations/", people=["german"], segments=["language=de"])
    stocked.do("pools/", depth=2, judgments_per_item=2)
    assert stocked.next_assignment(stocked.owner)["topic"]["id"] == "1"
    browser, form = stocked.owner.browser(), {"action": "save", "segments": "language=de"}

    assert preview(stocked, "topics/1/", "PATCH", segments=["hard"]) == ""
    asked = browser.post(PAGE, form).text
    browser.post(PAGE, form | {"confirmed": "yes"})

    assert "is taken from trial-owner" in asked
    assert "Too few people can judge 1 topic (1)" in asked
    assert "then reopen" not in asked
    assert not leases.held(Project.objects.get()).exists()


def test_the_same_file_again_keeps_what_was_added_to_its_guidance(campaign):
    file = "id\tquery\tguidance\n1\ttea\tLeaves only.\n"
    campaign.do("topics/", file=upload(file))
    campaign.change("topics/1/", guidance="Leaves only.\n\nBags count.")

    again = campaign.do("topics/", file=upload(f"{file}2\tice\t\n"), reword=False)

    assert (again["added"], again["changed"]) == (1, 0)
    assert "is kept, in 1 topic (1)" in again["notes"][0]
    assert campaign.get("topics/1/")["guidance"].endswith("Bags count.")
