"""What becomes of a topics file's other columns: traits by their names, and parameters."""

import re
from dataclasses import replace
from typing import Any

from qrelsmith.errors import quoted
from qrelsmith.formats import topic_traits
from qrelsmith.formats.records import Record
from qrelsmith.formats.roles import Role
from qrelsmith.formats.topic_traits import ROW_NUMBERS, Traits, traits_of
from qrelsmith.wording import some_of

LONGEST_PARAMETER = 1000
MAX_PARAMETERS = 100

_ONLY_TRAITS = Role("trait", ("segments segment tags tag split fold",))
# Unlike a traits file, a topics file has many other fields, such as answers, that are no segments.
_ALSO_TRAITS = Role(
    "trait",
    (
        "date timestamp language lang locale class query_class category type query_type intent "
        "domain difficulty",
    ),
)
_MARKED_AS_TAG = re.compile(r"tag\s*:\s*(?=\S)", re.IGNORECASE)


def is_trait(column: str) -> bool:
    return bool(
        _ONLY_TRAITS.find([column]) or _ALSO_TRAITS.find([column]) or _MARKED_AS_TAG.match(column)
    )


class OtherColumns:
    def __init__(self, records: list[Record], name: str) -> None:
        """Each record's id is filled in."""
        columns = dict.fromkeys(key for each in records for key in each.others)
        only = {*_ONLY_TRAITS.find(columns), *filter(_MARKED_AS_TAG.match, columns)}
        self._traits = list(filter(is_trait, columns))
        self.traits: Traits | None = None
        if self._traits:
            self.traits = traits_of(map(self._as_traits, records), name)
        self.parameters: dict[str, dict[str, str]] = {}
        unfit = {key for each in records for key, value in each.others.items() if _is_unfit(value)}
        passed_over = {*only, *unfit, *ROW_NUMBERS}
        fit = [key for key in columns if key not in passed_over]
        self.unread = sorted({*unfit, *fit[MAX_PARAMETERS:]} - set(self._traits))
        for record in records:
            self._take_parameters(record, fit[:MAX_PARAMETERS])

    @property
    def notes(self) -> list[str]:
        named = dict.fromkeys(key for each in self.parameters.values() for key in each)
        plain = f"A parameter is one value of at most {LONGEST_PARAMETER:,} characters."
        sentences = (
            ("Read as tags or other traits: {}.", self._traits),
            (
                "Kept as parameters for endpoints: {}. To make tags of a column, "
                "start its name with “tag:”.",
                list(named),
            ),
            (f"Not read: {{}}. {plain}", self.unread),
        )
        return [text.format(some_of([*map(quoted, keys)])) for text, keys in sentences if keys]

    def _as_traits(self, record: Record) -> Record:
        others = {
            _MARKED_AS_TAG.sub("", key, count=1): record.others[key]
            for key in self._traits
            if key in record.others
        }
        found = {role: role_keys[0] for role, role_keys in _OWN_COLUMNS.find(others).items()}
        values = {role: others.pop(key) for role, key in found.items()}
        return replace(record, values={**values, "topic": record.values["id"]}, others=others)

    def _take_parameters(self, record: Record, columns: list[str]) -> None:
        given = {key: text for key in columns if (text := _text(record.others.get(key)))}
        topic = record.values["id"]
        if given and self.parameters.setdefault(topic, given) != given:
            cause = f"topic {quoted(topic)} came before with other values in its further columns"
            raise record.error(f"{cause}; give each row an id of its own")


_OWN_COLUMNS = replace(topic_traits.LAYOUT, roles=topic_traits.LAYOUT.roles[1:])


def _is_unfit(value: Any) -> bool:
    return bool(value) if isinstance(value, dict | list) else len(str(value)) > LONGEST_PARAMETER


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value in (None, [], {}) else str(value).strip()
