"""The request behind the judging page, and the assessor's own terms."""

import json
import re
from html import unescape
from uuid import uuid4

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from judging.models import Assignment, Judgment, Purpose
from tests.judging.steps import page, pooled, reword


class Desk:
    """Remembers its cards, as the page does."""

    def __init__(self, campaign, person):
        self.person, self.browser = person, person.browser()
        self.address, self.cards = page(campaign, "judge/exchange/"), {}

    def post(self, **message):
        have = {key: facts["stamp"] for key, facts in self.cards.items()}
        message = {"user": self.person.user.pk, "have": have} | message
        return self.browser.post(self.address, message, "application/json")

    def send(self, *answers, **message):
        reply = self.post(answers=answers, **message).json()
        for card in reply["cards"]:
            facts = json.loads(unescape(re.search('data-facts="(.*?)"', card)[1]))
            self.cards[facts["id"]] = facts
        return reply


@pytest.fixture
def desk(campaign):
    [person] = pooled(campaign, {"t": list("abcdef")}, people=["first"])
    return Desk(campaign, person)


def grade(assignment, number, **more):
    return {"id": assignment, "grade": number, "submission_key": str(uuid4()), **more}


def test_a_reply_holds_only_the_cards_and_the_rubric_that_the_page_lacks(campaign, desk):
    opening = desk.send()
    rubric = int(re.search(r'data-rubric="(\d+)"', opening["rubric"]["grades"])[1])

    reply = desk.send(grade(opening["hand"][0], 2), rubric=rubric)

    assert (len(opening["cards"]), len(reply["cards"]), reply["rubric"]) == (3, 1, None)
    assert (reply["hand"][:2], reply["progress"]) == (opening["hand"][1:], {"t": [1, 5, False]})
    reword(campaign, "Useless")
    reply = desk.send(grade(reply["hand"][0], 0, rubric=rubric), rubric=rubric)
    assert "Useless" in reply["rubric"]["grades"]
    assert Judgment.objects.latest("pk").rubric_version.number == 1
    assert desk.browser.get(page(campaign, "judge/")).context["is_reworded"]


def test_a_topic_that_the_page_counts_by_itself_is_not_counted_again(desk):
    first, second, _ = desk.send()["hand"]

    assert desk.send(grade(first, 1), counting=["t"])["progress"] == {}
    assert desk.send(grade(second, 1), counting=["other"])["progress"] == {"t": [2, 4, False]}


def test_refused_answers_say_why_and_hold_up_no_other(desk):
    first, second, _ = desk.send()["hand"]
    bad = [
        grade(first, 9),
        grade(first, 1, comment="\0"),
        grade(first, 1, replaces="stale"),
        grade(first, 1, evidence=[{"quote": "x"}]),
        grade(str(uuid4()), 1),
        grade(["no id"], 1),
        {"id": first, "action": ["flag"]},
        {"id": first, "action": "terms", "this_topic": ["x" * 101], "every_topic": []},
    ]

    *refusals, last = desk.send(*bad, grade(second, 3))["refused"]

    assert [why for why in refusals if not why] == []
    assert (last, Judgment.objects.get().grade) == (None, 3)


@pytest.mark.parametrize(
    "body",
    ["", "[]", "{}", "[" * 100_000, '{"user": 1, "answers": [1]}'],
    ids=lambda body: body[:9],
)
def test_a_malformed_request_is_refused(campaign, body):
    address = page(campaign, "judge/exchange/")

    assert campaign.owner.browser().post(address, body, "application/json").status_code == 400


def test_nothing_is_stored_for_another_user_or_for_nobody(desk):
    answers = [grade(desk.send()["hand"][0], 1)]

    other = desk.post(answers=answers, user=desk.person.user.pk + 1)
    desk.browser = Client()
    nobody = desk.post(answers=answers)

    assert (other.status_code, nobody.status_code, Judgment.objects.count()) == (401, 401, 0)


def test_a_warning_covers_cards_already_sent_and_only_its_present_words_count(campaign, desk):
    def warn(words):
        Assignment.objects.first().item.project.topics.update(warning=words)

    def accept():
        desk.send({"id": first, "action": "accept", "stamp": desk.cards[first]["stamp"]})
        return desk.cards[first]["covered"]

    first = desk.send()["hand"][0]
    warn("Injuries.")
    assert len(desk.send()["cards"]) == 3
    warn("Grave injuries.")

    assert (accept(), accept()) == (True, False)


def test_a_check_is_drawn_and_listed_exactly_as_work_is(campaign, desk):
    first = desk.send()["hand"][0]
    desk.send(grade(first, 2))

    def drawn():
        paths = [f"judge/{first}/", f"judge/{first}/topic/"]
        htmx = {"HX-Request": "true"}
        return [desk.browser.get(page(campaign, path), headers=htmx).text for path in paths]

    as_work = drawn()
    Assignment.objects.filter(public_id=first).update(purpose=Purpose.CHECK, state="tested")

    assert drawn() == as_work
    assert all(first in part for part in as_work)


def test_an_answer_takes_no_more_queries_as_the_history_grows(desk):
    reply, counts = desk.send(), []
    for _ in range(3):
        with CaptureQueriesContext(connection) as queries:
            reply = desk.send(grade(reply["hand"][0], 1))
        counts.append(len(queries))

    assert counts[-1] <= counts[0]


def test_terms_set_by_the_api_are_marked_for_that_person_alone(campaign, desk):
    desk.send()
    path = f"{campaign.path}my-highlight-terms/"

    desk.person.send("PUT", path, terms=["text", " text ", ""])
    desk.person.send("PUT", path, topic="t", terms=["<b>"])

    assert desk.person.get(path).json() == {"terms": {"": ["text"], "t": ["<b>"]}}
    assert [">text</mark>" in card and "<b>" not in card for card in desk.send()["cards"]] == [
        True
    ] * 3
    assert campaign.owner.get(path).json() == {"terms": {}}
    assert desk.person.send("PUT", path, topic="unknown", terms=["x"]).status_code == 400


@pytest.mark.parametrize("is_reading", [True, False])
def test_leaving_frees_every_card_but_the_one_that_is_being_read(desk, is_reading):
    reading = desk.send()["hand"][1]

    assert desk.post(leaving_at=reading if is_reading else None).json() == {"refused": []}

    held = Assignment.objects.filter(state="leased")
    assert [str(each.public_id) for each in held] == ([reading] if is_reading else [])
