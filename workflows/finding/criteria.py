"""What can be searched, by whom, and with which filters."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import QueryDict
from rest_framework import serializers

from projects.access import Member, Permission
from projects.errors import Refusal
from projects.models import Split
from projects.web.api import Shape
from projects.web.forms import sentences

Criteria = Mapping[str, Any]


class Kind(models.TextChoices):
    TOPICS = "topics"
    DOCUMENTS = "documents"
    ITEMS = "items"
    JUDGMENTS = "judgments"
    COMMENTS = "comments"
    GRADES = "grades", "Released grades"


class Status(models.TextChoices):
    OPEN = "open"
    DISPUTED = "disputed"
    RULED = "ruled"
    SETTLED = "settled", "Settled by votes"
    EXCLUDED = "excluded"


_OF_PAIRS = ("topic", "doc", "segment", "split")
_OF_ANSWERS = (*_OF_PAIRS, "status", "pool", "assessor", "grade", "since", "until")
FILTERS: dict[str, tuple[str, ...]] = {
    Kind.TOPICS: ("segment", "split"),
    Kind.DOCUMENTS: (),
    Kind.ITEMS: (*_OF_PAIRS, "status", "pool"),
    Kind.JUDGMENTS: (*_OF_ANSWERS, "commented"),
    Kind.COMMENTS: _OF_ANSWERS,
    Kind.GRADES: (*_OF_PAIRS, "grade", "release"),
}
LIVE = (Kind.ITEMS, Kind.JUDGMENTS, Kind.COMMENTS)
_LARGEST = 2**31 - 1


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=300, help_text=help_text)


class SearchInput(Shape):
    kind = serializers.ChoiceField(Kind.choices)
    q = serializers.CharField(required=False, help_text='Words and "phrases"; all must match.')
    topic = _text("A topic's id.")
    doc = _text("A document's id.")
    segment = _text("Such as `language=de`.")
    split = serializers.ChoiceField(Split.choices, required=False)
    status = serializers.ChoiceField(Status.choices, required=False, help_text="The item's.")
    pool = serializers.IntegerField(required=False, min_value=1, max_value=_LARGEST)
    assessor = _text("An assessor's or adjudicator's name.")
    grade = serializers.IntegerField(required=False, min_value=-_LARGEST, max_value=_LARGEST)
    commented = serializers.BooleanField(required=False, help_text="Whether it has a comment.")
    since = serializers.DateField(required=False, help_text="The first day, in UTC.")
    until = serializers.DateField(required=False, help_text="The last day, in UTC.")
    release = _text("By default the newest.")


PARAMETERS = list(SearchInput().get_fields())


def kinds_for(member: Member) -> list[Kind]:
    return [kind for kind in Kind if _may_search(member, kind)]


def filters_in(query: QueryDict) -> list[str]:
    names = [name for name in PARAMETERS if name not in ("kind", "q")]
    return [name for name in names if query.get(name, "").strip()]


def likeliest_kind(member: Member, filters: list[str]) -> Kind:
    """For a link that has filters and names no kind."""
    liked = (Kind.ITEMS, Kind.JUDGMENTS, Kind.GRADES, Kind.TOPICS)
    fitting = [kind for kind in liked if set(filters) <= set(FILTERS[kind])]
    return next((kind for kind in fitting if _may_search(member, kind)), Kind.JUDGMENTS)


def read_criteria(member: Member, query: QueryDict) -> Criteria:
    """A filter that would be ignored is refused, so that no list passes for a filtered one."""
    given = {name: query.getlist(name) for name in PARAMETERS}
    if twice := next((name for name, values in given.items() if values[1:]), None):
        raise Refusal(f"Give “{twice}” once.", field=twice)
    inputs = SearchInput(data={name: v[0] for name, v in given.items() if v and v[0].strip()})
    if not inputs.is_valid():
        raise Refusal(" ".join(sentences(inputs.errors)), field=next(iter(inputs.errors)))
    criteria: Criteria = inputs.validated_data
    kind = Kind(criteria["kind"])
    member.require(_needed_for(kind))
    if not _may_search(member, kind):
        raise PermissionDenied("A list of grades would tell you answers to what you may be dealt.")
    if stray := next((name for name in filters_in(query) if name not in FILTERS[kind]), None):
        raise Refusal(f"{kind.label} cannot be filtered by “{stray}”.", field=stray)
    if "since" in criteria and criteria["since"] > criteria.get("until", criteria["since"]):
        raise Refusal("The first day is after the last.", field="since")
    return criteria


def _needed_for(kind: Kind) -> Permission:
    if kind in LIVE:
        return Permission.OVERSEE
    return Permission.SEE_RESULTS if kind == Kind.GRADES else Permission.SEE_COLLECTION


def _may_search(member: Member, kind: Kind) -> bool:
    # Leaving out only what they could be dealt would tell them which pairs are checks.
    may_get_checks = member.can(Permission.JUDGE) and not member.can(Permission.OVERSEE)
    return member.can(_needed_for(kind)) and not (kind == Kind.GRADES and may_get_checks)
