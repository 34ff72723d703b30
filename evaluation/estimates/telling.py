"""Kept estimates as one member may see them, with what a reader must know."""

from typing import Any

from django.http import HttpResponse

from evaluation.estimates.figures import Row
from evaluation.estimates.question import MODEL_BASED, POWERED, SAMPLED
from judging.assistant.labels import labellers
from pooling.runs import visible_runs
from projects.access import Member
from projects.kept_figures import Shown
from projects.web.downloads import csv_download
from projects.web.templating import percent
from qrelsmith.measures import parse_measure
from qrelsmith.selection.goal import LEVEL
from qrelsmith.wording import count_of, some_of

MEANINGS = {
    SAMPLED: "The drawn pairs stand for those that were not drawn, each by its chance of being "
    "drawn. The interval allows for the luck of the draw.",
    POWERED: "A model's labels guess the missing grades, and people's grades of the random sample "
    "correct the guess. A poor model costs width, and does not pull the estimate its way.",
    MODEL_BASED: "A regression on where the runs rank each document guesses the missing grades. "
    "The interval holds only as far as that statistical model does: no random sample checks it.",
}
_NEARLY_ALL = 0.95
_FACTS = (
    "topics", "grades", "depth", "as_if_judged_to", "seed", "sample", "labelled", "labels_saved",
)  # fmt: skip
_OF_A_RUN = (
    "run", "team", "estimate", "low", "high", "plain_score", "judged", "pooled", "outside_frame",
)  # fmt: skip
_OF_ALL = ("measure", "method", "split", "topics", "pool", "model_name", "as_of")


def told_to(member: Member, question: Row, shown: Shown) -> Row:
    content = shown.content or {}
    models = labellers(member.project).filter(public_id=question["model"])
    told = question | {name: content.get(name) for name in _FACTS}
    told |= {
        "estimated": True,
        "level": LEVEL,
        "description": MEANINGS[question["method"]],
        "model_name": models.values_list("name", flat=True).first(),
        "sealed": member.is_under_seal,
        "results": _rows(member, question, content.get("runs", [])),
        **{name: getattr(shown, name) for name in ("as_of", "is_coming", "error")},
    }
    if "runs" not in content:
        return told | {"notes": [content["lacking"]] if content else []}
    return told | {"notes": _notes(member, told, content)}


def download(member: Member, told: Row) -> HttpResponse:
    """Each line says what it is, since lines get copied out of their file."""
    common: list[Any] = [told[name] for name in _OF_ALL[:-1]]
    common += [told["as_of"].isoformat(timespec="seconds"), " ".join(told["notes"])]
    header = [f"estimate_{name}" if name in ("low", "high") else name for name in _OF_A_RUN]
    rows = ([*(row[name] for name in _OF_A_RUN), *common] for row in told["results"])
    return csv_download(f"{member.project.slug}-estimates.csv", [*header, *_OF_ALL, "notes"], rows)


def _rows(member: Member, question: Row, kept: list[Row]) -> list[Row]:
    runs = {run.pk: run for run in visible_runs(member)}
    rows = [
        row | {"run": run.name, "team": run.team_name}
        for row in kept
        if (run := runs.get(row["id"]))
    ]
    sign = -1 if parse_measure(question["measure"]).higher_is_better else 1
    return sorted(rows, key=lambda row: (sign * row["estimate"], row["run"]))


def _notes(member: Member, told: Row, content: Row) -> list[str]:
    sample, rows, depth = told["sample"], told["results"], told["depth"]
    apart = some_of([row["run"] for row in rows if row["pooled"] is False])
    outside = some_of([row["run"] for row in rows if row["outside_frame"]])
    notes = []
    if sample and sample["waiting"]:
        notes.append(
            f"The sample is not finished: {sample['waiting']:,} of its {sample['drawn']:,} pairs "
            "have no grade. The part that is judged first need not be like the rest, so the "
            "intervals may not hold until it is."
        )
    if ungraded_topics := content["ungraded_topics"]:
        notes.append(
            f"Nothing has a grade in {count_of(ungraded_topics, 'topic')} of {told['topics']:,}. "
            "Estimates there are guessed from the others. Plain scores there are 0, so they are "
            "lower here than on a leaderboard, which leaves such topics out."
        )
    if apart and sample:
        notes.append(f"These runs had no part in the draw: {apart}.")
    elif apart:
        notes.append(
            f"These runs were in no pool, so more of their score is guessed, from the grades of "
            f"what other runs found: {apart}."
        )
    if outside:
        notes.append(
            f"These runs reach outside the sample's frame, to documents that could not be drawn: "
            f"{outside}. Their intervals allow any grade there. Pool them to narrow that."
        )
    if content.get("unchecked"):
        notes.append(
            "The model has labelled few of the drawn pairs, so its other labels cannot be checked "
            "and are mostly ignored. Have it label the top of the runs, judged or not."
        )
    elif told["labelled"] is not None and told["labelled"] < _NEARLY_ALL:
        notes.append(
            f"The model has labelled {percent(told['labelled'])} of the pairs in the runs' top "
            f"{depth:,}. It can help only with those."
        )
    if parse_measure(told["measure"]).cutoff != depth:
        notes.append(f"Estimates and plain scores look only at each run's top {depth:,}.")
    if member.project.wordings.exists():
        notes.append(
            "A run's lists for several wordings of a topic are merged by best rank here. The "
            "leaderboard takes the mean over them, and so can differ."
        )
    return notes
