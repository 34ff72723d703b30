from datetime import UTC, datetime, timedelta

import pytest

from monitoring.drift.latest import latest_reports, representation_drifts
from projects.models import Project


@pytest.mark.parametrize(
    ("history", "shown"),
    [
        ("steady drift", "drift"),
        ("drift steady", "steady"),
        ("drift too_little_data", "drift"),
        ("steady too_little_data", "too_little_data"),
        ("steady drill:drift", "steady"),
        ("online:drift steady", "drift"),
        ("steady online:drift online:steady", "steady"),
        ("online:drift drift steady", "steady"),
        ("online:drift steady steady steady", "steady"),
        ("accepted", "accepted"),
    ],
)
def test_a_drift_stands_until_a_check_that_could_see_it_finds_none(campaign, history, shown):
    project = Project.objects.get()
    for hours, word in enumerate(history.split()):
        at = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(hours=hours)
        *marks, state = word.split(":")
        project.drift_reports.create(
            kind="representation",
            at=at,
            since=at - timedelta(hours=2),
            state=state,
            **dict.fromkeys(marks, True),
        )

    assert [report.state for report in latest_reports(project)] == [shown]
    assert representation_drifts(project) == (shown == "drift")

    project.drift_settings.create(kind="representation", enabled=False)
    assert (latest_reports(project), representation_drifts(project)) == ([], False)
