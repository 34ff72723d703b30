"""Showing what a model would be sent for one pair, and sending it while someone waits."""

from dataclasses import dataclass

from judging.assistant.judges import Answer, Halt, Meter, Question
from judging.assistant.pairs import topics_to_send
from judging.assistant.setting_up import judge_for
from judging.corrections.blindness import note_sightings
from judging.evidence import FINAL_STATES
from judging.models import Assignment
from judging.models.assistant import Labeller
from pooling.endpoints.trying import turn_for_a_trial
from pooling.items import items_in_force
from pooling.models import ItemStatus
from pooling.runs import ranking_if_kept, runs_of
from projects.access import Member, Permission
from projects.documents import current_versions
from projects.errors import Conflict, Refusal
from projects.models import Project, Topic, Unit
from projects.rubrics import current_rubric
from qrelsmith.errors import quoted

_RANKS_SEARCHED = 200


@dataclass(frozen=True)
class Trial:
    topic: str
    doc: str
    prompt: str
    question: Question
    answer: Answer | None


def try_labeller(
    by: Member, labeller: Labeller, *, topic: str = "", doc: str = "", send: bool = True
) -> Trial:
    """No label is stored, and no cap counts the call."""
    judge = judge_for(labeller, current_rubric(by.project))
    need = _topic(labeller, topic)
    theirs = _theirs_to_judge(by, need)
    unit = _document(by.project, need, doc, rather_not=theirs)
    question, answer = judge.question(need, unit), None
    if send:
        judge.require_ready()
        if unit.doc in theirs:
            why = "You are an assessor, and could still be dealt this pair. Try another."
            raise Conflict(why, field="doc")
        try:
            with turn_for_a_trial(by), judge.answering(Meter()) as ask:
                answer = ask(question)
        except Halt as halt:
            answer = Answer(failure=str(halt))
        if answer.reply:
            note_sightings(by, need.pk, [unit.doc])
    return Trial(need.key, unit.doc, judge.prompt, question, answer)


def _topic(labeller: Labeller, key: str) -> Topic:
    topics = topics_to_send(labeller).order_by("pk")
    if topic := (topics.filter(key=key) if key else topics).first():
        return topic
    which = f"topic {quoted(key)}" if key else "topic"
    raise Refusal(f"The project has no {which} that has a query and is not sealed.", field="topic")


def _document(project: Project, topic: Topic, doc: str, *, rather_not: set[str]) -> Unit:
    """By default the best of the first run that has a text."""
    docs, run = [doc], runs_of(project).first()
    if not doc and run and (ranking := ranking_if_kept(run, depth=_RANKS_SEARCHED)) is not None:
        docs = sorted(ranking.filter(topic=topic.key)["doc"], key=rather_not.__contains__)
    texts = current_versions(project, docs)
    if found := next((texts[each] for each in docs if each in texts), None):
        return Unit.objects.get(pk=found.unit_id)
    why = f"The project has no text for {quoted(doc)}." if doc else "Give a document's id."
    raise Refusal(why, field="doc")


def _theirs_to_judge(by: Member, topic: Topic) -> set[str]:
    waiting = items_in_force(by.project).filter(topic=topic, status=ItemStatus.OPEN)
    answered = Assignment.objects.filter(assessor__user=by.user, state__in=FINAL_STATES)
    docs = waiting.exclude(assignments__in=answered).values_list("doc", flat=True)
    return set(docs) if by.can(Permission.JUDGE) else set()
