"""A trust report, as the API gives it."""

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, FloatField, IntegerField, ListField

from evaluation.api.frame import Basis
from projects.web.api import Shape
from qrelsmith.trust.wanted import POOLABLE


def _tau(between: str) -> FloatField:
    return FloatField(allow_null=True, help_text=f"To the present ranking, {between}.")


class TrustCheck(Shape):
    name = CharField()
    question = CharField()
    outcome = CharField(help_text="`holds`, `weak` or `unknown`.")
    finding = CharField()


class AdvisedWork(Shape):
    pairs = IntegerField(help_text="`export=advice` lists them.")
    judgments = IntegerField()
    hours = FloatField(help_text="Also for the pairs whose document has no text yet.")


class TrustAdvice(AdvisedWork):
    name = CharField(help_text=f"These can be pooled: {', '.join(POOLABLE)}.")
    action = CharField()
    reason = CharField()


class RunCoverage(Shape):
    run = CharField()
    team = CharField()
    value = FloatField()
    place = IntegerField()
    pooled = BooleanField()
    results = IntegerField(help_text="Down to `hole_depth`.")
    holes = IntegerField()
    judged = FloatField()


class TopicYield(Shape):
    topic = CharField()
    judged = IntegerField()
    relevant = IntegerField()
    density = FloatField()
    is_dense = BooleanField(help_text="Over 40% of its judged documents are relevant.")
    complete_to = IntegerField(allow_null=True, help_text="The pooled runs are judged this deep.")
    deepest_judged = IntegerField(allow_null=True, help_text="New in the last third of that.")
    deepest_relevant = IntegerField(allow_null=True)
    is_still_finding = BooleanField()


class RunLeftOut(Shape):
    run = CharField()
    team = CharField()
    value = FloatField()
    value_without = FloatField(help_text="Without the grades of what only its team found.")
    change = FloatField()
    place = IntegerField()
    place_without = IntegerField(help_text="With all runs scored without those grades.")
    places_lost = IntegerField()


class TeamLeftOut(Shape):
    team = CharField()
    runs = IntegerField()
    unique_judged = IntegerField()
    unique_relevant = IntegerField()
    kendall_tau = _tau("with all runs scored without what only this team found")


class LeaveOneTeamOut(Shape):
    kendall_tau = _tau("with each run at its `value_without`")
    relevant = IntegerField()
    unique_relevant = IntegerField()
    relevant_found_by_none = IntegerField(help_text="In no pooled run, down to its depth.")
    teams = TeamLeftOut(many=True)
    runs = RunLeftOut(many=True)


class _Stability(Shape):
    draws = IntegerField()
    kendall_tau = FloatField(help_text="To the present ranking, as a mean over the draws.")
    interval = ListField(child=FloatField(), help_text="The middle 95% of the draws' taus.")
    first_holds = FloatField(help_text="The share of draws in which the first run stays first.")
    places = serializers.DictField(
        child=ListField(child=IntegerField()), help_text="By run, the middle 95% of its places."
    )


class TauAtSize(Shape):
    topics = IntegerField()
    kendall_tau = FloatField()


class OverTopics(_Stability):
    by_size = TauAtSize(many=True)


class OverAssessors(_Stability):
    pairs = IntegerField(help_text="Those with two or more votes.")
    differing = IntegerField()
    share_of_top = FloatField(help_text="Of the pooled runs' judged pairs, down to `hole_depth`.")
    tau_with_lowest = _tau("with each pair at its lowest vote")
    tau_with_highest = _tau("with each pair at its highest vote")


class TrustReport(Basis):
    verdict = CharField()
    checks = TrustCheck(many=True)
    limits = ListField(child=CharField(), help_text="What it cannot tell of this release.")
    advice = TrustAdvice(many=True)
    advised = AdvisedWork(help_text="The advice `holes` and `deeper`, with each pair once.")
    seconds_per_judgment = FloatField()
    pace_is_measured = BooleanField()
    seed = IntegerField()
    depth = IntegerField(help_text="The deepest that a run counts as pooled.")
    hole_depth = IntegerField()
    pools_are_recorded = BooleanField(help_text="Otherwise a well judged run counts as pooled.")
    runs = RunCoverage(many=True)
    topics = TopicYield(many=True)
    leave_one_team_out = LeaveOneTeamOut(allow_null=True)
    over_topics = OverTopics(allow_null=True)
    over_assessors = OverAssessors(allow_null=True)
