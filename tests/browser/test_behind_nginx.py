"""An installation behind the shipped nginx configuration: on HTTPS, and under a sub-path."""

import json
import ssl
import subprocess
from operator import itemgetter
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.driving import api_route, files
from tests.browser.nginx import free_port, nginx
from tests.browser.walking import PASSWORD, Walk
from tests.serving import COMMAND, environment_for, migrated, server

# Each address that the open page names, in full.
NAMED = """() => [...document.querySelectorAll("*")]
  .flatMap((each) => ["href", "src", "action", "formaction", "hx-get", "hx-post"]
    .map((name) => each.getAttribute(name)))
  .filter(Boolean).map((address) => new URL(address, location).href)"""
LONG_TEXT = "Patch the tube. " * 100


@pytest.fixture(scope="module")
def site(chromium, tmp_path_factory):
    folder, https_port, http_port = tmp_path_factory.mktemp("proxied"), free_port(), free_port()
    url, data = f"https://127.0.0.1:{https_port}/qrels/", folder / "data"
    with (
        server("serve", migrated(data), QRELSMITH_URL=url) as (direct, _, link),
        nginx(folder, https_port=https_port, http_port=http_port, upstream=direct),
    ):
        trust = ssl.create_default_context(cafile=folder / "certificate.pem")
        yield SimpleNamespace(
            url=url,
            direct=direct,
            plain=f"http://127.0.0.1:{http_port}/qrels/",
            link=link,
            folder=folder,
            client=lambda: httpx.Client(base_url=url, verify=trust),
            command=lambda *arguments: subprocess.check_output(
                [COMMAND, *arguments, "--data", data],
                text=True,
                env=environment_for(data) | {"QRELSMITH_URL": url},
            ).strip(),
        )


def set_up_a_project(owner):
    owner.start_a_project()
    owner.fill("Project name", "Bike repair")
    for question in ("Who are the users?", "What is their task?", "What does relevant mean?"):
        owner.fill(question, "Cyclists, getting home.")
    owner.click("Create the project")
    owner.click("Upload topics")
    owner.choose("File", files(topics=b"7\tflat tyre\n"))
    owner.click("Upload topics")
    owner.click("Next: documents")
    # More than the 1 MB that nginx takes unless it is told otherwise.
    lines = (json.dumps({"id": f"d{n}", "text": LONG_TEXT}) + "\n" for n in range(700))
    owner.choose("File", files(documents="".join(lines).encode()))
    owner.click("Upload documents")
    owner.click("Next: runs")
    owner.choose("Run files", files(run=b"7 Q0 d1 1 2.0 bm25\n7 Q0 d2 2 1.0 bm25\n"))
    owner.click("Submit runs")
    owner.click("Plan a pool")
    owner.fill("Judgments per item", "1")
    owner.click("Create the pool")
    expect(owner.page.get_by_text("Pool 1 has 2 items")).to_be_visible()


def test_a_campaign_is_run_without_ever_leaving_the_sub_path(site, visit):
    page, asked, failed = visit("about:blank", ignore_https_errors=True), set(), []
    page.on("request", lambda request: asked.add(request.url))
    page.on("response", lambda reply: reply.status >= 400 and failed.append(reply.url))
    owner = Walk(lambda link: page.goto(link) and page).arrive(site.link, "owner")
    owner.click("Sign out")
    page.goto(f"{site.url}sign-in/?next=/wiki/")
    owner.fill("Username", "owner")
    owner.fill("Password", PASSWORD)
    owner.click("Sign in")

    set_up_a_project(owner)
    project = urljoin(site.url, "projects/bike-repair/")
    page.goto(f"{project}judge/")
    owner.grade(2)
    expect(page.locator(".saved")).to_have_text("Saved: grade 2.")

    page.goto(f"{project}people/")
    owner.click("Make an invitation link")
    asked.add(page.locator("#secret").input_value())
    page.goto(project)
    for address in set(page.eval_on_selector_all("a[href]", "all => all.map((a) => a.href)")):
        page.goto(address)
        asked.update(page.evaluate(NAMED))

    page.goto(f"{site.url}api/v1/docs/")
    api_route(page, "My answers, newest first").click()
    owner.click("Try it out")
    page.get_by_placeholder("slug").fill("bike-repair")
    owner.click("Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"count": 1')

    outside = {each for each in asked if not each.startswith((site.url, "data:"))}
    assert (outside, failed) == (set(), [])
    assert set(map(itemgetter("name", "path", "secure", "httpOnly"), page.context.cookies())) == {
        ("qrelsmith-session", "/qrels/", True, True),
        ("qrelsmith-csrf", "/qrels/", True, True),
    }
    logged = (site.folder / "qrelsmith.log").read_text()
    assert "/qrels/sign-in/" in logged
    assert site.link.split("/")[-2] not in logged


def test_plain_http_leads_to_https_which_the_browser_is_told_to_keep_to(site):
    for plain in (site.plain, site.direct, f"{site.direct}qrels/"):
        assert httpx.get(f"{plain}account/").headers["Location"] == f"{site.url}account/"
    with site.client() as client:
        assert client.get("sign-in/").headers["Strict-Transport-Security"] == "max-age=31536000"
    assert httpx.get(f"{site.direct}healthz").status_code == 200


def test_printed_links_and_the_api_use_the_public_address(site):
    token = site.command("user", "add", "--admin", "script", "other").split()[1]
    with site.client() as client:
        link = site.command("user", "link", "script")
        headers = {"Authorization": f"Token {token}", "Host": "elsewhere.example"}
        listed = client.get("api/v1/users/?page_size=1", headers=headers).json()

        assert link.startswith(f"{site.url}link/")
        assert "Set a password for script" in client.get(link).text
    assert listed["next"] == f"{site.url}api/v1/users/?page=2&page_size=1"


def test_a_form_is_taken_only_from_the_public_origin(site):
    with site.client() as client:
        client.get("sign-in/")
        form = {"csrfmiddlewaretoken": client.cookies["qrelsmith-csrf"]}

        def sign_out(origin, form):
            return client.post("sign-out/", data=form, headers={"Origin": origin}).status_code

        ours = f"https://{urlsplit(site.url).netloc}"
        assert sign_out("https://elsewhere.example", form) == sign_out(ours, {}) == 403
        assert sign_out(ours, form) == 302
