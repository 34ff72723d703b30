"""What an owner chooses for a pool, and which runs, releases and topics that comes to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from judging.models import Release
from pooling.coverage import DEFAULT_DEPTH, expected_topics
from pooling.models import Run
from pooling.runs import runs_of
from pooling.submissions import Entrant, Terms, entrant_of, terms_of
from projects.errors import Refusal
from projects.models import Project
from projects.models.projects import new_seed
from qrelsmith.chunks import DEFAULT_SIZE, HIGHEST
from qrelsmith.wording import some_of


@dataclass(frozen=True)
class PoolChoice:
    """What the owner decides. None stands for all, less runs that are late or over the limit."""

    depth: int = DEFAULT_DEPTH
    runs: list[str] | None = None
    teams: list[str] | None = None
    max_runs_per_team: int | None = None
    releases: list[str] = field(default_factory=list)
    topics: list[str] | None = None
    judgments_per_item: int = 1
    overlap_share: float = 0
    overlap_of: str = "items"
    overlap_judgments: int | None = None
    rejudge: bool = False
    chunks: bool = False
    chunk_size: int = DEFAULT_SIZE
    roll_up: str = HIGHEST
    seed: int = field(default_factory=new_seed)

    @property
    def judgments_in_overlap(self) -> int:
        return self.overlap_judgments or self.judgments_per_item + 1


@dataclass(frozen=True)
class Contributors:
    runs: list[Run]
    releases: list[Release]
    topics: list[str]


def find_contributors(project: Project, choice: PoolChoice) -> Contributors:
    topics = expected_topics(project)
    if not topics:
        raise Refusal("The project has no topics yet. Upload them first.")
    runs, releases = list(runs_of(project)), list(project.releases.filter(name__in=choice.releases))
    _require_known("topics", choice.topics, topics)
    _require_known("runs", choice.runs, (run.name for run in runs))
    _require_known("teams", choice.teams, (run.team_name for run in runs))
    _require_known("releases", choice.releases, (release.name for release in releases))
    left_out = left_out_by_default(project, runs)
    if choice.runs is None:
        runs = [run for run in runs if run.name not in left_out]
    else:
        runs = [run for run in runs if run.name in choice.runs]
    runs = [run for run in runs if choice.teams is None or run.team_name in choice.teams]
    if choice.max_runs_per_team is not None:
        runs = _top_of_each_team(runs, choice.max_runs_per_team, terms_of(project))
    if not runs and not releases:
        message = "There is nothing to pool: no run and no earlier qrels contribute."
        if left_out:
            message += " Runs that are late or over the limit do so only if you pick them."
        raise Refusal(message)
    return Contributors(runs, releases, topics if choice.topics is None else choice.topics)


def runs_on_offer(project: Project) -> list[Run]:
    """By team, and then by priority."""
    return list(runs_of(project).order_by("team__name", "priority", "pk"))


def left_out_by_default(project: Project, runs: Sequence[Run]) -> dict[str, str]:
    """Of all the project's runs, those that a pool takes only if they are picked: why, by name."""
    places = terms_of(project).places(runs)
    return {run.name: why for run in runs if (why := places[run.pk].left_out)}


def _require_known(what: str, asked: Sequence[str] | None, known: Iterable[str]) -> None:
    if unknown := sorted(set(asked or []) - set(known)):
        raise Refusal(f"These are not among the project's {what}: {some_of(unknown)}.", field=what)


def _top_of_each_team(runs: list[Run], most: int, terms: Terms) -> list[Run]:
    taken: Counter[Entrant] = Counter()
    kept = set()
    for run in sorted(runs, key=lambda run: (run.priority, run.pk)):
        taken[entrant := entrant_of(run)] += 1
        if taken[entrant] <= most or not terms.is_capped(entrant):
            kept.add(run)
    return [run for run in runs if run in kept]
