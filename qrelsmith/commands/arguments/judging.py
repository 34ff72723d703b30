import argparse
from collections.abc import Callable

from qrelsmith.commands.arguments.hints import HINTS
from qrelsmith.commands.arguments.shared import FORMAT, QRELS, RUNS, Subparsers, deferred


def _whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return parse


def _scale(text: str) -> tuple[int, ...]:
    grades = sorted({_whole(0)(each.strip()) for each in text.split(",")})
    if len(grades) < 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not two or more grades, such as 0,1,2")
    return tuple(grades)


FILLING = argparse.ArgumentParser(add_help=False)
FILLING.add_argument("--topics", required=True, metavar="T", help="a file of topics")
FILLING.add_argument(
    "--documents", required=True, metavar="D", help="a file of documents, of any size"
)
FILLING.add_argument(
    "-m", "--measure", default="nDCG@10", help="its cut-off says what is a hole; default: nDCG@10"
)
FILLING.add_argument(
    "-o", "--output", metavar="FILE", help="default: NAME.merged.txt here, after the qrels' name"
)
FILLING.add_argument(
    "--scale", type=_scale, metavar="0,1,2", help="the grades to give; default: as in the qrels"
)
FILLING.add_argument(
    "--new-topics", action="store_true", help="also judge the runs' topics that the qrels lack"
)
FILLING.add_argument(
    "--no-browser", dest="browser", action="store_false", help="only print the desk's link"
)


def add_commands(subparsers: Subparsers) -> None:
    pool = subparsers.add_parser(
        "pool", parents=[RUNS], help="list the topic and document pairs at the top of any run"
    )
    pool.add_argument(
        "--depth", type=int, required=True, metavar="K", help="the ranks to take from each run"
    )
    pool.set_defaults(run=deferred("pool"))

    simulate = subparsers.add_parser(
        "simulate",
        parents=[QRELS, RUNS, FORMAT],
        help="replay a budget of judgments against known qrels",
        description="The qrels answer as the assessor. A pair that they lack is answered 0.",
    )
    simulate.add_argument(
        "-m",
        "--measure",
        dest="measures",
        action="append",
        required=True,
        metavar="MEASURE",
        help="such as nDCG@10",
    )
    simulate.add_argument(
        "--budget", type=_whole(1), required=True, metavar="N", help="the most judgments to spend"
    )
    simulate.add_argument(
        "--strategy",
        choices=("depth", "fused", "sampled", "adaptive"),
        default="depth",
        help="default: depth",
    )
    simulate.add_argument("--seed", type=_whole(0), default=0, metavar="N", help="default: 0")
    simulate.set_defaults(run=deferred("simulate"))

    agree = subparsers.add_parser(
        "agree", parents=[FORMAT, HINTS], help="measure the agreement between assessors"
    )
    agree.add_argument(
        "labels",
        metavar="LABELS",
        help="a table of topic, doc, assessor and grade, or a labelling tool's export",
    )
    agree.set_defaults(run=deferred("agree"))
