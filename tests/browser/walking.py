"""People who use the pages as newcomers do, and a count of the steps that it takes them.

A step is a click, a filled field or a choice of files. With WALK_SHOTS set to a folder, the page
is photographed before each click.
"""

import os
import re
from contextlib import contextmanager
from pathlib import Path

from tests.serving import migrated, server

PASSWORD = "a long enough phrase"


class Walk:
    def __init__(self, visit):
        self._visit = visit
        self.steps = []
        self.read = {}
        """The words on each page that somebody clicked on, by address."""

    def arrive(self, link, username):
        """Follow a one-time link in a browser of one's own, and make an account."""
        person = Person(self, self._visit(link), username)
        person.fill("Username", username)
        person.fill("Password", PASSWORD)
        person.click("Create the account")
        return person

    def assert_at_most(self, ceiling):
        assert len(self.steps) <= ceiling, "\n".join([f"{len(self.steps)} steps:", *self.steps])


class Person:
    """Each move takes a name or a label, looked for `within` a locator or in the whole page."""

    def __init__(self, walk, page, name):
        self.walk, self.page, self.name = walk, page, name

    def click(self, name, *, within=None, exact=False):
        """A button, a link or the summary of a folded part."""
        place, named = within or self.page, {"name": name, "exact": exact}
        controls = place.get_by_role("button", **named).or_(place.get_by_role("link", **named))
        control = controls.or_(place.locator("summary", has_text=name)).first
        control.wait_for()
        self.look()
        self._count("clicks", name)
        control.click()

    def start_a_project(self):
        heading = self.page.get_by_role("heading", name=re.compile("New project|Your projects"))
        if heading.inner_text() != "New project":
            self.click("New project")

    def tab(self, name):
        self.click(name, within=self.page.get_by_role("navigation", name="Project"))

    def fill(self, label, text, *, within=None):
        self._field("fills", label, within).fill(text)

    def tick(self, label, *, on=True, within=None):
        self._field("ticks", label, within).set_checked(on)

    def select(self, label, option, *, within=None):
        self._field("selects", label, within).select_option(option)

    def choose(self, label, files, *, within=None):
        """Paths, or what `driving.files` makes."""
        self._field("chooses", label, within).set_input_files(files)

    def grade(self, grade):
        """On the desk, or on a dispute."""
        self.look()
        self._count("grades", grade)
        self.page.locator(f".grades button[value='{grade}']").click()

    def download(self, name, **where):
        with self.page.expect_download() as started:
            self.click(name, **where)
        return started.value.path()

    def look(self):
        words = self.page.locator("body").inner_text()
        self.walk.read[self.page.url] = f"{self.walk.read.get(self.page.url, '')}\n{words}"
        if folder := os.environ.get("WALK_SHOTS"):
            picture = Path(folder, f"{len(self.walk.steps):03}-{self.name}.png")
            self.page.screenshot(path=picture, full_page=True)

    def _field(self, verb, label, within):
        self._count(verb, label)
        return (within or self.page).get_by_label(label).filter(visible=True).first

    def _count(self, verb, what):
        self.walk.steps.append(f"{self.name} {verb} {what}")


@contextmanager
def fresh_start(visit, folder, username="owner"):
    """A new installation, and its first user, signed in. The walk is `person.walk`."""
    with server("serve", migrated(folder)) as addresses:
        yield Walk(visit).arrive(addresses[-1], username)
