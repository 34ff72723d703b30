"""A project's settings, in the form in which they are applied."""

import json
from collections.abc import Mapping
from functools import reduce
from typing import Any

import yaml

from monitoring.models.alerts import Runbook
from projects.models import Project
from workflows.configuration.reading import Key
from workflows.configuration.sections import RUNBOOKS, Section, section_at, stored_in


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, style="|" if "\n" in text else None
    ),
)
_Dumper.add_representer(
    list, lambda dumper, names: dumper.represent_sequence("tag:yaml.org,2002:seq", names, True)
)


def values_of(section: Section, project: Project) -> dict[str, Any]:
    """By key, and as plain as JSON."""
    return _plain(section, section.read(project))


def _plain(section: Section, stored: Mapping[str, Any]) -> dict[str, Any]:
    values = {key: stored[name] for key, name in section.fields.items() if name in stored}
    return dict(json.loads(json.dumps(values)))


def written(project: Project) -> str:
    tree: dict[str, Any] = {}
    for place, stored in stored_in(project).items():
        section = section_at(place)
        assert section is not None
        values = _plain(section, stored)
        if not _is_default_runbook(place, values):
            method = {"method": section.method} if section.method else {}
            reduce(lambda above, key: above.setdefault(key, {}), place, tree).update(
                method | values
            )
    return "\n".join(
        yaml.dump({key: part}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
        for key, part in tree.items()
    )


def _is_default_runbook(place: Key, values: dict[str, Any]) -> bool:
    untouched = not values.get("text") and values.get("first_step") == Runbook().first_step
    return place[0] == RUNBOOKS and untouched
