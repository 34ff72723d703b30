"""The qrels and runs that a command is given. Of the hints, only the encoding fits them all."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from qrelsmith.commands.arguments.hints import said
from qrelsmith.errors import InputError
from qrelsmith.formats.hints import Unclear, hinted
from qrelsmith.formats.sources import Source


@contextmanager
def given_files(args: argparse.Namespace, *paths: str) -> Iterator[list[Source]]:
    try:
        yield [hinted(path, said(args)) for path in paths]
    except Unclear as unclear:
        advice = "`qrelsmith convert` has options to say so, and writes a plain file"
        if unclear.question["about"] == "encoding":
            advice = "Use --encoding NAME"
        cause = f"{unclear.cause.removesuffix('.')}. {advice}"
        raise InputError(cause, file=unclear.file, line=unclear.line) from None
