"""Applying a file: all of it, or none. What it leaves out stays as it is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import transaction
from rest_framework.exceptions import ValidationError
from rest_framework.fields import IntegerField

from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Refusal
from projects.web.api import validated
from projects.web.forms import sentences
from qrelsmith.errors import InputError, quoted
from qrelsmith.wording import count_of
from workflows.configuration.reading import Given, Key, dotted, settings_in
from workflows.configuration.sections import Section, keys_under, section_at
from workflows.configuration.writing import values_of
from workflows.pool_defaults import usual_contributors

_LONGEST_SHOWN = 80


def apply(by: Member, text: str, name: str, *, dry_run: bool = False) -> Consequences:
    """A dry run makes the changes and takes them back, so it meets every rule that they would."""
    given = settings_in(text, name, keys_under)
    by_place: defaultdict[Key, dict[str, Given]] = defaultdict(dict)
    for key, each in given.items():
        by_place[key[:-1]][key[-1]] = each
    changes: list[str] = []
    try:
        with transaction.atomic():
            by.project.refresh_from_db()
            for place, settings in by_place.items():
                changes += _apply_section(by, place, settings, name)
            lacking = ("labeling", "pooling", "contributors") in given
            note = lacking and usual_contributors(by.project).lacking
            transaction.set_rollback(dry_run)
    finally:
        by.project.refresh_from_db()
    stays = f"The file has {count_of(len(given), 'setting')}. Those that it leaves out stay."
    return Consequences.of(changes, [stays, note])


def _apply_section(by: Member, place: Key, given: dict[str, Given], name: str) -> list[str]:
    section = section_at(place)
    assert section is not None

    def refusal(field: str | None, cause: str) -> InputError:
        key = next((key for key in given if section.fields.get(key, key) == field), None)
        line = given[key or next(iter(given))].line
        return InputError(
            f"{dotted((*place, key) if key else place)}: {cause}", file=name, line=line
        )

    if "method" in given and given["method"].value != section.method:
        raise refusal("method", f"The only method is {section.method}.")
    before = values_of(section, by.project)
    try:
        values = _differing(section, given, before)
        if not values:
            return []
        losses = section.losses(by, values)
        section.change(by, **values)
    except ValidationError as error:
        field, detail = next(iter(dict(error.detail).items()))  # type: ignore[arg-type]
        choices = getattr(section.inputs().fields.get(field), "choices", None)
        known = [f"It takes {', '.join(choices)}."] if choices else []
        raise refusal(field, " ".join([*sentences(detail), *known])) from None
    except Refusal as error:
        raise refusal(error.field, str(error)) from None
    return [*_told(place, before, values_of(section, by.project)), *losses]


def _differing(section: Section, given: dict[str, Given], before: dict[str, Any]) -> dict[str, Any]:
    """Checked, and by field."""
    fields, typed = section.inputs().fields, {}
    named = {key: name for key, name in section.fields.items() if key in given}
    for key, name in named.items():
        is_blank = given[key].value is None and getattr(fields[name], "allow_blank", False)
        typed[name] = "" if is_blank else given[key].value
        if isinstance(fields[name], IntegerField) and re.search(r"\.000$", str(typed[name])):
            raise Refusal("Write it with no mark between thousands.", field=name)
    values = validated(section.inputs, typed, partial=True)
    written = section.inputs(values, partial=True).data
    return {
        name: values[name]
        for key, name in named.items()
        if key not in before or written[name] != before[key]
    }


def _told(place: Key, before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    if not before:
        settings = ", ".join(f"{key} {_shown(value)}" for key, value in after.items())
        yield f"{dotted(place)}: added, with {settings}"
        return
    for key, value in after.items():
        if value != before.get(key):
            yield f"{dotted((*place, key))}: from {_shown(before.get(key))} to {_shown(value)}"


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    text = "none" if value in (None, "") else str(value)
    if len(text) > _LONGEST_SHOWN:
        return f"{quoted(text)} ({len(text):,} characters)"
    return text if text.isprintable() else quoted(text)
