"""The result of each check on a submitted file, for its receipt."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from qrelsmith.errors import InputError

PASSED, WARNING, FAILED, NOT_CHECKED = "passed", "warning", "failed", "not checked"

CHECKS = {
    "format": "Format and repeated documents",
    "common_topic": "Topics in common with the project",
    "unknown_topics": "Unknown topics",
    "missing_topics": "Missing topics",
    "no_text": "Text of the top results",
    "ranks_disagree": "Ranks against scores",
    "ties": "Tied scores",
    "mixed_tags": "Run tag",
}
NEED_TOPICS = ("common_topic", "unknown_topics", "missing_topics")
_WHERE_THEY_APPLY = {"latency": "Latency file", "name": "Name", "limit": "Limit on runs"}


class Checklist:
    def __init__(self) -> None:
        self._results = dict.fromkeys(CHECKS, (NOT_CHECKED, ""))

    @contextmanager
    def checking(self, check: str) -> Iterator[None]:
        """For a check that refuses the file by raising."""
        self.note(check, PASSED)
        try:
            yield
        except InputError as error:
            self.note(check, FAILED, str(error))
            raise

    def note(self, check: str, result: str, message: str = "") -> None:
        self._results[check] = (result, message)

    def note_findings(
        self, findings: Iterable[Mapping[str, Any]], *, has_topics: bool, needs_text: bool
    ) -> None:
        self._results.update(dict.fromkeys(CHECKS.keys() - {"format"}, (PASSED, "")))
        if not has_topics:
            skipped = (NOT_CHECKED, "The project had no topics yet.")
            self._results.update(dict.fromkeys(NEED_TOPICS, skipped))
        if not needs_text:
            self.note("no_text", NOT_CHECKED, "The project had no documents.")
        for finding in findings:
            examples = "; ".join(finding["examples"])
            self.note(finding["code"], WARNING, f"{finding['message']} Such as: {examples}")

    def as_list(self) -> list[dict[str, str]]:
        titles = CHECKS | _WHERE_THEY_APPLY
        return [
            {
                "check": check,
                "title": titles.get(check, check.replace("_", " ").capitalize()),
                "result": result,
                "message": message,
            }
            for check, (result, message) in self._results.items()
        ]
