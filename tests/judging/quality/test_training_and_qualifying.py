import pytest

from judging import judgments, queue, welfare
from judging.models import Assignment, Judgment, State
from judging.quality import review, standing, trials
from projects.errors import Conflict
from projects.models import Exemplar, Project, Topic
from projects.rubrics import READY_MADE, start_rubric
from tests.judging.quality.trial import RIGHT, WRONG, docs_of, purposes
from tests.remembering import remembered


@pytest.fixture
@remembered
def ann(trial):
    trial.work(3)
    trial.known("training", 2)
    trial.known("qualifying", 4)
    return trial.person()


def test_with_everything_off_the_hooks_cost_one_query(trial, ann, django_assert_num_queries):
    member, assessor = trial.member(ann), trial.assessor(ann)

    with django_assert_num_queries(1):
        dealt = [trials.next_trial(member, assessor, held=[], coming=None) for _ in range(3)]
        left = trials.blurred(7, assessor)

    assert (dealt, left) == ([None] * 3, 7)
    assert purposes(trial.answer_all(ann)) == ["work"] * 3


def test_training_comes_first_then_qualifying_then_work(trial, ann):
    trial.turn_on(training=True, qualifying_items=3)

    answered = trial.answer_all(ann)

    assert purposes(answered) == ["training"] * 2 + ["qualifying"] * 3 + ["work"] * 3
    assert sum(trial.project.items.values_list("votes", flat=True)) == 3


def test_training_is_dealt_one_at_a_time_and_only_it_has_feedback(trial, ann):
    trial.turn_on(training=True, qualifying_items=2)
    [first] = trial.deal(ann).assignments
    assert trials.feedback_on(first) is None

    missed, right, qualifying = trial.answer(ann, WRONG, RIGHT, WRONG)

    assert trials.feedback_on(missed) == (WRONG, RIGHT, False, "why t00")
    assert trials.feedback_on(right).is_right
    assert trials.feedback_on(qualifying) is None


def test_no_work_is_dealt_while_a_qualifying_item_is_unanswered(trial, ann):
    trial.turn_on(qualifying_items=2)

    assert purposes(trial.deal(ann).assignments) == ["qualifying"] * 2


@pytest.mark.parametrize(
    ("grades", "settings", "pause"),
    [
        ([3, 3, 3, 0], {"pass_mark": 0.75}, None),
        ([3, 3, 3, 0], {"pass_mark": 0.76}, "failed_qualifying"),
        ([2, 2, 2, 2], {}, "failed_qualifying"),
        ([2, 2, 2, 1], {"within_one": True}, None),
        ([2, 2, 1, 1], {"within_one": True}, "failed_qualifying"),
    ],
)
def test_the_pass_mark_decides_who_goes_on(trial, ann, grades, settings, pause):
    trial.turn_on(qualifying_items=4, **settings)

    trial.answer(ann, *grades)

    assert trial.seen_by_owner(ann).pause == pause
    assert purposes(trial.deal(ann).assignments) == ([] if pause else ["work"] * 3)


def test_revising_after_the_round_does_not_change_its_result(trial, ann):
    trial.turn_on(qualifying_items=2)
    for assignment in trial.answer(ann, WRONG, WRONG):
        judgments.record_judgment(assignment, grade=RIGHT)

    trial.turn_on(min_checks=5)

    assert trial.deal(ann).halt.reason == "paused"
    assert trials.record_of(trial.assessor(ann))["Qualifying"].startswith("0 of 2 right")


def test_a_skipped_qualifying_item_is_replaced_and_costs_nothing(trial, ann):
    trial.turn_on(qualifying_items=2, pass_mark=1)
    judgments.flag(trial.next(ann))
    judgments.cannot_judge(trial.next(ann))

    assert purposes(trial.answer_all(ann)) == ["qualifying"] * 2 + ["work"] * 3


def test_an_item_put_off_stays_in_the_round(trial, ann):
    trial.turn_on(qualifying_items=2)
    hard = trial.next(ann)
    judgments.put_off(hard)

    assert trial.answer(ann, RIGHT, RIGHT)[1] == hard


def test_skipping_the_whole_round_leads_to_the_owner_and_not_to_work(trial, ann):
    trial.turn_on(qualifying_items=2)
    for _ in range(4):
        judgments.flag(trial.next(ann))

    assert trial.deal(ann).assignments == []
    assert review.waiting_for_review(trial.owner) == "1 assessor is paused for your review."
    trial.known("qualifying", ["new", "newer"])
    assert purposes(trial.answer_all(ann)) == ["qualifying"] * 2 + ["work"] * 3


