"""A request past the limit is refused from its headers alone."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from projects.web.limits import TOO_LARGE
from tests.serving import ROOT, migrated, server

TOO_MANY = str(2 * 1024**3 + 1)


def test_pages_and_api_name_the_limit(campaign):
    api = campaign.owner.client.post(f"/api/v1/{campaign.path}runs/", CONTENT_LENGTH=TOO_MANY)
    page = campaign.owner.browser().post("/projects/trial/runs/", CONTENT_LENGTH=TOO_MANY)

    assert (api.status_code, page.status_code) == (413, 413)
    assert "limit of 2 GiB" in api.json()["detail"]
    assert "limit of 2 GiB" in page.text
    assert TOO_LARGE in (ROOT / "static/site.js").read_text()


def test_the_server_refuses_before_any_of_the_body_is_sent(tmp_path):
    with server("serve", migrated(tmp_path), jobs=False) as addresses:
        for more in ({}, {"Expect": "100-continue"}):
            with closing(HTTPConnection(urlsplit(addresses[0]).netloc, timeout=30)) as call:
                call.request(
                    "POST", "/api/v1/projects/", headers={"Content-Length": TOO_MANY, **more}
                )
                reply = call.getresponse()

                assert (reply.status, json.load(reply)) == (413, {"detail": TOO_LARGE})
