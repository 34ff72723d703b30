from qrelsmith.commands.arguments.hints import ENCODING
from qrelsmith.commands.arguments.shared import FORMAT, Subparsers, deferred


def add_commands(subparsers: Subparsers) -> None:
    drift = subparsers.add_parser(
        "drift",
        parents=[FORMAT, ENCODING],
        help="test whether features or embeddings have drifted",
        description="Compare two CSV files of features, or two .npy files of embeddings.",
        epilog="Exits with 0 whether or not there is drift, and with 2 for bad input.",
    )
    drift.add_argument("reference", metavar="REFERENCE", help="the earlier sample")
    drift.add_argument("current", metavar="CURRENT", help="the later sample")
    for flag, default, metavar, meaning in (
        ("--alpha", 0.05, "A", "the chance of a false alarm, over all features together"),
        ("--seed", 0, "N", "for the random draws"),
        ("--min-effect", 0.0, "E", "the least effect, from 0 to 1, that counts as drift"),
    ):
        text = f"{meaning} (default: {default})"
        drift.add_argument(flag, type=type(default), default=default, metavar=metavar, help=text)
    drift.add_argument(
        "--draws",
        type=int,
        metavar="N",
        help="most permutations; default: 1,000, or as alpha needs",
    )
    columns = drift.add_argument_group("columns of CSV files")
    for flag, meaning in (
        ("--categorical", "one whose numbers are codes"),
        ("--ignore", "one to leave out"),
    ):
        text = f"{meaning}; give the option once for each"
        columns.add_argument(flag, action="append", default=[], metavar="COLUMN", help=text)
    columns.add_argument(
        "--days",
        metavar="COLUMN",
        help="each reference row's day; drift must then exceed how those days differ",
    )
    drift.set_defaults(run=deferred("drift"))
