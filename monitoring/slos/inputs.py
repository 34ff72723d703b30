import re
from datetime import timedelta
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from monitoring.log import latencies
from monitoring.spans import Span
from projects.web.api import Shape
from projects.web.fields import Number, Prose
from qrelsmith.errors import quoted
from qrelsmith.wording import some_of

_DURATION = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?(ms|s)")
_TICK, _HOUR, _DAY = timedelta(minutes=5), timedelta(hours=1), timedelta(days=1)


@extend_schema_field(str)
class Milliseconds(serializers.Field[int, str, str, Any]):
    def to_internal_value(self, data: Any) -> int:
        if not (found := _DURATION.fullmatch(str(data).strip().lower())):
            raise serializers.ValidationError("Give a number and its unit: 200ms or 1.5s.")
        time = Decimal(found[1]) * (1000 if found[2] == "s" else 1)
        if time % 1 or not 1 <= time <= 60_000:
            raise serializers.ValidationError("It must be whole milliseconds, from 1ms to 60s.")
        if not latencies.is_edge(int(time)):
            near = int(float(f"{time:.2g}"))
            raise serializers.ValidationError(
                f"Latencies are counted to two significant digits. Take {near}ms, for example."
            )
        return int(time)

    def to_representation(self, value: int) -> str:
        return f"{value}ms"


class Share(Number):
    def __init__(self, label: str, help_text: str, *, most: float = 1, **options: Any) -> None:
        told = f"Give a share from 0.01 to {most}, such as 0.95, and not a percentage."
        super().__init__(
            label=label,
            help_text=help_text,
            required=False,
            min_value=0.01,
            max_value=most,
            error_messages=dict.fromkeys(("invalid", "min_value", "max_value"), told),
            **options,
        )


class _Section(Shape):
    def to_internal_value(self, data: Any) -> Any:
        """A misspelt setting must not pass for a saved one."""
        known = list(self.fields)
        for name in data if self.parent and isinstance(data, dict) else ():
            if name not in known:
                meant = get_close_matches(str(name), known, n=1)
                hint = f"Did you mean “{meant[0]}”?" if meant else f"It takes {some_of(known, 9)}."
                raise serializers.ValidationError(
                    [f"There is no field {quoted(str(name))}. {hint}"]
                )
        return super().to_internal_value(data)


class _AnyObjective(_Section):
    enabled = serializers.BooleanField(required=False, label="Watch this objective")
    window = Span(least=_DAY, most=90 * _DAY, required=False, help_text="Such as 7d or 30d.")


class ShareObjective(_AnyObjective):
    # A target of 1 would leave no budget to measure against.
    target = Share("Target", "The share of good observations, such as 0.99.", most=0.99999)


class CoverageObjective(ShareObjective):
    metric = serializers.ChoiceField(["recall_at_k"], required=False)
    k = serializers.IntegerField(required=False, min_value=1, max_value=1000, label="k of Recall@k")
    baseline_share = Share(
        "Floor, as a share of the baseline", "A topic is good at this share of its baseline recall."
    )
    min_recall = Share(
        "Absolute floor (optional)", "If given, a topic is good at this recall.", allow_null=True
    )


class LatencyObjective(_AnyObjective):
    target_p95 = Milliseconds(
        required=False, label="95% of queries take at most", help_text="Such as 200ms or 1.5s."
    )


class BurnAlerts(_Section):
    burn_rate_alert = Number(required=False, min_value=1, max_value=1000, label="Warn at")
    critical_burn_rate = Number(required=False, min_value=1, max_value=1000, label="Critical at")
    short_window = Span(least=_TICK, most=_DAY, required=False)
    long_window = Span(least=_TICK, most=7 * _DAY, required=False)


class SloSettings(Shape):
    """What is not given stays as it is."""

    availability = ShareObjective(required=False)
    topk_coverage = CoverageObjective(required=False)
    latency = LatencyObjective(required=False)
    satisfaction = ShareObjective(required=False)
    error_budget = BurnAlerts(required=False)


class OverrideInput(Shape):
    reason = Prose(
        required=True, allow_blank=False, max_length=500, help_text="It goes on the audit trail."
    )
    lasts = Span(
        least=_TICK,
        most=7 * _DAY,
        default=4 * _HOUR,
        label="For how long",
        help_text="Such as 30m or 4h, and 7d at most.",
    )
