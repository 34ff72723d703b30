"""`qrelsmith corpus`. Django is set up before this is imported."""

from argparse import Namespace

from rest_framework.exceptions import ValidationError
from rich.console import Console
from rich.progress import Progress

from projects.corpora.attached import source_of
from projects.corpora.source import Unavailable
from projects.web.api import validated
from projects.web.forms import sentences
from qrelsmith.errors import InputError
from qrelsmith.wording import count_of
from workflows.corpora import registering
from workflows.corpora.inputs import CorpusInput


def add_corpus(args: Namespace) -> None:
    """It also reads the files, so that no project's job has to."""
    asked = {
        "name": args.name,
        "path": str(args.path.absolute()) if args.path else "",
        "dataset": args.dataset,
        "projects": args.project,
        "all_projects": args.all_projects,
        "encoding": args.encoding,
    }
    try:
        corpus = registering.register(**validated(CorpusInput, asked))
    except ValidationError as error:
        raise InputError(" ".join(sentences(error.detail))) from None
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading it", total=1)
        try:
            source_of(corpus).prepare(lambda share: bar.update(task, completed=share))
        except Unavailable:
            registering.remove(corpus)
            raise
    corpus.refresh_from_db()
    size = f", with {count_of(corpus.documents, 'document')}" if corpus.documents else ""
    print(f"Registered {corpus.name}{size}.")
