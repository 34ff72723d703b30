"""Adding, changing and removing a topic's further wordings, and handing out all queries."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponse

from projects import audit, jobs
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.database import batches
from projects.errors import Refusal
from projects.exclusions import excluded_in
from projects.free_ids import Ids
from projects.models import NamedTopics, Project, Topic
from projects.models.collection import EarlierId, Wording
from projects.named_topics import TOPICS_ADOPTED
from projects.revisions import changes_in, revision_of
from projects.web.downloads import text_download
from qrelsmith.errors import quoted
from qrelsmith.wording import count_of

WORDINGS_CHANGED = "projects.wordings_changed"
MOST_OF_A_TOPIC = 1000
_RELEASES_STAY = "Releases made so far keep the wordings that they froze, and their scores."


def wordings_of(project: Project) -> QuerySet[Wording]:
    return project.wordings.select_related("topic").order_by("topic_id", "pk")


def find_wording(project: Project, key: str) -> Wording:
    wording = wordings_of(project).filter(key=key).first()
    if wording is None:
        raise Http404(f"There is no wording {quoted(key)}.")
    return wording


def revision(wording: Wording) -> str:
    return revision_of(wording.pk, {"query": wording.query})


@transaction.atomic
def add_wording(by: Member, topic: Topic, *, query: str, id: str = "") -> Wording:
    """Adding the same again, as by a double click, gives the wording that is there."""
    ids, twins = Ids(by.project), topic.wordings.filter(query=query)
    if twin := (twins.filter(key=id) if id else twins).first():
        return twin
    if topic.wordings.count() >= MOST_OF_A_TOPIC:
        raise Refusal(f"A topic can have {MOST_OF_A_TOPIC:,} wordings.")
    key = id or ids.next_for_wording(topic.key)
    ids.require_free(key, topic.key, for_wording=True)
    ids.hand_over([(key, topic.key)])
    wording = topic.wordings.create(project=by.project, key=key, query=query)
    audit.record(by.project, by.user, "wording added", topic=topic.key, wording=key)
    announce_change(by.project)
    return wording


def _is_change(wording: Wording, *, query: str, revision: str = "") -> bool:
    return bool(changes_in({"query": query}, wording.pk, {"query": wording.query}, revision))


def consequences_of_rewording(by: Member, wording: Wording, **sent: str) -> Consequences:
    """No change to tell of, unless runs have answered it."""
    runs = _runs_using(by, {wording.key}) if _is_change(wording, **sent) else ""
    stale = f"Results under {wording.key} in {runs} were found for the present query."
    return Consequences.of(
        [runs and f"{stale} They will count for the new one. To keep them apart, add a wording."],
        ["The topic's judgments.", _RELEASES_STAY],
    )


@transaction.atomic
def reword(by: Member, key: str, *, query: str, revision: str = "") -> Wording:
    wording = find_wording(by.project, key)
    if _is_change(wording, query=query, revision=revision):
        earlier = {key: {"query": wording.query}}
        audit.record(by.project, by.user, "wordings changed", earlier_wording=earlier)
        wording.query = query
        wording.save(update_fields=["query"])
    return wording


def consequences_of_removing(by: Member, wordings: Iterable[Wording]) -> Consequences:
    keys = {wording.key for wording in wordings}
    runs, them = _runs_using(by, keys), "its id" if len(keys) == 1 else "their ids"
    return Consequences.of(
        [
            f"The project loses {count_of(len(keys), 'wording')}.",
            runs and f"Later pools and releases leave out the results under {them} in {runs}.",
        ],
        ["All items and judgments, which are the topic's.", _RELEASES_STAY],
    )


@transaction.atomic
def remove_wordings(by: Member, wordings: Iterable[Wording]) -> None:
    ids, rows = Ids(by.project), list(wordings)
    if not rows:
        return
    # Grades that were uploaded under such an id must not become a topic of their own.
    graded = [row for row in rows if row.key in ids.graded]
    EarlierId.objects.bulk_create(
        (EarlierId(project=by.project, topic_id=row.topic_id, key=row.key) for row in graded),
        ignore_conflicts=True,
    )
    for batch in batches(row.pk for row in rows):
        Wording.objects.filter(pk__in=batch).delete()
    kept = {"earlier_wording": {rows[0].key: {"query": rows[0].query}}} if len(rows) == 1 else {}
    audit.record(by.project, by.user, "wordings removed", wordings=len(rows), **kept)
    announce_change(by.project)


def announce_change(project: Project) -> None:
    jobs.announce(project, TOPICS_ADOPTED)
    jobs.announce(project, WORDINGS_CHANGED)


def download_queries(project: Project) -> HttpResponse:
    """An id and a query a line, as search toolkits read topics: no header, and no quoting."""
    excluded = excluded_in(project).topics
    topics = project.topics.order_by("pk").prefetch_related("wordings")
    rows = []
    for topic in topics:
        if topic.key not in excluded:
            rows.append((topic.key, " ".join(topic.query.split())))
            rows += [(each.key, each.query) for each in topic.wordings.all()]
    text = "".join(f"{key}\t{query}\n" for key, query in rows if query)
    return text_download(f"{project.slug}-queries.tsv", text, "text/tab-separated-values")


def _runs_using(by: Member, keys: set[str]) -> str:
    """Such as "2 runs", or nothing. Whoever is kept from the runs is not told either way."""
    if not by.can(Permission.SEE_RUNS):
        return "any runs"
    files = NamedTopics.objects.filter(upload__project=by.project, graded=False)
    runs = sum(not keys.isdisjoint(ids) for ids in files.values_list("keys", flat=True))
    return count_of(runs, "run") if runs else ""
