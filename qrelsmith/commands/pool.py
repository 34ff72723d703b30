"""`qrelsmith pool`."""

import argparse

from qrelsmith.commands.output import print_lines
from qrelsmith.inputs import load_runs
from qrelsmith.selection import depth_pool


def run(args: argparse.Namespace) -> None:
    pairs = depth_pool((run.ranking for run in load_runs(args.runs)), depth=args.depth)
    # Programs look these ids up, so they are never escaped. No id holds white space.
    print_lines(f"{topic}\t{doc}" for topic, doc in pairs.iter_rows())
