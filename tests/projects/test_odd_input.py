"""Input that no form would send gets a clear refusal, and is never taken for something else."""

import pytest

from tests.campaign import upload

FORM = "application/x-www-form-urlencoded"
P = "projects/trial/"
FIELDS = {
    ("POST", "projects/"): "name slug scale users on_tie disagreement_threshold strict",
    ("PATCH", P): "name task min_agreement",
    ("POST", f"{P}members/"): "username role",
    ("PUT", f"{P}members/trial-owner/"): "roles",
    ("POST", f"{P}invitations/"): "roles note",
    ("PUT", f"{P}rubric/"): "levels",
    ("POST", f"{P}topics/"): "file",
    ("POST", f"{P}runs/"): "file team name",
    ("POST", f"{P}pools/"): "depth judgments_per_item runs teams max_runs_per_team releases "
    "topics overlap_share overlap_of overlap_judgments rejudge seed",
    ("POST", f"{P}configuration/"): "file",
    ("POST", f"{P}monitoring/schedules/"): "name endpoint every release level depth retention",
    ("POST", f"{P}monitoring/deploys/"): "text at zone",
    ("POST", f"{P}monitoring/log/imports/"): "file time_zone",
    ("POST", f"{P}monitoring/gate/override/"): "reason lasts",
    ("POST", f"{P}monitoring/drift/drills/"): "kind share segment seed",
    ("POST", f"{P}monitoring/channels/"): "name kind url recipient least_severity",
    ("PATCH", f"{P}monitoring/runbooks/drift/"): "text first_step channel",
    ("POST", "me/tokens/"): "name",
    ("POST", "me/password/"): "password current_password",
    ("POST", "links/unknown/"): "username password",
}


def send(campaign, method, path, body, content_type="application/json"):
    return campaign.owner.client.generic(method, f"/api/v1/{path}", body, content_type)


@pytest.mark.parametrize(
    "value", ["a\0b", "9" * 60_000, {"a": 1}, [None], [["a"]]], ids=lambda v: ascii(v)[:9]
)
def test_every_field_refuses_a_value_of_no_use_and_is_named(campaign, value):
    for (method, path), fields in FIELDS.items():
        for field in fields.split():
            refused = campaign.owner.send(method, path, **{field: value})

            assert (refused.status_code, field in refused.json()) == (400, True), (path, field)


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("null", "must be a JSON object"),
        ("[]", "must be a JSON object"),
        ("{", "JSON parse error"),
        ('{"depth": NaN}', "JSON parse error"),
        ('{"role": "\\ud800"}', "lone surrogate"),
        ('{"\\ud800": 1}', "lone surrogate"),
        ('{"role": ' + "[" * 100 + "]" * 100 + "}", "nested"),
        ("[" * 100_000, "nested"),
        ('{"name": "' + "x" * 3_000_000 + '"}', "bytes in all"),
    ],
    ids=lambda text: text[:20],
)
def test_every_route_refuses_a_body_that_is_no_plain_json_object(campaign, body, why):
    for method, path in FIELDS:
        refused = send(campaign, method, path, body)

        assert (refused.status_code, why in refused.json()["detail"]) == (400, True), path


@pytest.mark.parametrize("value", [10**30, -1, True, "NaN", "1e999"])
def test_a_number_out_of_its_range_is_refused(campaign, value):
    for field in ("depth", "judgments_per_item", "max_runs_per_team", "overlap_share", "seed"):
        assert field in campaign.owner.post(f"{P}pools/", **{field: value}).json()
    refused = campaign.owner.send("PATCH", P, disagreement_threshold=value)
    assert refused.status_code == 400


@pytest.mark.parametrize(
    ("body", "content_type", "why"),
    [
        ('{"depth": 1}', FORM, "add the header `Content-Type: application/json`"),
        ('{"depth": 1, "judgements_per_item": 2}', "application/json", "“judgments_per_item”?"),
        ("depth=1&run=system", FORM, "Did you mean “runs”?"),
        ('{"k": 1}', "application/json", "There is no field 'k'. This takes depth, "),
        ("depth=1&depth=2", FORM, "Send one “depth”"),
        ("runs=system&" * 5001, FORM, "5,000 other fields"),
    ],
    ids=lambda text: text[:20],
)
def test_a_pool_is_not_built_from_defaults_when_an_option_would_be_lost(
    campaign, body, content_type, why
):
    campaign.stock({"1": ["a", "b"]})

    refused = send(campaign, "POST", f"{P}pools/", body, content_type)

    assert refused.status_code == 400
    assert why in refused.json()["detail"]
    assert campaign.counts()["items"] == 0


def test_an_option_in_the_address_is_not_dropped_in_silence(campaign):
    refused = campaign.owner.post(f"{P}pools/?depth=1")

    assert refused.json()["depth"] == ["Send “depth” in the body, not in the address."]


def test_a_second_file_of_topics_is_not_dropped_in_silence(campaign):
    refused = campaign.owner.post(f"{P}topics/", file=[upload("1\ttea\n"), upload("2\tcoffee\n")])

    assert refused.json()["file"] == ["Send one “file” in each request."]


def test_an_answer_can_be_edited_and_sent_back(campaign):
    changed = campaign.owner.send("PATCH", P, **campaign.get() | {"name": "Renamed"})

    assert changed.json()["name"] == "Renamed"


def test_a_form_encoded_change_leaves_the_other_settings_alone(campaign):
    campaign.owner.send("PATCH", P, strict=True, users="Cooks")

    changed = send(campaign, "PATCH", P, "name=Renamed", FORM).json()

    assert (changed["name"], changed["strict"], changed["users"]) == ("Renamed", True, "Cooks")


@pytest.mark.parametrize("part", ["9" * 30, "9" * 5000, "%00", "%ed%a0%80"], ids=len)
def test_an_odd_part_of_an_address_is_not_found(campaign, part):
    api, pages = campaign.owner.client, campaign.owner.browser()

    answers = [
        api.post(f"/api/v1/{P}pools/{part}/cancel/"),
        api.delete(f"/api/v1/{P}runs/{part}/"),
        api.delete(f"/api/v1/{P}members/{part}/"),
        api.get(f"/api/v1/jobs/{part}/"),
        api.get(f"/api/v1/{P}topics/?page={part.replace('%00', '0')}"),
        pages.post(f"/{P}pools/{part}/cancel/"),
        pages.post(f"/{P}people/", {"action": "withdraw", "id": part}),
        pages.get(f"/link/{part}/"),
        pages.get(f"/demo/{part}/"),
    ]

    assert {answer.status_code for answer in answers} == {404}


@pytest.mark.parametrize("words", ["\0", "x" * 60_000], ids=len)
def test_a_search_that_the_database_would_misread_is_refused(campaign, words):
    page = campaign.owner.browser().get(f"/{P}topics/", {"q": words})

    assert campaign.owner.get(f"{P}topics/", q=words).status_code == page.status_code == 400


def test_a_route_without_its_slash_says_so(campaign):
    missed = campaign.owner.post("projects", name="Trial")

    assert missed.status_code == 404
    assert "Routes end with a slash." in missed.json()["detail"]
