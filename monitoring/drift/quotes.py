"""Example queries. A report holds only their ids, so what leaves the log is quoted no more."""

from monitoring.log.logs import queries_of
from monitoring.models.drift import DriftReport


def examples_of(report: DriftReport) -> list[list[str]]:
    """For each of its comparisons."""
    comparisons = report.account["comparisons"]
    ids = {key for each in comparisons for key in each["query_ids"]}
    texts = dict(queries_of(report.project).filter(key__in=ids).values_list("key", "query"))
    return [
        each["pairs"] + [texts[key] for key in each["query_ids"] if key in texts]
        for each in comparisons
    ]
