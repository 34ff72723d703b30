"""One answer costs the same in a large project as in a small one, in SQLite's own instructions."""

from functools import partial
from itertools import count

import pytest
from django.db import connection

from judging.models import Assessor, Assignment
from projects.models import Job
from tests.campaign import run_jobs, upload
from tests.judging.steps import import_votes, labels_file, page, pooled, rule, vote


def instructions(action):
    if connection.vendor != "sqlite":
        pytest.skip("It counts SQLite's instructions.")
    executed = count()
    connection.connection.set_progress_handler(lambda: next(executed) < 0, 1)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return next(executed)


def test_judging_ruling_and_settling_do_not_walk_the_rest_of_the_project(campaign):
    (first,) = pooled(campaign, {"t": list("abcdefgh")}, votes=2, people=["first"])
    import_votes(campaign, **{doc: [0] for doc in "abcdefgh"}, x=[0, 3], y=[0, 3])
    campaign.do("topics/", file=upload("other\tanother need\n"))
    owner, browser = campaign.owner, first.browser()

    def rule_on_one():
        assert rule(owner, campaign.next_dispute(owner)["id"], 1).status_code == 201

    actions = {
        "desk": partial(browser.get, page(campaign, "judge/")),
        "ruling": rule_on_one,
        "rulings": partial(campaign.get, "disputes/ruled/"),
        "vote": partial(vote, campaign, first, 3),
        "jobs": run_jobs,
    }
    for action in actions.values():
        action()
    small = {name: instructions(action) for name, action in actions.items()}
    rows = [("other", f"d{n}", f"voter-{by}", 3 * by) for n in range(2000) for by in (0, 1)]
    campaign.do("labels/", file=labels_file(rows))
    # Nor may it cost more because the person has judged much.
    theirs = Assignment.objects.filter(item__topic__key="other", assessor__name="voter-0")
    theirs.update(assessor=Assessor.objects.get(user=first.user))

    large = {name: instructions(action) for name, action in actions.items()}

    # Walking the 2,000 new items would take several instructions for each.
    assert [name for name in actions if large[name] > small[name] + 1000] == []
    assert Job.objects.get(kind="judging.settle").result["items"] == 2
