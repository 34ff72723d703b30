from qrelsmith.commands.arguments.hints import HINTS
from qrelsmith.commands.arguments.shared import Subparsers, deferred

_FORMATS_OF_ITS_OWN = {
    "topics": ("tsv", "beir"),
    "documents": ("beir", "anserini"),
    "run": ("trec",),
    "qrels": ("trec", "beir"),
    "labels": (),
}


def add_commands(subparsers: Subparsers) -> None:
    convert = subparsers.add_parser("convert", help="print a file in another format")
    kinds = convert.add_subparsers(title="kinds of file", dest="kind", required=True)
    for kind, own in _FORMATS_OF_ITS_OWN.items():
        formats = ("jsonl", "csv", "parquet", *own)
        parser = kinds.add_parser(kind, parents=[HINTS], help=f"to {', '.join(formats)}")
        parser.add_argument("file", metavar="FILE", help="in any format that qrelsmith reads")
        parser.add_argument("--to", choices=formats, default="jsonl", help="default: jsonl")
        parser.set_defaults(run=deferred("convert"))
