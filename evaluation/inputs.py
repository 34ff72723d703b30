"""What pages and API accept about scores, comparisons and decisions."""

from typing import Any

from rest_framework import serializers

from evaluation import exports, leaderboard, rankings
from evaluation.comparison import FAMILIES
from evaluation.scope import ALL, SPLIT_NAME, Scope, scope_of
from evaluation.scores import USUAL_MEASURES
from judging.models import Release
from projects.access import Member
from projects.web.api import Shape
from projects.web.fields import Number
from qrelsmith.stats.method import CORRECTIONS, TESTS, Method

_USUAL = Method()
WITHOUT_RELEVANT = {"zero": "are counted", "omit": "are left out"}
UNTIL = {
    "verdict": "when the lead and the test are settled",
    "lead": "when the lead is settled",
    "all": "when every hole is judged",
}


def _measure() -> serializers.CharField:
    return serializers.CharField(max_length=200, default=USUAL_MEASURES[0].name)


def _measures(help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=200), default=list, help_text=help_text
    )


def _run(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=255, **options)


def split_field() -> serializers.RegexField:
    names = "all, dev, test, fold-N or not-fold-N"
    return serializers.RegexField(
        rf"^(?:{SPLIT_NAME.pattern})$",
        default=ALL,
        help_text=f"One of {names}. Sealed topics are always left out.",
        error_messages={"invalid": f"Give one of {names}."},
    )


class ScopeInput(Shape):
    split = split_field()
    segment = serializers.CharField(default="", help_text="Such as `language=de`.")
    without_relevant = serializers.ChoiceField(
        list(WITHOUT_RELEVANT),
        default="zero",
        help_text="Whether topics with no relevant document count, or are left out.",
    )


class MeasureInput(ScopeInput):
    measure = _measure()


class MethodInput(Shape):
    test = serializers.ChoiceField(list(TESTS.items()), default=_USUAL.test)
    correction = serializers.ChoiceField(list(CORRECTIONS), default=_USUAL.correction)
    alpha = Number(default=_USUAL.alpha)
    draws = serializers.IntegerField(default=_USUAL.draws)
    seed = serializers.IntegerField(default=_USUAL.seed)


class ScoresInput(ScopeInput):
    measure = _measures("Such as `nDCG@10` (the default) or `AP(rel=2)`. It can be repeated.")
    per_topic = serializers.BooleanField(default=False)


class LeaderboardInput(ScopeInput, MethodInput):
    measure = _measures("The first gives the order. With one or none, the usual ones follow it.")
    test = serializers.ChoiceField(list(TESTS.items()), default=leaderboard.DEFAULT_TEST)
    export = serializers.ChoiceField(
        list(exports.FORMATS), required=False, help_text="Answer with a file, in place of JSON."
    )


class ComparisonInput(MeasureInput, MethodInput):
    baseline = _run()
    run = _run()
    family = serializers.ChoiceField(
        list(FAMILIES), default="baseline", help_text="The comparisons that p is corrected for."
    )
    wanted = Number(
        required=False, help_text="A difference, to learn how many topics would show it."
    )


class RankingsInput(MeasureInput):
    topic = serializers.CharField(max_length=255, trim_whitespace=False)
    wording = serializers.CharField(
        default="", max_length=255, help_text="By default the first that most of the runs answer."
    )
    baseline = _run(required=False)
    run = _run()
    depth = serializers.IntegerField(
        default=rankings.DEFAULT_DEPTH, min_value=1, max_value=rankings.MOST_DEPTH
    )


class ProfileInput(MeasureInput):
    run = _run()


class CorrelationsInput(ScopeInput):
    measure = _measures("It can be repeated. By default, eight common ones.")
    run = _run(required=False, help_text="Correlate over this run's topics, not over the runs.")


class DecisionInput(Shape):
    title = serializers.CharField(max_length=200, label="What is to be decided")
    split = split_field()
    criteria = serializers.DictField(help_text="As in the file that `qrelsmith gate` reads.")


class VerdictInput(Shape):
    release = serializers.CharField(max_length=100)
    baseline = _run()
    candidate = _run()


SCOPE_FIELDS = tuple(ScopeInput().get_fields())
METHOD_FIELDS = tuple(MethodInput().get_fields())


def asked_scope(member: Member, release: Release, asked: dict[str, Any]) -> Scope:
    return scope_of(member, release, **{name: asked[name] for name in SCOPE_FIELDS})


def asked_method(asked: dict[str, Any]) -> Method:
    return Method(**{name: asked[name] for name in METHOD_FIELDS})


class OutlookInput(Shape):
    measure = serializers.CharField(
        max_length=200, default="", help_text="By default, the one that orders the disputes."
    )
    split = serializers.RegexField(
        r"^(?:all|dev|test)$",
        default="",
        help_text="By default dev while the test split is sealed, and otherwise all.",
        error_messages={"invalid": "Give one of all, dev or test."},
    )
    seed = serializers.IntegerField(min_value=0, max_value=2**32 - 1, default=0)


class DisputeOrderInput(Shape):
    measure = serializers.CharField(max_length=200, help_text="nDCG or P, with a cut-off.")
