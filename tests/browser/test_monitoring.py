import time
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.browser.driving import click, open_tab
from tests.engines import results, running_engine


def test_a_schedule_finds_a_fall_and_its_alert_leads_to_a_runbook_and_the_gate(visit, office):
    topics = [{"id": str(number), "query": f"query {number}"} for number in range(10)]
    project = office.project({"good": "A patch.", "poor": "A bell."}, topics=topics)
    qrels = [f"{topic['id']} 0 {line}" for topic in topics for line in ("good 1", "poor 0")]
    project.upload("releases/", qrels, name="v1")
    with running_engine() as engine:
        engine.answer = results("good", "poor")
        host = office.call("owner", "POST", "hosts/", json={"url": engine.url})["id"]
        project.call("POST", "endpoints/", url=engine.url, name="shop")
        page = visit(f"{office.address}projects/{project.slug}/", office.cookies_of("owner"))
        main = page.locator("main")
        open_tab(page, "Monitor")
        click(page, "Add a schedule")
        click(page, "Add it")
        expect(main).to_contain_text("reaches the floor for 10 of 10 topics")
        # Or the first tick's check could be half done when the answers change.
        schedule = f"monitoring/schedules/{page.url.split('/')[-2]}/"
        while datetime.fromisoformat(project.call("GET", schedule)["due"]) < datetime.now(UTC):
            time.sleep(0.1)
        project.wait_until_idle()

        engine.answer = results("poor")
        click(page, "Check now")
        expect(main).to_contain_text("Quality fell")
        project.wait_until_idle()
        project.call("PATCH", schedule, paused=True)
        office.call("owner", "DELETE", f"hosts/{host}/")

    project.wait_until_idle()
    open_tab(page, "Monitor")
    expect(page.locator(".status")).to_contain_text("1 alert is open")
    click(page, "Recall and MRR are down")
    expect(page.get_by_role("heading", name="Runbook: Recall and MRR down")).to_be_visible()
    page.get_by_role("button", name="Acknowledge").click()
    click(page, "Dashboard")
    expect(page.locator(".status")).to_contain_text("acknowledged")
    click(page, "Gate closed")
    expect(page.locator(".gate")).to_contain_text("Coverage: the budget is spent")
