"""Options that say what a file cannot say itself."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from qrelsmith.errors import InputError
from qrelsmith.formats.hints import Said, Unclear

_OPTIONS = {
    "encoding": "--encoding NAME",
    "sheet": "--sheet NAME",
    "columns": "--column ROLE=COLUMN, and --header or --no-header",
    "grades": "--grade WORD=N",
    "assessor": "--assessor NAME",
    "control": "--control NAME",
    "topic_ids": "--topic-id THEIRS=OURS",
}


def _pair(text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not (left and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not two things with = between them")
    return left, right


def _word_and_grade(text: str) -> tuple[str, int]:
    word, _, grade = text.rpartition("=")
    if not (word and grade.removeprefix("-").isdecimal()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a word, = and a whole number")
    return word, int(grade)


ENCODING = argparse.ArgumentParser(add_help=False)
ENCODING.add_argument("--encoding", metavar="NAME", help="such as cp1252; default: UTF-8")

HINTS = argparse.ArgumentParser(add_help=False, parents=[ENCODING])
HINTS.add_argument("--sheet", metavar="NAME", help="which sheet of a workbook to read")
HINTS.add_argument(
    "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
)
HINTS.add_argument(
    "--column",
    dest="columns",
    action="append",
    type=_pair,
    metavar="ROLE=COLUMN",
    help="such as query=Anfrage, or query=2 for the second; id=0 says that there is none",
)
HINTS.add_argument(
    "--grade",
    dest="grades",
    action="append",
    type=_word_and_grade,
    metavar="WORD=N",
    help="for labels that are words, such as Good=2",
)
HINTS.add_argument("--assessor", metavar="NAME", help="for labels that name nobody")
HINTS.add_argument("--control", metavar="NAME", help="which Label Studio result is the grade")
HINTS.add_argument(
    "--topic-id",
    dest="topic_ids",
    action="append",
    type=_pair,
    metavar="THEIRS=OURS",
    help="read a topic's id as another, such as 051=51",
)


def said(args: argparse.Namespace) -> Said:
    given = {
        key: value for key in Said.__annotations__ if (value := vars(args).get(key)) is not None
    }
    return cast(Said, {k: dict(v) if isinstance(v, list) else v for k, v in given.items()})


@contextmanager
def naming_the_option() -> Iterator[None]:
    """Adds to a refusal the option that would end it."""
    try:
        yield
    except Unclear as unclear:
        question = unclear.question
        advice = f"Use {_OPTIONS[question['about']]}"
        if question["about"] == "columns" and (guess := question["guess"])["columns"]:
            options = [f"--column {role}={place}" for role, place in guess["columns"].items()]
            advice += f"; perhaps {' '.join(options)} --{'' if guess['header'] else 'no-'}header"
        cause = f"{unclear.cause.removesuffix('.')}. {advice}"
        raise InputError(cause, file=unclear.file, line=unclear.line) from None
