"""Why a pair has its grade, as a clause. Live items and releases' lines are put alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from judging.models import LabelSource
from judging.models.releases import FILLED
from judging.provenance import PROVISIONAL, UPLOADED
from judging.rolling_up import ROLLED_UP
from projects.models import Consensus
from qrelsmith.wording import count_of

_MOST_LISTED = 12
_BY_VOTES = {
    "majority": "that is the majority of {votes}",
    "lower_median": "no grade has a majority of {votes}, so the lower median is taken",
    Consensus.DAWID_SKENE: "it is the likeliest grade when {votes} are weighed by who gave them",
    PROVISIONAL: "it was still open, so the release took the lower median of {votes}",
}
_NOT_PEOPLE = {LabelSource.MODEL: " (a model's labels)", LabelSource.CLICKS: " (made from clicks)"}


def basis_in_words(account: Mapping[str, Any]) -> str:
    """`account` has the keys of a line of provenance. With `by` in its votes, names are given."""
    basis, votes = account["basis"], account.get("votes", [])
    if basis == UPLOADED:
        source = f" “{account['release']}”" if "release" in account else ""
        says = "mark it as pooled but not judged" if account["grade"] < 0 else "say so"
        return f"the uploaded qrels{source} {says}"
    if basis == FILLED:
        return f"no person had graded it, and the model “{account['labeller']}” labelled it so"
    if basis == ROLLED_UP or "chunks" in account:
        grades = _listed([chunk["grade"] for chunk in account["chunks"]])
        rule = account["roll_up"].replace("_", " ")
        unsettled = ", some of which were still open" * (basis == PROVISIONAL)
        return f"that is the {rule} of its chunks' grades ({grades}){unsettled}"
    if basis == "ruling":
        ruling = account["ruling"]
        after = f" after {votes_in_words(votes)}" if votes else ""
        reason = f": “{ruling['reason']}”" if ruling.get("reason") else ""
        return f"{ruling.get('by', 'an adjudicator')} ruled so{after}{reason}"
    if basis == "single_vote":
        whose = f", {votes[0]['by']}," if "by" in votes[0] else ""
        return f"its only assessor{whose} graded it so"
    if basis == "unanimous":
        return f"{'both' if len(votes) == 2 else f'all {len(votes):,}'} assessors graded it so"
    return _BY_VOTES[basis].format(votes=votes_in_words(votes))


def votes_in_words(votes: Sequence[Mapping[str, Any]]) -> str:
    return f"{count_of(len(votes), 'vote')} ({_listed(sorted(v['grade'] for v in votes))})"


def sources_in_words(sources: Sequence[Any]) -> str:
    return "".join(_NOT_PEOPLE.get(source, "") for source in sources)


def as_sentence(clauses: str) -> str:
    return clauses if clauses.endswith((".”", "!”", "?”", "…”", ".")) else f"{clauses}."


def _listed(grades: Sequence[int]) -> str:
    if len(grades) <= _MOST_LISTED:
        return ", ".join(map(str, grades))
    return ", ".join(f"{grades.count(grade):,} of grade {grade}" for grade in sorted(set(grades)))
