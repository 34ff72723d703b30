"""The result of each check on a submitted file, for its receipt."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from qrelsmith.errors import InputError

PASSED, WARNING, FAILED, NOT_CHECKED = "passed", "warning", "failed", "not checked"

CHECKS = {
    "format": "It is a TREC run, with no document twice in a topic",
    "common_topic": "It is for the project's topics",
    "unknown_topics": "It has no topic that the project lacks",
    "missing_topics": "It has results for every topic",
    "no_text": "Its top results have their text",
    "ranks_disagree": "Its ranks agree with its scores",
    "ties": "No scores are tied",
    "mixed_tags": "It has one run tag",
}
NEED_TOPICS = ("common_topic", "unknown_topics", "missing_topics")
_WHERE_THEY_APPLY = {
    "latency": "Its latency is for its topics",
    "name": "Its name is free",
    "limit": "It is within the limit on runs",
}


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

    def note_findings(self, findings: Iterable[Mapping[str, Any]], *, has_topics: bool) -> None:
        self._results.update(dict.fromkeys(CHECKS.keys() - {"format"}, (PASSED, "")))
        if not has_topics:
            skipped = (NOT_CHECKED, "The project had no topics yet.")
            self._results.update(dict.fromkeys(NEED_TOPICS, skipped))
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
