from qrelsmith.commands.arguments.hints import HINTS
from qrelsmith.commands.arguments.shared import FORMAT, RUNS, Subparsers, deferred


def add_commands(subparsers: Subparsers) -> None:
    pool = subparsers.add_parser(
        "pool", parents=[RUNS], help="list the topic and document pairs at the top of any run"
    )
    pool.add_argument(
        "--depth", type=int, required=True, metavar="K", help="the ranks to take from each run"
    )
    pool.set_defaults(run=deferred("pool"))

    agree = subparsers.add_parser(
        "agree", parents=[FORMAT, HINTS], help="measure the agreement between assessors"
    )
    agree.add_argument(
        "labels",
        metavar="LABELS",
        help="a table of topic, doc, assessor and grade, or a labelling tool's export",
    )
    agree.set_defaults(run=deferred("agree"))
