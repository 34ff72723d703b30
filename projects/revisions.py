"""Telling what an editor changed from what others changed meanwhile, field by field."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from projects.errors import Conflict


class ChangedMeanwhile(Conflict):
    """Its facts are the `present` values, and a `revision` with which they can be replaced."""


def revision_of(row: int, fields: Mapping[str, Any]) -> str:
    return ".".join([str(row), *map(_digest, fields.values())])


def require_same_row(row: int, revision: str) -> None:
    if revision and revision.partition(".")[0] != str(row):
        raise Conflict("That id has changed hands since you loaded it. Nothing was changed.")


def changes_in(
    sent: Mapping[str, Any], row: int, present: Mapping[str, Any], revision: str
) -> dict[str, Any]:
    """Those of the sent fields that are the editor's own changes."""
    require_same_row(row, revision)
    now = {name: _digest(value) for name, value in present.items()}
    digests = revision.split(".")[1:] if revision else list(now.values())
    if len(digests) != len(now):
        raise Conflict("That is no revision of this. Load it again.", field="revision")
    seen = dict(zip(now, digests, strict=True))
    changes = {
        name: value for name, value in sent.items() if _digest(value) not in (seen[name], now[name])
    }
    if clashes := [name for name in changes if seen[name] != now[name]]:
        caught_up = seen | {name: now[name] for name in clashes}
        raise ChangedMeanwhile(
            f"Someone has changed the {' and '.join(clashes)} meanwhile, so nothing is saved yet.",
            present={name: present[name] for name in clashes},
            revision=".".join([str(row), *caught_up.values()]),
        )
    return changes


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]
