"""Saying which column is which, and choosing a file that is too large."""

from playwright.sync_api import expect

from tests.browser.driving import click, files


def test_a_file_is_imported_after_its_columns_are_chosen(visit, office, project):
    page = visit(f"{office.address}projects/{project.slug}/topics/", office.cookies_of("owner"))
    content = b"left;middle;right\ngreen tea;x;n7\nblack tea;y;n8\n"
    page.get_by_label("File").set_input_files(files(needs=content))
    click(page, "Upload topics")

    click(page, "Answer and import")
    expect(page.get_by_role("cell", name="black tea")).to_be_visible()
    for column, role in enumerate(("query", "", "id"), 1):
        page.get_by_label(f"Column {column}").select_option(role)
    page.get_by_label("The first row names the columns").check()
    page.get_by_role("button", name="Import", exact=True).click()

    expect(page.get_by_role("row", name="n8 black tea")).to_be_visible()
    expect(page.get_by_role("link", name="Answer and import")).to_have_count(0)


def test_a_file_past_the_limit_is_refused_before_it_is_sent(visit, office, project, tmp_path):
    page = visit(f"{office.address}projects/{project.slug}/documents/", office.cookies_of("owner"))
    with (tmp_path / "corpus").open("wb") as sparse:
        sparse.truncate(2 * 1024**3 + 1)

    page.get_by_label("File").set_input_files(tmp_path / "corpus")

    expect(page.get_by_role("alert")).to_contain_text("limit of 2 GiB")
    expect(page.locator("[type=file]:invalid")).to_have_count(1)
