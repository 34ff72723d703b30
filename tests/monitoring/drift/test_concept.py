import numpy as np
import pytest

from judging.models import Assessor, Assignment
from monitoring import clock
from tests.campaign import upload
from tests.monitoring.drift.traffic import Service, day
from tests.remembering import remembered

TOPICS, DOCS = 60, 10


@remembered
def judged(campaign):
    """Half of the documents have the query's word, and most of those are relevant."""
    random = np.random.default_rng(1)
    pairs = [(topic, doc) for topic in range(TOPICS) for doc in range(DOCS)]
    topics = "".join(f"{topic}\tword{topic}\n" for topic in range(TOPICS))
    texts = "".join(f"d{t}-{d}\tabout {f'word{t}' if d % 2 else 'nothing'}\n" for t, d in pairs)
    labels = "".join(
        f"{t},d{t}-{d},ann,{2 * int(random.random() < (0.85 if d % 2 else 0.15))}\n"
        for t, d in pairs
    )
    campaign.do("topics/", file=upload(topics))
    campaign.do("documents/", file=upload(texts))
    campaign.do("labels/", file=upload(f"topic,doc,assessor,grade\n{labels}", "labels.csv"))
    Assignment.objects.update(answered=day(-100))
    later = [str(topic) for topic in range(TOPICS // 2, TOPICS)]
    Assignment.objects.filter(item__topic__key__in=later).update(answered=day(0))
    return Service(campaign)


def reverse_the_later_grades():
    later = Assignment.objects.filter(answered=day(0))
    relevant = list(later.filter(grade=2).values_list("pk", flat=True))
    later.update(grade=2)
    later.filter(pk__in=relevant).update(grade=0)


def test_new_topics_alone_are_no_drift_and_the_classifier_keeps_its_schedule(campaign):
    service = judged(campaign)
    service.tick(1)
    assert service.latest("concept")["state"] == "steady"
    assert [
        (c["reference_size"], c["current_size"]) for c in service.latest("concept")["comparisons"]
    ] == [(300, 300)]

    service.tick(14)
    assert service.latest("concept")["at"][:10] == "2026-01-06"
    service.tick(15)
    assert service.latest("concept")["state"] == "too_little_data"


def test_other_grades_for_like_pairs_are_drift_though_their_mix_is_the_same(campaign):
    service = judged(campaign)
    reverse_the_later_grades()
    service.tick(1)

    assert service.alerts() == [("concept", "open")]
    assert service.latest("concept")["comparisons"][0]["examples"][0].startswith("Topic ")


@pytest.mark.parametrize(
    "change",
    [
        lambda: Assessor.objects.update(simulated=True),
        lambda: Assignment.objects.update(state="set_aside"),
    ],
)
def test_only_peoples_votes_count(campaign, change):
    service = judged(campaign)
    change()
    service.tick(1)

    assert "The recent one has 0, and the reference 0" in service.latest("concept")["summary"]


@pytest.mark.parametrize(("long_ones_liked", "state"), [(0.8, "steady"), (0.1, "drift")])
def test_thumbs_are_labels_too(campaign, long_ones_liked, state):
    service, random = Service(campaign, daily=60), np.random.default_rng(2)
    service.set(covariate={"enabled": False}, representation={"enabled": False})

    def rated(event):
        is_changed = event["time"] > day(7) and len(event["query"].split()) > 2
        is_liked = random.random() < (long_ones_liked if is_changed else 0.8)
        return event | {"thumbs": "up" if is_liked else "down"}

    service.log(0, 7, change=rated)
    service.live(14, 21, change=rated)

    report = service.latest("concept")
    assert (report["state"], report["comparisons"][0]["subject"]) == (state, "thumbs")


def test_a_drill_reverses_labels_only_in_its_copy(campaign):
    service = judged(campaign)
    grades = list(Assignment.objects.order_by("pk").values_list("grade"))
    with clock.held_at(day(1)):
        result = campaign.do("monitoring/drift/drills/", kind="flip", share=0.8, seed=1)

    assert (result["alerted"], service.alerts()) == (True, [("drill", "open")])
    assert list(Assignment.objects.order_by("pk").values_list("grade")) == grades
