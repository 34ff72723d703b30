"""`qrelsmith apply` and `settings`. Django is set up before this is imported."""

import sys
from argparse import Namespace

from projects.access import operator_of
from qrelsmith.formats.sources import source_name
from workflows.configuration import applying
from workflows.configuration.reading import text_of
from workflows.configuration.writing import written


def apply(args: Namespace) -> None:
    name = source_name(args.file, None)
    text = text_of(args.file, name)
    found = applying.apply(operator_of(args.project), text, name, dry_run=args.dry_run)
    for change in found.changes:
        print(change)
    done = "This was a dry run: nothing is changed." if args.dry_run else "It is applied."
    print(*found.stays, done if found.changes else "Nothing differs.", sep="\n", file=sys.stderr)


def print_settings(args: Namespace) -> None:
    sys.stdout.buffer.write(written(operator_of(args.project).project).encode())
