"""A leaderboard as a file: numbers for a spreadsheet, or a table for a report or a paper."""

import re
from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse

from evaluation.boards import NO_COMMON_TOPIC, Board, Standing, TopicScore
from evaluation.leaderboard import Entry, Leaderboard
from evaluation.pooled import NOT_POOLED
from pooling.models import Run
from projects.web.downloads import csv_download, text_download
from projects.web.templating import figure, percent

FORMATS = {"csv": "CSV", "markdown": "Markdown", "latex": "LaTeX", "topics": "CSV by topic"}

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\0": "{}",
        "\N{EN DASH}": "--",
        "\N{DAGGER}": r"\textsuperscript{\dag}",
    }
)


def download(leaderboard: Leaderboard, kind: str) -> HttpResponse:
    release = leaderboard.board.scope.release
    stem = f"{release.project.slug}-{release.marked_name}"
    if kind == "topics":
        header = ["run", "team", "measure", "topic", "value", "judged"]
        header += ["pooled"] * leaderboard.board.has_pools
        header += ["by model"] * release.is_filled + ["estimate"] * release.is_sampled
        return csv_download(f"{stem}-scores.csv", header, _by_topic(leaderboard.boards))
    if kind == "csv":
        rows = list(_numbers(leaderboard))
        header = list(rows[0]) if rows else ["run"]
        cells = ([row.get(column) for column in header] for row in rows)
        return csv_download(f"{stem}-leaderboard.csv", header, cells)
    if kind == "markdown":
        return text_download(f"{stem}-leaderboard.md", _markdown(leaderboard), "text/markdown")
    return text_download(f"{stem}-leaderboard.tex", _latex(leaderboard), "text/x-tex")


def _by_topic(boards: list[Board]) -> Iterator[list[object]]:
    release = boards[0].scope.release
    for board in boards:
        for each in board.standings:
            scores: list[TopicScore | Standing] = [*map(each.on_topic, range(len(board.topics)))]
            scores.append(each)
            about = [each.run.name, each.run.team_name, board.measure.name]
            pooled = _pooled(board, each.run).values()
            estimate = [each.is_estimate] * release.is_sampled
            for topic, score in zip([*board.topics, "all"], scores, strict=True):
                by_model = [score.by_model] * release.is_filled
                yield [*about, topic, score.value, score.judged, *pooled, *by_model, *estimate]


def _pooled(board: Board, run: Run) -> dict[str, bool | None]:
    return {"pooled": board.pooled(run)} if board.has_pools else {}


def _numbers(leaderboard: Leaderboard) -> Iterator[dict[str, Any]]:
    board, method = leaderboard.board, leaderboard.method
    name, about = board.measure.name, _caption(leaderboard)
    for entry in leaderboard.entries:
        low, high = entry.interval or (None, None)
        own = entry.standing
        row = {"row": entry.number, "place": entry.place, "run": own.run.name}
        row |= {"team": own.run.team_name, name: own.value, f"{name} judged": own.judged}
        row |= {f"{name} low": low, f"{name} high": high, "alpha": method.alpha}
        # Spaces, because a spreadsheet would read 1-3 as a date.
        row["cannot be told from rows"] = " ".join(map(str, entry.alike or []))
        for other_board, other in zip(leaderboard.boards[1:], entry.others, strict=True):
            row[other_board.measure.name] = other and other.value
            row[f"{other_board.measure.name} judged"] = other and other.judged
        for each in filter(None, [own, *entry.others]):
            if each.by_model is not None:
                row[f"{each.measure.name} by model"] = each.by_model
        yield row | _pooled(board, own.run) | {"note": own.note, "about": about}
    for run in board.unscored:
        yield {
            "run": run.name,
            "team": run.team_name,
            **_pooled(board, run),
            "note": NO_COMMON_TOPIC,
        }


def _markdown(leaderboard: Leaderboard) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))

    header, *rows = ([escaped(cell) for cell in row] for row in _table(leaderboard))
    rule = ["--:", ":--", *["--:"] * (len(header) - 2)]
    lines = [f"| {' | '.join(row)} |" for row in [header, rule, *rows]]
    return "\n".join([*lines, "", escaped(_caption(leaderboard)), ""])


def _latex(leaderboard: Leaderboard) -> str:
    def escaped(text: str) -> str:
        # Two hyphens in a name would print as one dash.
        return re.sub("-(?=-)", "-\0", " ".join(text.split())).translate(_LATEX)

    header, *rows = ("    " + " & ".join(map(escaped, row)) + r" \\" for row in _table(leaderboard))
    columns = "rl" + "r" * (header.count(" & ") - 1)
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}.",
        r"\begin{table*}",
        r"  \centering",
        rf"  \caption{{{escaped(_caption(leaderboard))}}}",
        r"  \begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
        rf"  \begin{{tabular}}{{{columns}}}",
        *(r"    \toprule", header, r"    \midrule", *rows, r"    \bottomrule"),
        r"  \end{tabular}",
        r"  \end{adjustbox}",
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])


def _table(leaderboard: Leaderboard) -> list[list[str]]:
    first, *others = (
        board.measure.name + " (estimate)" * board.measure.definition.is_estimate
        for board in leaderboard.boards
    )
    tested = [
        f"{leaderboard.method.confidence} interval",
        "Cannot be told from",
    ] * leaderboard.is_tested
    rows = [_table_row(leaderboard.board, entry) for entry in leaderboard.entries]
    return [["#", "Run", first, *tested, *others], *rows]


def _table_row(board: Board, entry: Entry) -> list[str]:
    name = entry.standing.run.name + "\N{DAGGER}" * entry.is_like_the_best
    name += " (not pooled)" * (entry.standing.run in board.not_pooled)
    tested = []
    if entry.interval and entry.alike is not None:
        tested = [f"[{figure(entry.interval[0])}, {figure(entry.interval[1])}]", entry.alike_text]
    return [str(entry.number), name, _cell(entry.standing), *tested, *map(_cell, entry.others)]


def _cell(standing: Standing | None) -> str:
    if standing is None:
        return ""
    by_model = f", and {percent(standing.by_model)} by the model" if standing.by_model else ""
    return f"{standing.shown} ({percent(standing.judged)}{by_model})"


def _caption(leaderboard: Leaderboard) -> str:
    board = leaderboard.board
    release = board.scope.release
    sentences = [f"{board.measure.name}: {board.description}"]
    sentences += [
        f"{other.measure.name}: {other.measure.description}" for other in leaderboard.boards[1:]
    ]
    sentences.append("Each score has the judged share of its ranks beside it.")
    if leaderboard.is_tested:
        sentences.append("A dagger marks the runs that cannot be told from the first.")
    if board.not_pooled:
        sentences.append(NOT_POOLED)
    sentences += [leaderboard.method_text, *leaderboard.notes, release.note or ""]
    sentences += [f"{each.run.name}: {each.note}" for each in board.standings if each.note]
    sentences += [f"{run.name}: {NO_COMMON_TOPIC}" for run in board.unscored]
    if release.sources != ["people"]:
        sentences.append(f"The labels' source: {' and '.join(release.sources)}.")
    if board.scope.member.is_under_seal:
        sentences.append("The sealed test split is left out.")
    return " ".join(filter(None, sentences))
