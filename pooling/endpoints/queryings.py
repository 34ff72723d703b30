"""Asking for an endpoint to be queried with every topic, and finding the record of that."""

import re
from itertools import count
from typing import NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import Http404

from pooling.endpoints import endpoints
from pooling.endpoints.asking import Template
from pooling.endpoints.queries import queries_of
from pooling.endpoints.recipes import Recipe
from pooling.models.endpoints import Endpoint, Querying
from pooling.receipts import visible_receipts
from pooling.run_names import fits_in_address, whole_name
from pooling.runs import visible_runs
from pooling.submissions import now, standing_of, terms_of
from projects import audit, jobs
from projects.access import Member, Permission
from projects.errors import Conflict, Refusal
from projects.jobs import JobKind
from projects.models import Job, Lane, Project
from projects.outgoing import hosts
from projects.outgoing.calls import Call
from qrelsmith.errors import quoted
from qrelsmith.wording import count_of, some_of

QUERY = JobKind("pooling.query_endpoint", "Query an endpoint", Permission.SEE_RUNS, Lane.CALLS)
MAX_DEPTH = 10_000
MAX_RESULTS = 2_000_000


class Plan(NamedTuple):
    """By the query's id."""

    calls: dict[str, Call]
    excluded: list[str]
    """Those of excluded topics. Only these may go unanswered."""
    unsendable: dict[str, str]
    """Why an excluded one has no call."""


def request_querying(
    by: Member,
    endpoint: Endpoint,
    *,
    depth: int,
    name: str = "",
    replace_texts: bool = False,
    resume: bool = False,
) -> Querying:
    """Whatever is sure to fail is refused now, before the engine is asked anything."""
    endpoints.require_own(by, endpoint)
    if replace_texts:
        by.require(Permission.MANAGE)
    recipe = Recipe(**endpoint.settings)
    hosts.require_allowed(hosts.origin_of(recipe.url))
    endpoints.credentials_for(recipe, endpoint.sealed)
    plan_for(by.project, recipe, depth)
    _require_room(by, name)
    querying = Querying(
        project=by.project,
        endpoint=endpoint,
        # An owner may query anyone's, and must not show it to their own team.
        team=endpoint.team or (None if by.can(Permission.MANAGE) else by.team),
        created_by=by.user,
        endpoint_name=endpoint.name,
        settings=endpoint.settings,
        depth=depth,
    )

    def save(job: Job) -> None:
        endpoints.find_endpoint(by, endpoint.public_id)  # It may just have been removed.
        querying.job = job
        querying.save()
        audit.record(by.project, by.user, "endpoint queried")

    arguments = {"name": name, "replace_texts": replace_texts, "resume": resume}
    arguments["querying"] = str(querying.public_id)
    jobs.request(QUERY, by, subject=endpoint.name, arguments=arguments, along_with=save)
    return querying


def plan_for(project: Project, recipe: Recipe, depth: int, *, only: set[str] | None = None) -> Plan:
    """To skip a query would score it as if it had found nothing."""
    template, queries = Template(recipe), queries_of(project)
    if only is not None:
        queries = [query for query in queries if query.id in only]
    excluded = [query.id for query in queries if query.is_excluded]
    if len(excluded) == len(queries):
        raise Conflict("The project has no topics to query it with.")
    if len(queries) * depth > MAX_RESULTS:
        why = f"A run from an endpoint can have {MAX_RESULTS:,} results."
        most = f"For {len(queries):,} queries, the depth can be {MAX_RESULTS // len(queries):,}."
        raise Refusal(f"{why} {most}", field="depth")
    calls, faults = {}, {}
    for query in queries:
        try:
            calls[query.id] = template.call(query, depth)
        except Refusal as refusal:
            faults[query.id] = str(refusal)
    unsendable = {id: faults.pop(id) for id in excluded if id in faults}
    if faults:
        first = next(iter(faults))
        raise Conflict(
            f"{count_of(len(faults), 'query', 'queries')} cannot be sent ({some_of([*faults])}). "
            f"Topic {first}: {faults[first]} Change the request or the topics, or exclude them."
        )
    return Plan(calls, excluded, unsendable)


def visible_queryings(member: Member) -> QuerySet[Querying]:
    """Newest first, with `run_name` where the run is still there and in the member's sight."""
    related = ("endpoint", "created_by", "job", "receipt__job", "texts")
    rows = member.project.queryings.select_related(*related)
    if own := member.endpoints_in_sight:
        by_an_owner = Q(team=None, endpoint__team=None, endpoint__created_by=member.user)
        # A run that is moved takes its record along.
        with_its_run = Q(receipt__in=visible_receipts(member).values("pk"))
        rows = rows.filter(own | by_an_owner | with_its_run)
    names = visible_runs(member).filter(receipt=OuterRef("receipt")).values("name")
    return rows.annotate(run_name=Subquery(names[:1])).order_by("-pk")


def find_querying(member: Member, public_id: UUID) -> Querying:
    querying = visible_queryings(member).filter(public_id=public_id).first()
    if querying is None:
        raise Http404("There is no such querying.")
    return querying


def tag_for(by: Member, querying: Querying, name: str) -> str:
    """Numbered, so that each querying makes a run of its own, with its own latency."""
    stem = re.sub(r"[^\w.+-]+", "-", name or querying.endpoint_name).strip("-.")[:100] or "run"
    taken = set() if name else set(by.project.runs.values_list("name", flat=True))
    tags = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(tag for tag in tags if whole_name(by, tag) not in taken)


def _require_room(by: Member, name: str) -> None:
    """The run's import decides. This only saves the wait for its refusal."""
    if name and not fits_in_address(name):
        raise Refusal(f"{quoted(name)} cannot be part of an address.", field="name")
    if name and visible_runs(by).filter(name=whole_name(by, name)).exists():
        raise Conflict(f"The name {quoted(name)} is taken.", field="name")
    standing = standing_of(by, terms_of(by.project))
    is_late = standing.deadline is not None and now() > standing.deadline
    if standing.runs_left == 0 and not (is_late or by.can(Permission.MANAGE)):
        raise Conflict("The limit on runs has been reached. Withdraw one first.")
