import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import TEXT
from tests.browser.office import open_office
from tests.serving import migrated, server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Chromium logs most violations, but not an `eval` whose error the page catches.
ON_VIOLATION = """document.addEventListener("securitypolicyviolation", (event) =>
  console.error(`Content Security Policy: ${event.violatedDirective}, ${event.blockedURI}`))"""

expect.set_options(timeout=90_000)


# Not for the whole session: Django refuses queries while Playwright's event loop runs.
@pytest.fixture(scope="package")
def chromium():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium: put it on the PATH, or its path in $CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def entrances(chromium, tmp_path_factory):
    """The demo's sign-in link for each role."""
    with server("demo", migrated(tmp_path_factory.mktemp("demo"), sqlite=True)) as addresses:
        yield {address.split("/")[-2].split(".")[0]: address for address in addresses}


@pytest.fixture
def faults():
    """A script's error, a server's error or a violation of the CSP fails any browser test."""
    met = []
    yield met
    assert not met


@pytest.fixture
def visit(chromium, faults):
    """Open an address in a browser of its own, as another person would."""
    contexts = []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(address, cookies=(), **options):
        contexts.append(chromium.new_context(**options))
        contexts[-1].add_cookies(cookies)
        contexts[-1].on("weberror", lambda fault: faults.append(fault.error))
        contexts[-1].add_init_script(ON_VIOLATION)
        contexts[-1].on("console", note_violation)
        page = contexts[-1].new_page()
        page.on("response", lambda reply: reply.status >= 500 and faults.append(reply.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture(scope="package")
def office(chromium, tmp_path_factory):
    with open_office(migrated(tmp_path_factory.mktemp("office"))) as opened:
        yield opened


@pytest.fixture
def project(office):
    return office.project({f"d{number}": TEXT for number in range(6)})


@pytest.fixture
def sit(visit, office):
    """Open a project's judging page as its first assessor."""
    return lambda project, **options: visit(project.desk, office.cookies_of("first"), **options)


@pytest.fixture
def desk(sit, project):
    return sit(project)
