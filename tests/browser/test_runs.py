"""Uploading several teams' runs at once."""

from playwright.sync_api import expect

from tests.browser.driving import click, files


def test_a_team_that_is_typed_runs_down_the_files_until_the_next_one(visit, office, project):
    page = visit(f"{office.address}projects/{project.slug}/runs/", office.cookies_of("owner"))
    runs = {tag: f"t Q0 a 1 1 {tag}".encode() for tag in ("one", "two", "three", "four")}
    page.get_by_label("Run files").set_input_files(files(**runs))
    page.get_by_label("Team of three").fill("Shop")
    page.get_by_label("Team of one").fill("Lab")

    click(page, "Submit runs")

    expect(page.get_by_role("heading", name="5 runs")).to_be_visible()
    teams = {run["name"]: run["team"] for run in project.call("GET", "runs/")["results"]}
    assert teams == {"run": None, "one": "Lab", "two": "Lab", "three": "Shop", "four": "Shop"}
