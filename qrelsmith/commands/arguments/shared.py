"""Arguments that several commands take, as parents for their parsers."""

import argparse
from collections.abc import Callable
from importlib import import_module
from typing import TypeAlias

from qrelsmith.commands.arguments.hints import ENCODING

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

QRELS = argparse.ArgumentParser(add_help=False)
QRELS.add_argument("qrels", metavar="QRELS", help="TREC, BEIR or other qrels, plain or gzipped")

RUNS = argparse.ArgumentParser(add_help=False, parents=[ENCODING])
RUNS.add_argument(
    "runs", nargs="+", metavar="RUN", help="a run, plain or gzipped, or a zip or tar of runs"
)

MEASURES = argparse.ArgumentParser(add_help=False)
MEASURES.add_argument(
    "-m",
    "--measure",
    dest="measures",
    action="append",
    required=True,
    metavar="MEASURE",
    help="such as nDCG@10, AP or 'P(rel=2)@5'; give -m once for each",
)
MEASURES.add_argument(
    "--without-relevant",
    choices=("zero", "omit"),
    default="zero",
    help="whether topics with no relevant document count (the default), or are left out",
)
MEASURES.add_argument(
    "--match-topics",
    action="store_true",
    help="match topic ids that a run spells otherwise than the qrels, such as 051 and 51",
)

FORMAT = argparse.ArgumentParser(add_help=False)
FORMAT.add_argument(
    "--format", choices=("table", "tsv", "json"), default="table", help="default: table"
)


def deferred(module: str) -> Callable[[argparse.Namespace], int | None]:
    """The `run` of a command's module. It may return an exit code."""
    return lambda args: import_module(f"qrelsmith.commands.{module}").run(args)
