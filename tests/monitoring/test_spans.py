from datetime import timedelta

import pytest
from rest_framework.exceptions import ValidationError

from monitoring.spans import Span, in_words

FIELD = Span(least=timedelta(minutes=5), most=timedelta(days=90))


@pytest.mark.parametrize(
    ("typed", "minutes", "back", "words"),
    [
        ("15m", 15, "15m", "15 minutes"),
        ("60 min", 60, "1h", "1 hour"),
        (" 30D ", 43_200, "30d", "30 days"),
        ("2 weeks", 20_160, "14d", "14 days"),
        ("36h", 2160, "36h", "36 hours"),
    ],
)
def test_a_span_is_read_as_typed_and_written_in_its_largest_unit(typed, minutes, back, words):
    span = FIELD.to_internal_value(typed)
    assert span == timedelta(minutes=minutes)
    assert (FIELD.to_representation(span), in_words(span)) == (back, words)


@pytest.mark.parametrize("typed", [30, "30", "6M", "1.5h", "-1d", "1 month", "", None, ["1d"]])
def test_a_span_that_could_mean_several_things_is_refused(typed):
    with pytest.raises(ValidationError, match="a whole number and a unit"):
        FIELD.to_internal_value(typed)


@pytest.mark.parametrize("typed", ["4m", "91d", "999999w"])
def test_a_span_keeps_to_its_limits(typed):
    with pytest.raises(ValidationError, match="from 5m to 90d"):
        FIELD.to_internal_value(typed)
