"""The file's sections, each checked and changed by what its page and its API use."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from monitoring import experiment_defaults
from monitoring.alerts import retention, runbooks
from monitoring.alerts.inputs import AlertSettings, RunbookChange
from monitoring.alerts.patterns import Pattern
from monitoring.drift import settings as drift
from monitoring.drift.inputs import INPUTS
from monitoring.log import settings as log
from monitoring.log.inputs import LogSettingsInput
from monitoring.schedules import schedules
from monitoring.schedules.inputs import ScheduleInput
from monitoring.slos import settings as slos
from monitoring.slos.inputs import SloSettings
from projects import policy
from projects.access import Member
from projects.errors import Refusal
from projects.inputs import PolicyInput
from projects.models import Project
from projects.web.api import Shape, validated
from workflows import pool_defaults
from workflows.configuration.reading import Key
from workflows.inputs import PoolDefaultsInput

SCHEDULES, RUNBOOKS = "schedules", "runbooks"
Values = dict[str, Any]
_METHODS = {"representation": "mmd", "covariate": "ks_test", "concept": "classifier_based"}


@dataclass(frozen=True)
class Section:
    inputs: type[Shape]
    read: Callable[[Project], Mapping[str, Any]]
    """As the values are written. Empty where the project has no such thing."""
    change: Callable[..., object]
    """Given a member, and the values that differ."""
    keys: tuple[str, ...] = ()
    """By default the name of every field."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The field that a key stands for."""
    method: str = ""
    """The only one there is."""
    losses: Callable[[Member, Values], list[str]] = lambda by, values: []

    @property
    def fields(self) -> dict[str, str]:
        """By key."""
        return {key: self.renamed.get(key, key) for key in self.keys or self.inputs().get_fields()}


def section_at(place: Key) -> Section | None:
    return _schedule(place[1]) if len(place) == 2 and place[0] == SCHEDULES else _FIXED.get(place)


def stored_in(project: Project) -> dict[Key, Mapping[str, Any]]:
    """What each section reads, in the same queries for any number of schedules."""
    fixed = {place: section.read(project) for place, section in _FIXED.items()}
    return fixed | {(SCHEDULES, name): each for name, each in _schedules_in(project).items()}


def keys_under(key: Key) -> list[str] | None:
    if key == (SCHEDULES,):
        return None
    if section := section_at(key):
        return [*(["method"] if section.method else []), *section.fields]
    below = (place for place in [*_FIXED, (SCHEDULES,)] if place[: len(key)] == key)
    return list(dict.fromkeys(place[len(key)] for place in below))


def _objectives() -> Iterator[tuple[Key, Section]]:
    def section(name: str, inputs: Any) -> Section:
        return Section(
            type(inputs),
            lambda project: slos.settings_of(project)[name],
            lambda by, **values: slos.change_settings(by, **{name: values}),
        )

    return ((("slo", name), section(name, each)) for name, each in SloSettings().fields.items())


def _drift(kind: str) -> Section:
    return Section(
        INPUTS[kind],
        lambda project: drift.written_settings(project)[kind],
        lambda by, **values: drift.change_settings(by, **{kind: values}),
        method=_METHODS[kind],
    )


def _runbook(pattern: str) -> Section:
    def read(project: Project) -> Values:
        shown = runbooks.find_runbook(project, pattern)
        return shown.editable | {"text": shown.row.text}

    change = partial(runbooks.change_runbook, pattern=pattern)
    return Section(RunbookChange, read, change, keys=("first_step", "channel", "text"))


def _schedules_in(project: Project) -> dict[str, Values]:
    named, found = Counter(project.endpoints.values_list("name", flat=True)), {}
    for schedule in schedules.schedules_of(project):
        values, endpoint = schedules.settings_of(schedule), schedule.endpoint
        if endpoint and named[endpoint.name] == 1:
            values["endpoint"] = endpoint.name  # Unlike its id, that suits another project too.
        found[schedule.name] = {key: value for key, value in values.items() if value is not None}
    return found


def _schedule(name: str) -> Section:
    def found(project: Project) -> Any:
        return schedules.schedules_of(project).filter(name=name).first()

    def read(project: Project) -> Values:
        return _schedules_in(project).get(name, {})

    def change(by: Member, **values: Any) -> None:
        if schedule := found(by.project):
            schedules.change_schedule(by, schedule.public_id, **values)
        elif name and validated(ScheduleInput, {"name": name}, partial=True)["name"] == name:
            schedules.add_schedule(by, name=name, **values)
        else:
            raise Refusal("A name cannot be blank, or have spare spaces.")

    def losses(by: Member, values: Values) -> list[str]:
        schedule = found(by.project)
        return schedules.consequences_of_changing(schedule, values).changes if schedule else []

    keys = tuple(key for key in ScheduleInput().get_fields() if key != "name")
    return Section(ScheduleInput, read, change, keys=keys, losses=losses)


def _log_losses(by: Member, values: Values) -> list[str]:
    is_shortened = log.is_shortened(by.project, **values)
    return log.consequences_of_changing(by, **values).changes if is_shortened else []


_experiments = partial(
    Section,
    experiment_defaults.ExperimentDefaultsInput,
    lambda project: vars(experiment_defaults.defaults_of(project)),
    experiment_defaults.change_defaults,
)

_FIXED: dict[Key, Section] = {
    **dict(_objectives()),
    **{("drift", kind): _drift(kind) for kind in _METHODS},
    ("labeling", "pooling"): Section(
        PoolDefaultsInput,
        lambda project: vars(pool_defaults.defaults_of(project)),
        pool_defaults.change_defaults,
    ),
    ("labeling", "adjudication"): Section(
        PolicyInput,
        vars,
        policy.update_project,
        keys=(
            "consensus", "disagreement_threshold", "on_tie", "inter_annotator_metric",
            "min_agreement",
        ),
        renamed={"inter_annotator_metric": "agreement_metric"},
        losses=lambda by, values: (
            ["Every item is settled again. Rulings and releases stand."]
            if values.keys() & policy.CONSENSUS_RULE
            else []
        ),
    ),
    ("experimentation", "ab_testing"): _experiments(keys=("min_sample_size", "power", "alpha")),
    ("experimentation", "interleaving"): _experiments(keys=("min_clicks",), method="team_draft"),
    ("query_log",): Section(
        LogSettingsInput,
        lambda project: LogSettingsInput(log.settings_of(project)).data,
        log.change_settings,
        keys=("retention",),
        losses=_log_losses,
    ),
    ("alerts",): Section(
        AlertSettings,
        retention.settings_of,
        retention.change_settings,
        losses=lambda by, values: retention.consequences_of(by.project, **values).changes,
    ),
    **{(RUNBOOKS, pattern): _runbook(pattern) for pattern in Pattern.values},
}  # fmt: skip
