"""The rules that always hold, worked out from rows and files without the product's own code."""

import hashlib
import json
from collections import Counter, defaultdict
from fractions import Fraction
from statistics import median_low, pvariance

from judging.models import Assignment, Dispute, Judgment, Release
from judging.models.corrections import Correction
from pooling.models import Item, PoolItem
from projects.models import Exclusion, Job
from tests.campaign import body_of
from tests.judging.steps import manifest_of, provenance_of


def is_idle():
    return not Job.objects.filter(state="queued").exists()


def excluded_pairs():
    rows = set(Exclusion.objects.values_list("topic__key", "doc"))
    return lambda topic, doc: bool({(topic, ""), (topic, doc)} & rows)


def acknowledged_is_stored(walk):
    standing = {
        str(id): grade for id, grade in Assignment.objects.values_list("public_id", "grade")
    }
    assert walk.answers.items() <= standing.items()
    by_people = Judgment.objects.exclude(assignment__assessor__user=None)
    stored = Counter((str(id), grade) for id, grade in by_people.values_list("public_id", "grade"))
    assert stored == Counter((id, body["grade"]) for _, _, body, id in walk.sent)


def no_judgment_is_lost(walk):
    """Imported ones too, whatever was undone or removed."""
    now = set(Judgment.objects.values_list("public_id", "grade"))
    assert walk.judgments <= now
    walk.judgments = now


def overlap_is_exact(walk):
    rows = list(Assignment.objects.all())
    states = Counter((row.item_id, row.state) for row in rows)
    for item in Item.objects.all():
        assert (item.votes, item.leases) == (states[item.pk, "judged"], states[item.pk, "leased"])
        assert item.votes + item.leases <= item.asked + item.extra
    for row in rows:
        assert (row.expires is not None) == (row.state == "leased")
        assert (row.grade is not None) == (row.state in ("judged", "surplus"))
    held = Counter(row.assessor_id for row in rows if row.state == "leased")
    assert max(held.values(), default=0) <= 3


def items_follow_their_pools(walk):
    if not is_idle():
        return
    asks, is_excluded = defaultdict(lambda: [0]), excluded_pairs()
    for entry in PoolItem.objects.exclude(pool__state="cancelled"):
        asks[entry.item_id].append(entry.asks)
    with_dispute = set(Dispute.objects.values_list("item", flat=True))
    for item in Item.objects.select_related("topic"):
        assert item.asked >= max(asks[item.pk])
        assert item.excluded == is_excluded(item.topic.key, item.doc)
        assert not item.changed
        if item.status == "open":
            assert item.votes < item.asked + item.extra
            assert item.asked <= max(item.votes, *asks[item.pk]), "Nothing asks for this work."
        assert item.status != "disputed" or item.pk in with_dispute
        assert item.status in ("excluded", "dropped") or not item.excluded


def releases_never_change(walk):
    now = {}
    for release in Release.objects.all():
        files = (release.qrels, release.manifest, release.provenance)
        now[release.name] = [file.storage.open(file.name).read() for file in files]
        assert hashlib.sha256(now[release.name][0]).hexdigest() == release.sha256
    assert walk.releases.items() <= now.items()
    walk.releases = now


def jobs_fail_only_with_a_reason(walk):
    assert not Job.objects.filter(error__startswith="Something went wrong").values_list("error")


AFTER_EVERY_STEP = (
    acknowledged_is_stored,
    no_judgment_is_lost,
    overlap_is_exact,
    items_follow_their_pools,
    releases_never_change,
    jobs_fail_only_with_a_reason,
)


def may_be_dealt(person, assignment, allocated):
    item = assignment.item
    assert not excluded_pairs()(item.topic.key, item.doc)
    assert person.user.pk in allocated or not allocated
    entries = list(item.entries.values_list("pool__state", "asks"))
    going = max((asks for state, asks in entries if state == "open"), default=0)
    if is_idle() and any(state == "paused" and asks > going for state, asks in entries):
        assert item.votes + item.leases <= going


def release_is_right(campaign, name):
    """Each line follows from its account, and its account from the rows as they are now."""
    manifest, lines = manifest_of(campaign, name), provenance_of(campaign, name)
    is_excluded, qrels = excluded_pairs(), campaign.qrels(name)
    assert qrels == {(line["topic"], line["doc"]): line["grade"] for line in lines}
    assert not any(is_excluded(*pair) for pair in qrels)
    assert len(manifest["exclusions"]) == Exclusion.objects.count()
    assert manifest["sources"] == ["people"]
    assert all("seed" in pool or pool["by_hand"] for pool in manifest["pools"])
    for line in lines:
        if line["basis"] != "uploaded":
            _line_is_right(line, manifest["policy"])
    settled = Item.objects.filter(status="settled").values_list("topic__key", "doc", "round")
    rounds = {(line["topic"], line["doc"]): line.get("round", 0) for line in lines}
    for topic, doc, number in settled:
        assert topic in manifest["unfinished_topics"] or rounds[topic, doc] >= number
    for score in campaign.get(f"releases/{name}/scores/", measure="P@2")["results"]:
        assert score["value"] is None or score["value"] <= score["judged"] + 1e-9


def seal_holds(walk, name):
    """Whatever it is called by now, nothing but the dev topic reaches a researcher."""
    sent = walk.researcher.get(f"{walk.campaign.path}releases/{name}/provenance/")
    assert sent.status_code in (200, 403)
    if sent.status_code == 200:
        assert {json.loads(line)["topic"] for line in body_of(sent).splitlines()} <= walk.dev_ids()


def _line_is_right(line, policy):
    item = Item.objects.get(topic__key=line["topic"], doc=line["doc"], round=line["round"])
    votes = sorted(item.assignments.filter(state="judged").values_list("grade", flat=True))
    assert sorted(vote["grade"] for vote in line["votes"]) == votes
    dispute = Dispute.objects.filter(item=item).exclude(ruling=None).first()
    if dispute:
        assert (line["basis"], line["grade"]) == ("ruling", dispute.ruling.grade)
        assert not (line["blind"] and Correction.objects.filter(ruling=dispute.ruling).exists())
        return
    majority = [grade for grade in set(votes) if 2 * votes.count(grade) > len(votes)]
    assert line["grade"] == (majority[0] if majority else median_low(votes))
    if line["basis"] != "provisional":
        spread = pvariance(map(Fraction, votes)) / Fraction(3, 2) ** 2
        assert spread <= Fraction(str(policy["disagreement_threshold"]))
        assert majority or policy["on_tie"] == "lower"
        assert len(votes) >= item.asked