def test_when_items_run_out_half_a_round_is_enough(trial, ann):
    trial.turn_on(qualifying_items=4)
    judgments.flag(trial.next(ann))

    assert purposes(trial.answer_all(ann)) == ["qualifying"] * 3 + ["work"] * 3


def test_people_at_work_go_on_while_one_who_has_only_looked_is_trained(trial, ann):
    bob = trial.person("bob")
    trial.answer(ann, RIGHT)
    trial.next(bob)

    trial.turn_on(training=True, qualifying_items=2)

    assert (trial.next(ann).purpose, trial.next(bob).purpose) == ("work", "training")


def test_an_owner_is_tested_only_where_the_project_keeps_the_answers_from_them(trial, ann):
    owner, other = trial.campaign.owner, trial.campaign.add("other", "owner", "assessor")
    trial.turn_on(qualifying_items=2)
    assert trial.next(owner).purpose == "work"

    Project.objects.update(strict=True)

    assert trial.next(other).purpose == "qualifying"
    assert other.get(f"{trial.path}known-answers/").status_code == 403


def test_resuming_overrules_a_failed_round_for_good(trial, ann):
    trial.turn_on(qualifying_items=2)
    trial.answer(ann, WRONG, WRONG)

    standing.resume(trial.owner, trial.assessor(ann))
    trial.turn_on(pass_mark=0.9)

    assert trial.next(ann).purpose == "work"


def test_retraining_repeats_the_training_and_tests_on_unseen_items(trial, ann):
    trial.turn_on(training=True, qualifying_items=2)
    before = docs_of(trial.answer_all(ann, WRONG))

    standing.retrain(trial.owner, trial.assessor(ann))
    after = docs_of(trial.answer_all(ann))

    assert after[:2] == before[:2] == ["t00", "t01"]
    assert Judgment.objects.filter(assignment__purpose="training").count() == 4
    assert sorted(before[2:] + after[2:4]) == ["q00", "q01", "q02", "q03"]
    assert sorted(after[4:]) == ["w00", "w01", "w02"]


def test_a_pause_by_hand_needs_nothing_turned_on_and_frees_the_items(trial, ann):
    trial.deal(ann)

    standing.pause(trial.owner, trial.assessor(ann))

    assert not Assignment.objects.filter(state=State.LEASED)
    assert ann.post(f"{trial.campaign.path}assignments/next/").json()["reason"] == "paused"
    standing.resume(trial.owner, trial.assessor(ann))
    assert len(trial.deal(ann).assignments) == 3


def test_a_sealed_topic_gives_no_feedback(trial, ann):
    trial.known("training", ["open"], topic="dev")
    trial.turn_on(training=True)
    [earlier] = trial.answer(ann, WRONG)
    Topic.objects.filter(key="dev").update(split="dev")
    Topic.objects.filter(key="t").update(split="test")
    Project.objects.update(test_sealed=True)

    trained = [each for each in trial.answer_all(ann) if each.purpose == "training"]

    assert docs_of(trained) == ["open"]
    assert trials.feedback_on(queue.find_assignment(trial.member(ann), earlier.public_id)) is None


def test_declined_topics_and_examples_stay_out_of_a_round(trial, ann):
    trial.known("qualifying", ["grim"], topic="grim")
    trial.turn_on(qualifying_items=5)
    welfare.choose_topic(trial.member(ann), trial.topic("grim"), accepted=False)
    Exemplar.objects.create(topic=trial.topic("t"), doc="q00")

    tested = [each for each in trial.answer_all(ann) if each.purpose == "qualifying"]

    assert sorted(docs_of(tested)) == ["q01", "q02", "q03"]


def test_answers_on_an_earlier_scale_are_not_dealt_and_lift_no_pause(trial, ann):
    trial.turn_on(training=True, qualifying_items=2)
    trial.answer_all(ann, WRONG)
    start_rubric(trial.project, READY_MADE["binary"])

    trial.turn_on(min_checks=5)

    assert trial.deal(trial.person("bob")).assignments == []
    assert trial.seen_by_owner(ann).pause == "failed_qualifying"
    with pytest.raises(Conflict, match="two grades"):
        trial.turn_on(within_one=True)


def test_a_round_cannot_be_longer_than_its_stock(trial, ann):
    with pytest.raises(Conflict, match="has 4 known answers ready"):
        trial.turn_on(qualifying_items=5)
