"""`qrelsmith pool`."""

import argparse

from qrelsmith.commands.given_files import given_files
from qrelsmith.commands.output import print_lines
from qrelsmith.inputs import load_runs
from qrelsmith.selection.depth import depth_pool


def run(args: argparse.Namespace) -> None:
    with given_files(args, *args.runs) as runs:
        pairs = depth_pool((run.ranking for run in load_runs(runs)), depth=args.depth)
    # Programs look these ids up, so they are never escaped. No id holds white space.
    print_lines(f"{topic}\t{doc}" for topic, doc in pairs.iter_rows())
