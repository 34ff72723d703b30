"""What an owner chooses for a pool, and which runs, releases and topics that comes to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from judging.models import Release
from pooling.coverage import DEFAULT_DEPTH
from pooling.models import Run
from pooling.runs import runs_of
from projects.errors import Refusal
from projects.models import Project
from projects.models.projects import new_seed
from projects.topics import topic_ids
from qrelsmith.chunks import DEFAULT_SIZE, HIGHEST
from qrelsmith.wording import some_of


@dataclass(frozen=True)
class PoolChoice:
    """What the owner decides. None stands for all that there are."""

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
    topics = list(topic_ids(project))
    if not topics:
        raise Refusal("The project has no topics yet. Upload them first.")
    runs, releases = list(runs_of(project)), list(project.releases.filter(name__in=choice.releases))
    _require_known("topics", choice.topics, topics)
    _require_known("runs", choice.runs, (run.name for run in runs))
    _require_known("teams", choice.teams, (run.team_name for run in runs))
    _require_known("releases", choice.releases, (release.name for release in releases))
    runs = [run for run in runs if choice.runs is None or run.name in choice.runs]
    runs = [run for run in runs if choice.teams is None or run.team_name in choice.teams]
    if choice.max_runs_per_team is not None:
        runs = _first_of_each_team(runs, choice.max_runs_per_team)
    if not runs and not releases:
        raise Refusal("There is nothing to pool: no run and no earlier qrels contribute.")
    return Contributors(runs, releases, topics if choice.topics is None else choice.topics)


def _require_known(what: str, asked: Sequence[str] | None, known: Iterable[str]) -> None:
    if unknown := sorted(set(asked or []) - set(known)):
        raise Refusal(f"These are not among the project's {what}: {some_of(unknown)}.", field=what)


def _first_of_each_team(runs: list[Run], most: int) -> list[Run]:
    """In the order of submission. A run with no team is limited by nothing."""
    taken: Counter[int | None] = Counter()
    kept = []
    for run in runs:
        taken[run.team_id] += 1
        if run.team_id is None or taken[run.team_id] <= most:
            kept.append(run)
    return kept
