"""Keeping a pass within its cap, and never paying for a pair twice.

Before a call is sent, it is charged at the most that it can take, and its pair is stored as
unanswered. So whenever the job dies, the account errs on the safe side and nothing is asked again.
"""

from collections.abc import Callable

from django.db.models import F, Q
from django.db.models.functions import Greatest

from judging.assistant.judges import Answer, Halt, Meter
from judging.assistant.recipes import Usage, recipe_of
from judging.models.assistant import Labelling, ModelLabel
from projects.job_execution import RunningJob
from projects.topic_turns import beside_judging

UNANSWERED = "It was sent, but no reply was stored. The call may have been billed."


class CapReached(Exception):
    pass


class Ledger(Meter):
    patient = True

    def __init__(self, job: RunningJob, labelling: Labelling, report: Callable[[], None]) -> None:
        self._job, self._labelling, self._report = job, labelling, report
        self._recipe = recipe_of(labelling.labeller)
        self._account = Labelling.objects.filter(pk=labelling.pk)

    def begin(self, label: ModelLabel) -> None:
        """It takes the place of the pair's failed or stale label, once a call is made."""
        self._label, self._charged, self._most = label, Usage(), Usage()
        self._overran, label.failure = False, UNANSWERED
        pair = {"labeller": label.labeller_id, "topic": label.topic_id, "doc": label.doc}
        self._stored = ModelLabel.objects.filter(**pair)
        self._earlier = self._stored.first()

    def before_call(self, most: Usage) -> None:
        self._require_no_overrun()
        cost = self._recipe.cost_of(most)
        has_room = Q(max_cost=None) | Q(max_cost__gte=F("cost") + cost)
        within = self._account.filter(has_room, calls__lt=F("max_calls"))
        with beside_judging():
            self._job.require_still_mine()
            if not within.update(calls=F("calls") + 1):
                raise CapReached
            self._charge(most)
            if self._label.pk is None:
                self._stored.delete()
                self._label.save()
        self._most = most

    def after_call(self, used: Usage) -> None:
        self._charge(Usage(used.sent - self._most.sent, used.received - self._most.received))
        self._overran = self._recipe.cost_of(used) > self._recipe.cost_of(self._most)

    def while_waiting(self) -> None:
        self._report()

    def keep(self, answer: Answer) -> None:
        """Also if the job has been cancelled meanwhile, since the reply is paid for."""
        sent, received = answer.used or (None, None)
        self._stored.filter(pk=self._label.pk).update(
            grade=answer.grade,
            failure=answer.failure,
            reply=answer.reply,
            model=answer.model or self._label.model,
            cut=answer.cut or self._label.cut,
            used_in=sent,
            used_out=received,
        )
        self._require_no_overrun()

    def give_up(self) -> None:
        """A pair whose calls were all turned away is as if it had not been asked."""
        if self._label.pk is not None and not any(self._charged):
            with beside_judging():
                if self._stored.filter(pk=self._label.pk).delete()[0] and self._earlier:
                    self._earlier.save(force_insert=True)

    def _charge(self, usage: Usage) -> None:
        self._account.update(
            used_in=F("used_in") + usage.sent,
            used_out=F("used_out") + usage.received,
            cost=Greatest(F("cost") + self._recipe.cost_of(usage), 0.0),
        )
        self._charged = Usage(*map(sum, zip(self._charged, usage, strict=True)))

    def _require_no_overrun(self) -> None:
        if self._overran and self._labelling.max_cost is not None:
            raise Halt(
                "The endpoint counted more tokens than the request allows, so the cap on the "
                "cost could not be kept. Check whether it is a reasoning model."
            )
