"""What the API answers about a diff, about drift, and about pooling again."""

from typing import Any

from rest_framework import serializers

from projects.web.api import Shape
from qrelsmith.qrels_diff import Change
from qrelsmith.stats.label_drift import Outcome
from workflows.api.pools import Pool
from workflows.upkeep.diff_boards import MOST_SWAPS
from workflows.upkeep.drift_votes import Group

_CHANGES = [each.value for each in Change]


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class DiffCounts(Shape):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    removed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    rescaled = serializers.IntegerField(help_text="Graded in both, on scales that do not compare.")
    topic_added = serializers.IntegerField(help_text="Grades in topics that only `after` has.")
    topic_removed = serializers.IntegerField(help_text="Grades in topics that only `before` has.")


class DiffTopic(DiffCounts):
    topic = serializers.CharField()


class _GradeMove(Shape):
    before = serializers.IntegerField(allow_null=True)
    after = serializers.IntegerField(allow_null=True)
    change = serializers.CharField(help_text=f"One of {', '.join(_CHANGES)}.")


class DiffTransition(_GradeMove):
    lines = serializers.IntegerField()


class DiffLine(_GradeMove):
    topic = serializers.CharField()
    doc = serializers.CharField()
    before_by_model = serializers.BooleanField()
    after_by_model = serializers.BooleanField()


class DiffScore(Shape):
    value = serializers.FloatField()
    judged = serializers.FloatField()
    by_model = serializers.FloatField(allow_null=True, help_text="The share that a model filled.")
    estimate = serializers.BooleanField(source="is_estimate", help_text="Inferred from a sample.")


class DiffRun(Shape):
    run = serializers.CharField()
    before = DiffScore()
    after = DiffScore()
    difference = serializers.FloatField()
    rank_before = serializers.IntegerField()
    rank_after = serializers.IntegerField()


class DiffSwap(Shape):
    was_ahead = serializers.CharField()
    is_ahead = serializers.CharField()
    lead_before = serializers.FloatField()
    lead_after = serializers.FloatField()


class DiffLeaderboard(Shape):
    topics_before = serializers.IntegerField()
    topics_after = serializers.IntegerField()
    runs = DiffRun(many=True)
    kendall_tau = serializers.FloatField(allow_null=True)
    swap_count = serializers.IntegerField()
    swaps = DiffSwap(many=True, help_text=f"The {MOST_SWAPS} that were furthest apart.")


class ReleaseDiff(Shape):
    before = serializers.CharField()
    after = serializers.CharField()
    notes = _texts()
    counts = DiffCounts()
    model_counts = DiffCounts(help_text="Of the lines in which either grade is a model's.")
    transitions = DiffTransition(many=True, help_text="In the topics that both releases have.")
    measure = serializers.CharField()
    shared_topics = DiffLeaderboard(allow_null=True, help_text="On the topics that both have.")
    own_topics = DiffLeaderboard(
        allow_null=True, help_text="Each release on all its topics. Null if they have the same."
    )
    unscored = _texts(help_text="Runs that have no topic of one of the releases.")


class DriftPool(Pool):
    pass


class DriftMean(Shape):
    value = serializers.FloatField()
    low = serializers.FloatField(allow_null=True, help_text="Of a 97.5% interval.")
    high = serializers.FloatField(allow_null=True)
    items = serializers.IntegerField()


class DriftDisagreement(Shape):
    gap = DriftMean(help_text="Between two votes, in steps of the scale.")
    differing = DriftMean(help_text="The share of pairs of votes that differ.")


class DriftFigures(Shape):
    items = serializers.IntegerField()
    topics = serializers.IntegerField()
    shift = DriftMean(help_text="New less old, in steps of the scale.")
    own_shift = DriftMean(allow_null=True, help_text="Of those who judged an item both times.")
    across = DriftDisagreement(allow_null=True, help_text="Old against new, by two people.")
    at_once = DriftDisagreement(allow_null=True, help_text="Two people in the same round.")
    excess = DriftDisagreement(allow_null=True, help_text="`across` less `at_once`.")
    own = DriftDisagreement(allow_null=True, help_text="Old against new, by the same person.")
    table = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Pairs of an old vote (rows) and a new one (columns), in the order of `scale`.",
    )


class DriftGroup(Shape):
    changed = serializers.CharField(help_text=f"Between the rounds: {', '.join(Group)}.")
    figures = DriftFigures()


class DriftVerdict(Shape):
    outcome = serializers.CharField(help_text=f"One of {', '.join(Outcome)}.")
    headline = serializers.CharField()
    reasons = _texts()


class LabelDrift(Shape):
    pool = serializers.CharField(source="pool.number")
    items = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Items that still lack votes.")
    scale = serializers.DictField(child=serializers.CharField(), help_text="Names by grade.")
    verdict = DriftVerdict(help_text="On the items for which nothing has changed.")
    groups = DriftGroup(many=True)
    notes = _texts()


class _Told(Shape):
    changes = _texts()
    stays = _texts()


class DriftPreview(_Told):
    seed = serializers.IntegerField(help_text="Send it with the request to get this very draw.")


class RepoolPreview(_Told):
    settings_of = serializers.CharField(allow_null=True, help_text="A pool. Null: the usual ones.")
    new_runs = _texts()
    runs_left_out = _texts(help_text="New ones, by a limit on runs or by the choice of teams.")
    reused_judgments = serializers.IntegerField()
    reused_uploaded_grades = serializers.IntegerField()
    new_pairs = serializers.IntegerField()
    stale_pairs = serializers.IntegerField(help_text="Those that are asked again.")
    stale_pairs_left = serializers.IntegerField(help_text="Under way, or beyond the budget.")
    judgments = serializers.IntegerField(help_text="Those that the pool adds to the work.")
    hours = serializers.FloatField()
