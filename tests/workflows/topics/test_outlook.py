"""The outlook's scores are those of a provisional release, whatever has become of a topic."""

import pytest

from tests.campaign import upload
from tests.workflows.topics.steps import add_run, scores


def test_the_outlook_leaves_out_what_is_excluded_and_keeps_a_grade_that_is_asked_again(judged):
    add_run(judged, "other", {"1": ["b", "a"], "2": ["d", "c"]})
    judged.do("releases/", name="base", file=upload("2 0 z 3\n"))
    judged.change("topics/2/", "DELETE", reason="Vague.")
    judged.do("pools/", depth=2, rejudge=True, judgments_per_item=2)
    judged.judge_all(judged.owner, lambda topic, doc: 3 * (doc == "b"))
    judged.do("releases/", name="now", provisional=True)

    outlook = judged.get("outlook/")

    assert outlook["topics"] == 1
    assert {row["run"]: row["score"] for row in outlook["runs"]} == pytest.approx(
        scores(judged, "now", "nDCG@10")
    )
    assert scores(judged, "now") == {"system": 1, "other": 0}
