import pytest

from monitoring import clock
from monitoring.models.schedules import Check, Ranking
from monitoring.models.slos import Objective
from monitoring.schedules import history, retention
from monitoring.slos.objectives import objectives_of
from tests.campaign import run_text, upload
from tests.monitoring.scenes import HOUR, START, TOPICS, lists, ranked, tick_at
from tests.monitoring.schedules.conftest import troubles

NEW = [f"new{number}" for number in range(10)]
BROKEN = dict.fromkeys("234", ())


def set_coverage(scene, **settings):
    objectives_of(scene.project)["topk_coverage"].save()
    Objective.objects.filter(kind="topk_coverage").update(**settings)


def counts(check):
    return check.good, check.bad, check.stale


@pytest.mark.parametrize(
    ("docs", "expected"),
    [
        ([*NEW[:7], *ranked("1")], (10, 0, 0)),
        ([*NEW, *ranked("1")], (9, 0, 1)),
        ([*NEW, "1a", "1x"], (9, 0, 1)),
        ([*NEW[:9], "1a", "1x"], (9, 1, 0)),
        ([*NEW[:9], "1a", "1x", "1p"], (9, 1, 0)),
        ([*ranked("2")[:10], *ranked("1")], (9, 1, 0)),
        (["1a", "1x", *(f"1{c}" for c in "pqrstuv"), "2p", *NEW, "1b"], (9, 1, 0)),
    ],
    ids=[
        "still in the top",
        "under new ones",
        "pushed off the end",
        "not in a shorter list",
        "not in the room that is left",
        "under old ones",
        "under both",
    ],
)
def test_a_topic_is_stale_only_if_new_unjudged_documents_alone_hold_it_down(scene, docs, expected):
    scene.check(jobs=False)

    assert counts(scene.check(START + HOUR, lists() | {"1": docs}, jobs=False)) == expected


def test_sinking_under_new_documents_that_are_judged_is_bad(scene):
    scene.check()
    assert scene.check(START + HOUR, stale=6).state == "stale"
    assert troubles(scene, "judged_share") == [
        "The golden set is stale: unjudged documents have come in, and push 6 of 10 topics under "
        "the floor."
    ]

    scene.release("v2", **dict.fromkeys(NEW, 0))

    assert counts(scene.check(START + 2 * HOUR, stale=6)) == (4, 6, 0)
    assert troubles(scene, "judged_share") == []


def test_new_documents_that_fill_a_shallow_run_make_it_stale_and_critically_so_if_all_do(scene):
    shallow = {topic: ranked(topic)[:10] for topic in TOPICS}
    scene.check(START, shallow)

    assert counts(scene.check(START + HOUR, shallow | dict.fromkeys("123", NEW))) == (7, 0, 3)
    assert scene.project.alerts.get().severity == "warning"

    assert counts(scene.check(START + 2 * HOUR, dict.fromkeys(TOPICS, NEW))) == (0, 0, 10)
    alert = scene.project.alerts.get()
    assert (alert.pattern, alert.severity) == ("judged_share", "critical")
    assert "The wrong index, or changed ids, look the same." in alert.summary


@pytest.mark.parametrize(("docs", "is_told"), [(["1x", *NEW[:9]], True), (["1x"], False)])
def test_a_bad_topic_whose_judged_share_fell_too_says_so_and_offers_the_holes(scene, docs, is_told):
    scene.check()
    for hour in range(1, 4):
        check = scene.check(START + hour * HOUR, lists() | {"1": docs} | BROKEN)
    assert check.state == "worse"

    for page in (
        f"{scene.path}checks/{check.public_id}/",
        f"monitoring/alerts/{scene.project.alerts.get().public_id}/",
    ):
        text = scene.campaign.owner.browser().get(f"/{scene.campaign.path}{page}").text
        assert ("The judged share has fallen too" in text) == is_told
        assert ("Queue the holes" in text) == is_told


def test_a_stale_share_that_hovers_at_the_mark_is_one_alert(scene):
    for hour, stale in enumerate([5, 4, 6, 3, 5, 2]):
        scene.schedule.checks.create(at=START + hour * HOUR, good=100 - stale, stale=stale)
        tick_at(START + hour * HOUR)

    assert scene.project.alerts.get().resolved == START + 5 * HOUR


