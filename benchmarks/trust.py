"""How long a trust report takes on a real server, beside a plain leave-one-team-out.

The folder holds qrels.txt, teams.tsv (run and team, under a header) and runs/RUN.gz.
"""

import argparse
import gzip
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.driving import Project, new_project
from benchmarks.plain_trust import Lists, leave_teams_out
from qrelsmith.inputs import given_runs


def lists_in(path: Path) -> Lists:
    [run] = given_runs([path])
    by_topic = run.load().ranking.group_by("topic", maintain_order=True).agg("doc")
    return dict(by_topic.iter_rows())


def time_report(project: Project, seed: int) -> tuple[float, Any]:
    """From the first request until the report has come. A new seed makes it a new report."""
    started = time.perf_counter()
    while "job" in (report := project.get(f"releases/v1/trust/?seed={seed}")):
        time.sleep(0.05)
    return time.perf_counter() - started, report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    folder = arguments.folder
    teams = dict(map(str.split, (folder / "teams.tsv").read_text().splitlines()[1:]))
    lines = (folder / "qrels.txt").read_text().splitlines()
    with tempfile.TemporaryDirectory() as data, new_project(data) as project:
        for run, team in teams.items():
            text = gzip.decompress((folder / f"runs/{run}.gz").read_bytes()).decode()
            project.send("runs/", [text], name=run, team=team)
        project.send("releases/", lines, name="v1")
        project.wait_until_idle()
        seconds = [time_report(project, seed)[0] for seed in range(arguments.repeats)]
        kept, report = time_report(project, 0)

    qrels = {(topic, doc): int(grade) for topic, _, doc, grade in map(str.split, lines)}
    runs = {run: lists_in(folder / f"runs/{run}.gz") for run in teams}
    started = time.perf_counter()
    plain = leave_teams_out(qrels, runs, teams, depth=10, measure="ndcg_cut_10")
    plainly = time.perf_counter() - started
    ours = {each["run"]: each["value_without"] for each in report["leave_one_team_out"]["runs"]}
    difference = max(abs(ours[run] - row[1]) for run, row in plain.runs.items())

    print(f"{len(teams)} runs, {len(set(teams.values()))} teams, {len(lines):,} grades, nDCG@10")
    print(f"The whole report: {median(seconds):.2f} s (median), {max(seconds):.2f} s at most")
    print(f"The same again, now that it is kept: {kept:.2f} s")
    print(f"Leave-one-team-out alone, plainly, with the runs in memory: {plainly:.2f} s")
    print(f"The largest difference between their scores: {difference:.1e}")


if __name__ == "__main__":
    main()
