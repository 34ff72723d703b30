"""Giving a topic another id."""

from judging.models import Assessor, Release
from projects import audit, wordings
from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Conflict
from projects.free_ids import Ids
from projects.models import Split, Topic
from projects.other_ids import ids_of
from qrelsmith.errors import quoted
from workflows.topics import uses


def consequences_of_renaming(
    by: Member, topic: Topic, key: str, keep_matching: bool
) -> Consequences:
    gained, old = _check(Ids(by.project), topic, key), topic.key
    lost, won = (uses.runs_in_words(by, [each]) for each in (old, key))
    naming = uses.releases_naming(by.project, [old])
    releases = uses.releases_in_words(by, naming)
    bases = uses.releases_in_words(by, [each for each in naming if each.is_base])
    joining = uses.releases_in_words(by, gained)
    is_in_the_open = by.project.test_sealed and topic.split == Split.DEV
    old, key = f"“{old}”", f"“{key}”"
    fate = (
        f"go on matching it: {old} becomes one of its wordings"
        if keep_matching
        else "stop matching it, so later releases score them as finding nothing for it"
    )
    return Consequences.of(
        [
            f"Later pools and releases call the topic {key}.",
            lost and f"Results under {old} in {lost} {fate}.",
            won and f"Results under {key} in {won} start matching it.",
            bases and f"Releases that extend {bases} put the grades of {old} under {key}.",
            joining
            and f"The grades under {key} in {joining} become this topic's for good. Where a "
            "release extends them, the project's own judgments replace theirs.",
            joining and is_in_the_open and "As it is a dev topic, they are no longer sealed.",
        ],
        [
            "Its items, judgments, rulings, wordings and split.",
            releases and f"The id {old} and all scores in {releases}.",
            f"Links to {old} still lead to it.",
        ],
    )


def rename(by: Member, topic: Topic, key: str, keep_matching: bool) -> None:
    """Call it in a transaction."""
    project, old, ids = by.project, topic.key, Ids(by.project)
    _check(ids, topic, key)
    uses.require_no_job(project)
    project.earlier_ids.filter(key=key).delete()
    # A release can hold a topic's chunks, and no line of it.
    in_chunks = project.releases.exclude(chunks="").exists()
    released = in_chunks or bool(uses.releases_naming(project, [old]))
    topic.earlier_ids.create(project=project, key=old, released=released)
    topic.key = key
    topic.save(update_fields=["key"])
    move_highlight_terms(topic, old, key)
    audit.record(project, by.user, "topic renamed", topic=key, earlier_id=old)
    wordings.announce_change(project)
    if keep_matching and uses.runs_in_words(by, [old]):
        wordings.add_wording(by, topic, id=old, query=" ".join(topic.query.split()))


def move_highlight_terms(topic: Topic, old: str, new: str | None) -> None:
    """Assessors' own terms are kept by the topic's id. With no new id, they go."""
    for assessor in Assessor.objects.select_for_update().filter(project=topic.project_id):
        if terms := assessor.highlight_terms.pop(old, None):
            assessor.highlight_terms.update({new: terms} if new else {})
            assessor.save(update_fields=["highlight_terms"])


def _check(ids: Ids, topic: Topic, key: str) -> list[Release]:
    """The uploaded qrels whose grades the topic would gain."""
    ids.require_free(key, topic.key)
    own = ids_of(topic)
    if key in own:
        return []
    gained = [each for each in uses.releases_naming(topic.project, [key]) if each.uploaded]
    if set(gained) & set(uses.releases_naming(topic.project, own)):
        raise Conflict(
            f"Uploaded qrels grade {quoted(key)} and this topic as two topics. Renaming would "
            "merge them. Choose another id.",
            field="id",
        )
    return gained