def test_the_baseline_is_scored_again_and_each_change_is_marked(scene):
    def check(hour):
        return scene.check(START + hour * HOUR, jobs=False)

    check(0)
    scene.release("v2", e=1)
    assert (check(1).baseline_recall, check(2).good) == pytest.approx((2 / 5, 10))
    set_coverage(scene, k=2)
    assert check(3).baseline_recall == pytest.approx(1 / 5)
    scene.campaign.change(scene.path, release="v1", level=2)
    assert check(4).baseline_recall == 1
    with clock.held_at(START + 9 * HOUR):
        for _ in range(2):
            note = {"text": "index 7", "at": "2026-03-02T03:30Z"}
            scene.campaign.owner.post(f"{scene.campaign.path}monitoring/deploys/", **note)

    marks = history.marks(scene.schedule, START, START + 9 * HOUR)
    assert [((at - START) / HOUR, text) for at, _, text in marks] == [
        (1, "Release v2"),
        (3, "k is 2, and was 10"),
        (3.5, "index 7"),
        (4, "Relevant from grade 2"),
        (4, "Release v1"),
    ]


def test_the_floor_is_reached_at_exactly_its_value_and_can_be_absolute(scene):
    scene.check()
    half = lists() | {"1": ["1a"]}

    set_coverage(scene, baseline_share=0.5)
    assert counts(scene.check(START + HOUR, half, jobs=False)) == (10, 0, 0)
    set_coverage(scene, min_recall=0.5)
    assert counts(scene.check(START + 2 * HOUR, half, jobs=False)) == (9, 1, 0)


def test_topics_that_the_baseline_lacks_are_neither_good_nor_bad(scene):
    scene.release("v2", TOPICS[:7])
    scene.check()
    scene.release("v3")

    check = scene.check(START + HOUR)

    assert (*counts(check), check.unrated, check.baseline_recall) == (7, 0, 0, 3, None)


def test_a_renamed_topic_keeps_its_baseline_and_an_excluded_one_is_marked(scene):
    scene.check()
    scene.campaign.change("topics/1/", id="one")
    answers = lists()
    answers["one"] = answers.pop("1")
    assert counts(scene.check(START + HOUR, answers)) == (10, 0, 0)

    excluding = {"topic": "2", "reason": "unclear"}
    assert (
        scene.campaign.owner.post(f"{scene.campaign.path}exclusions/", **excluding).status_code
        < 300
    )
    assert counts(scene.check(START + 2 * HOUR, answers)) == (9, 0, 0)
    [mark] = history.marks(scene.schedule, START, START + 2 * HOUR)
    assert mark.text == "Golden topics: 9, from 10"


def test_an_owner_pins_a_check_or_a_run(scene):
    campaign, path = scene.campaign, f"{scene.path}baseline/"
    scene.check()
    worse = str(scene.check(START + HOUR, bad=2).public_id)

    told = campaign.preview(path, check=worse)
    assert "01:00 UTC: Recall@10 0.400 over 10 topics" in told
    campaign.change(path, "POST", check=worse)
    assert counts(scene.check(START + 2 * HOUR, bad=3)) == (9, 1, 0)
    assert [m.kind for m in history.marks(scene.schedule, START, START + 2 * HOUR)] == ["baseline"]

    campaign.do("runs/", file=upload(run_text("launch", lists())))
    assert campaign.change(path, "POST", run="launch")["baseline"] == "the run launch"
    campaign.owner.send("DELETE", f"{campaign.path}runs/launch/")
    assert counts(scene.check(START + 3 * HOUR, bad=3)) == (7, 3, 0)

    useless = str(scene.check(START + 4 * HOUR, bad=10).public_id)
    assert campaign.owner.post(campaign.path + path, check=useless).status_code == 409


def test_old_checks_go_and_only_rankings_that_are_needed_stay(scene, monkeypatch):
    monkeypatch.setattr(retention, "RANKINGS_KEPT", 2)
    for day, bad in enumerate([0, 1, 2, 3, 3]):
        scene.check(START + 24 * day * HOUR, bad=bad)
    assert (Check.objects.count(), Ranking.objects.count()) == (5, 2)

    with clock.held_at(START + 100 * HOUR):
        assert "older than 2d: 3 checks" in scene.campaign.preview(
            scene.path, "PATCH", retention="2d"
        )
        scene.campaign.change(scene.path, retention="2d")
    tick_at(START + 100 * HOUR)
    assert Check.objects.count() == 2
    tick_at(START + 200 * HOUR)
    assert (Check.objects.count(), Ranking.objects.count()) == (0, 1)
    assert counts(scene.check(START + 201 * HOUR, bad=3)) == (7, 3, 0)
