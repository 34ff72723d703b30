"""Which known answers may be dealt, and to whom."""

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from judging import welfare
from judging.models import Assessor, Assignment, State
from judging.models.quality import KnownAnswer, Use
from judging.staffing.reach import reach_of
from pooling.models import Item, ItemStatus
from projects.access import Member, dev_topics
from projects.models import Exclusion, Exemplar

Answers = QuerySet[KnownAnswer]


def usable(answers: Answers, use: str) -> Answers:
    """Those that someone could be dealt."""
    answers = answers.filter(use=use, item__unit__isnull=False).exclude(topic__query="")
    answers = answers.filter(~_is_excluded())
    if use != Use.TRAINING:
        answers = answers.filter(~is_example())
    if use != Use.CHECK:
        return answers
    # Either would stand out: a document that came again as work, and a chunk without the others.
    return answers.filter(~is_queued(), item__chunk_count__lte=1)


def is_example() -> Exists:
    return Exists(Exemplar.objects.filter(topic=OuterRef("topic"), doc=OuterRef("item__doc")))


def is_queued() -> Exists:
    same_pair = Item.objects.filter(topic=OuterRef("topic"), doc=OuterRef("item__doc"))
    return Exists(same_pair.filter(status=ItemStatus.OPEN))


def open_to(member: Member, assessor: Assessor, answers: Answers, use: str) -> Answers:
    """Those that this person has yet to answer, each with how often they have `put_off` it."""
    # Feedback tells a grade, which the seal keeps from everyone but owners.
    dev_only = member.is_under_seal if use == Use.TRAINING else member.judges_only_dev
    if use == Use.CHECK:
        answers = answers.filter(reach_of(assessor).over("topic"))
    return unanswered(assessor.pk, answers, use, dev_only=dev_only)


def unanswered(assessor: int, answers: Answers, use: str, *, dev_only: bool) -> Answers:
    answers = usable(answers, use).filter(dev_topics("topic", only=dev_only))
    answers = answers.exclude(topic__in=welfare.declined_topics(assessor))
    mine = Assignment.objects.filter(assessor=assessor)
    on_it = mine.filter(item=OuterRef("item"))
    answers = answers.filter(~Exists(on_it.exclude(state__in=[State.EXPIRED, State.LATER])))
    if use != Use.TRAINING:
        answers = answers.filter(~Exists(mine.filter(item__in=_others_of_the_pair())))
    waiting = on_it.filter(state=State.LATER).values("times_put_off")
    return answers.annotate(put_off=Coalesce(Subquery(waiting), 0)).select_related("item__topic")


def _is_excluded() -> Exists:
    covers = Q(doc="") | Q(doc=OuterRef("item__doc"))
    return Exists(Exclusion.objects.filter(covers, topic=OuterRef("topic")))


def _others_of_the_pair() -> QuerySet[Item]:
    """Any round, scale or chunk. Adjudicators who saw its votes have an assignment on it too."""
    topic, doc, item = (OuterRef(OuterRef(name)) for name in ("topic", "item__doc", "item"))
    return Item.objects.filter(topic=topic, doc=doc).exclude(pk=item)
