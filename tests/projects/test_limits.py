"""Limits on guesses and on requests, and whom they must leave alone."""

import socket
from datetime import timedelta
from types import SimpleNamespace
from uuid import uuid4

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from projects import links
from projects.web import limits, tally
from projects.web.tally import Tally
from tests.campaign import Person
from tests.serving import SERVICES, needs_services

PASSWORD = "pool depth fifty"
HOME, ELSEWHERE = "192.0.2.1", "198.51.100.9"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """It stands still, 45 seconds before the minute ends."""
    clock = SimpleNamespace(now=615, time=lambda: clock.now, monotonic=lambda: clock.now)
    monkeypatch.setattr(tally, "time", clock)
    return clock


@pytest.fixture
def person(db):
    person = Person("assessor")
    person.user.set_password(PASSWORD)
    person.user.save()
    return person


def sign_in(password, address=HOME, username="assessor"):
    form = {"username": username, "password": password}
    return Client(REMOTE_ADDR=address).post("/sign-in/", form)


def wait_asked(response):
    return response.status_code, response.get("Retry-After")


@pytest.mark.parametrize("name", ["assessor", "nobody"])
def test_the_tenth_wrong_password_is_told_to_wait_whether_or_not_the_account_exists(person, name):
    answers = [sign_in("wrong", username=each) for each in [name, name.upper()] * 5]

    assert [wait_asked(each) for each in answers] == [(200, None)] * 9 + [(429, "300")]


def test_a_lock_holds_at_one_address_for_five_minutes_that_more_tries_do_not_prolong(person):
    def pass_time(minutes):
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))

    for _ in range(10):
        sign_in("wrong", "2001:db8::1")

    assert sign_in(PASSWORD, ELSEWHERE).status_code == 302
    pass_time(4)
    assert sign_in(PASSWORD, "2001:db8::2").status_code == 429
    pass_time(1)
    assert sign_in(PASSWORD, "2001:db8::1").status_code == 302


def test_a_reset_link_lets_a_locked_out_person_in_and_ends_the_lock(person):
    for _ in range(10):
        sign_in("wrong")
    form = {"action": "redeem", "password": PASSWORD}

    redeemed = Client(REMOTE_ADDR=HOME).post(links.reset_link(person.user, by=None), form)

    assert redeemed.status_code == sign_in(PASSWORD).status_code == 302


def test_no_password_is_kept_with_a_failed_attempt(person):
    sign_in("pool depth fivty")

    assert "fivty" not in str(AccessAttempt.objects.values().get())


def test_an_address_that_tries_many_names_waits_for_the_next_minute(person, clock):
    assert {sign_in("wrong", username=f"name{n}").status_code for n in range(60)} == {200}

    assert wait_asked(sign_in(PASSWORD)) == (429, "45")
    assert sign_in(PASSWORD, ELSEWHERE).status_code == 302
    clock.now += 45
    assert sign_in(PASSWORD).status_code == 302


def test_the_current_password_cannot_be_guessed_from_a_sign_in(person):
    def change(current):
        return person.post("me/password/", current_password=current, password="graded and blind")

    assert {change("wrong").status_code for _ in range(10)} == {400}
    assert wait_asked(change(PASSWORD)) == (429, "45")
    form = {"action": "password", "current_password": PASSWORD, "password": "graded and blind"}
    assert "too many wrong passwords" in person.browser().post("/account/", form).text


def test_bad_tokens_are_limited_while_a_good_one_from_the_same_address_works(person, client):
    answers = [client.get("/api/v1/me/", headers={"Authorization": "Token old"}) for _ in range(61)]

    assert [wait_asked(each) for each in answers] == [(401, None)] * 60 + [(429, "45")]
    assert person.get("me/").status_code == 200


def test_bad_links_are_limited_while_a_good_one_from_the_same_address_works(person, client):
    assert {client.get(f"/link/{n}/").status_code for n in range(60)} == {404}

    assert wait_asked(client.get("/link/old/")) == (429, "45")
    assert wait_asked(client.post("/api/v1/links/old/", {"password": PASSWORD})) == (429, "45")
    assert wait_asked(person.post("links/old/join/")) == (429, "45")
    assert client.get(links.reset_link(person.user, by=None)).status_code == 200


def test_an_account_past_its_api_limit_waits_and_can_still_use_pages(campaign, settings, clock):
    settings.REQUESTS_A_MINUTE, owner = 3, campaign.owner
    clock.now += 60

    answers = [owner.get("me/") for _ in range(4)]

    assert [wait_asked(each) for each in answers] == [(200, None)] * 3 + [(429, "45")]
    assert "Try again in 45 s" in answers[-1].json()["detail"]
    assert Person("other").get("me/").status_code == 200
    pages = [owner.browser().get(f"/{campaign.path}topics/") for _ in range(4)]
    assert [wait_asked(each) for each in pages] == [(200, None)] * 3 + [(429, "45")]
    clock.now += 45
    assert owner.get("me/").status_code == 200


def test_calls_are_answered_and_still_limited_while_redis_is_down(person, settings):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.REDIS_URL = f"redis://127.0.0.1:{closed.getsockname()[1]}/0"
        settings.REQUESTS_A_MINUTE = 2
        limits.tally.cache_clear()

        assert [person.get("me/").status_code for _ in range(3)] == [200, 200, 429]


@needs_services
def test_processes_share_their_counts_through_redis_in_batches(clock):
    prefix = f"{uuid4()}:"
    one, other = (Tally(SERVICES["REDIS_URL"], prefix) for _ in range(2))

    assert [one.add("key", batch=3) for _ in range(4)] == [1, 2, 3, 4]
    assert [other.add("key", batch=3) for _ in range(3)] == [1, 2, 6]
    assert one.add("key", 0) == 7
    assert Tally(SERVICES["REDIS_URL"], f"another {prefix}").add("key") == 1
    clock.now += 45
    assert other.add("key") == 1


@pytest.mark.parametrize("hangs", [False, True])
def test_without_redis_counting_goes_on_and_it_is_asked_again_only_later(hangs, clock, caplog):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if hangs:
            silent.listen()
        counts = Tally(f"redis://127.0.0.1:{silent.getsockname()[1]}/0")

        assert [counts.add("key") for _ in range(3)] == [1, 2, 3]
        assert len(caplog.records) == 1
        clock.now += 15
        assert counts.add("key") == 4
        assert len(caplog.records) == 2
