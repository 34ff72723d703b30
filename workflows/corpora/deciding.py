"""Keeping stale judgments, or having them judged again."""

from collections import defaultdict
from enum import StrEnum

from django.db import transaction

from judging.corrections import records, standing
from judging.corrections.reopening import DOCUMENTS_AT_ONCE, reopen_pairs
from judging.corrections.standing import Stands
from judging.models.corrections import Kind
from judging.stale import DECIDE, Pairs, Selection, listing, selected
from pooling.items import items_of_pairs
from pooling.models import Item
from projects import audit, jobs, members
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.database import BATCH_SIZE, batches, update_rows
from projects.errors import Conflict, Refusal
from projects.job_execution import RunningJob
from projects.models import Job
from projects.rubrics import current_rubric, require_open
from projects.versions import changes_so_far
from qrelsmith.wording import count_of

REASON = "Its text has changed."


class Decision(StrEnum):
    KEEP = "keep"
    JUDGE_AGAIN = "judge_again"
    UNKEEP = "unkeep"


def consequences(by: Member, decision: Decision, selection: Selection) -> Consequences:
    _require_fitting(by, decision, selection)
    count: int | None
    if selection.pairs:
        count = len(selected(by.project, selection))
    else:
        count = (listing(by.project, selection, renew=False).content or {}).get("total")
    if count == 0:
        return Consequences.of([], ["Nothing matches, so nothing changes."])
    which = "all that match" if count is None else count_of(count, "document")
    changes, stays = {
        Decision.KEEP: (
            [f"The judgments of {which} stand for the new text. Releases mark them as kept."],
            ["They become stale again if the text changes again.", "You can take this back."],
        ),
        Decision.UNKEEP: ([f"The judgments of {which} are stale again."], []),
        Decision.JUDGE_AGAIN: (
            [
                f"Assessors are asked, blind, to judge {which} again, with the new text and as "
                "many votes as before. A final release waits for that.",
                "The rubric loses any examples made from them.",
            ],
            [
                "Those that are still being judged or ruled on. Ask again once they are settled.",
                "Until then, provisional releases keep the earlier grade.",
                "You can take this back under Corrections, until it is decided.",
            ],
        ),
    }[decision]
    return Consequences.of(changes, [*stays, "Earlier votes, rulings and releases."])


def request_decision(by: Member, decision: Decision, selection: Selection) -> Job:
    _require_fitting(by, decision, selection)
    arguments = {
        "decision": decision,
        "selection": selection._asdict(),
        "changes": changes_so_far(by.project),
    }
    return jobs.request(DECIDE, by, subject=decision.replace("_", " "), arguments=arguments)


def decide(job: RunningJob) -> None:
    """Run again, it finds only what is left to do."""
    project, decision = job.project, Decision(job.arguments["decision"])
    by = members.as_member(project, job.user) if job.user else None
    if by is None or not by.can(Permission.POOL):
        raise Conflict("Whoever asked for this may no longer do it. Nothing was changed.")
    # Or it would cover changes that its owner has never seen.
    if changes_so_far(project) != job.arguments["changes"]:
        raise Conflict("Documents have changed since you asked. Look at the list again.")
    pairs = selected(project, Selection(**job.arguments["selection"]))
    if decision == Decision.JUDGE_AGAIN:
        done, what = _reopen(job, by, pairs), "Queued to be judged again"
    else:
        is_kept = decision == Decision.KEEP
        done, what = _mark(job, pairs, is_kept), "Kept" if is_kept else "Stale again"
    left = len(pairs) - done
    with job.finishing() as result:
        if done and decision != Decision.JUDGE_AGAIN:  # A reopening has its own entries.
            action = "kept" if decision == Decision.KEEP else "no longer kept"
            audit.record(project, by.user, f"stale judgments {action}", documents=done)
        result.update(
            documents=done,
            still_being_judged=left,
            notes=[f"Left alone until they are settled: {left:,}."] * bool(left),
            summary=f"{what}: {count_of(done, 'document')}.",
        )


def _require_fitting(by: Member, decision: Decision, selection: Selection) -> None:
    require_open(current_rubric(by.project).rubric)
    if decision == (Decision.KEEP if selection.kept else Decision.UNKEEP):
        other = "false" if selection.kept else "true"
        raise Refusal(f"To {decision} judgments, `kept` must be {other}.", field="kept")


def _mark(job: RunningJob, pairs: Pairs, is_kept: bool) -> int:
    """All of a round's items that show the text, as some chunks may have no vote yet."""
    for number, batch in enumerate(batches(pairs, BATCH_SIZE), 1):
        current = {(*pair, pairs[pair][0].round): pairs[pair][0].current for pair in batch}
        with transaction.atomic():
            rows = items_of_pairs(current_rubric(job.project).rubric, batch)
            items = [
                Item(pk=pk, kept_for_id=current[place] if is_kept else None)
                for pk, *where in rows.values_list("pk", "topic", "doc", "round")
                if (place := tuple(where)) in current
            ]
            update_rows(items, ["kept_for_id"])
        job.report_progress(number * BATCH_SIZE / len(pairs))
    return len(pairs)


def _reopen(job: RunningJob, by: Member, pairs: Pairs) -> int:
    """One correction for each topic, so that it is listed and can be taken back as any other."""
    docs, done = defaultdict(list), 0
    for topic_id, doc in pairs:
        docs[topic_id].append(doc)
    for topic in job.project.topics.order_by("pk"):
        correction = None
        for batch in batches(docs[topic.pk], DOCUMENTS_AT_ONCE):
            with transaction.atomic():
                found = standing.standings(standing.locked(topic), batch, {})
                if graded := [each for each in found if each.stands == Stands.GRADED]:
                    only = batch[0] if len(docs[topic.pk]) == 1 else ""
                    correction = correction or records.record(by, Kind.REJUDGE, topic, only, REASON)
                    reopen_pairs(correction, graded)
                    done += len(graded)
            job.report_progress(done / len(pairs))
    return done
