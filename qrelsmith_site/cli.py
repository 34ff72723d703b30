"""The `qrelsmith` entry point. File commands run without Django or Celery being imported."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from qrelsmith.commands import add_commands
from qrelsmith.commands.arguments.judging import FILLING
from qrelsmith.commands.arguments.shared import QRELS, RUNS
from qrelsmith.errors import InputError
from qrelsmith_site.backups.commands import add_commands as add_backup_commands


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="qrelsmith", description="From search runs to relevance judgments to scores."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add_commands(commands)
    _add_server_commands(commands)
    args = parser.parse_args(arguments)
    if arguments is None and "data" not in args:
        _tune_for_a_short_life()
    try:
        code = args.run(args)
        sys.stdout.flush()
    except InputError as error:
        print(f"qrelsmith: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would flush again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return code or 0


def _tune_for_a_short_life() -> None:
    """For a process that runs one file command, in which starting and ending take the longest."""
    # NumPy's threads for matrix products would spin on the cores that reading needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # On exit, Python would otherwise search all of Polars and NumPy for garbage.
    atexit.register(gc.freeze)


def _add_server_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    data = argparse.ArgumentParser(add_help=False)
    data.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="the data folder (default: $QRELSMITH_DATA, or the user's data folder)",
    )
    port = argparse.ArgumentParser(add_help=False)
    port.add_argument("--port", type=_port, default=8000, help="default: 8000; 0 picks a free one")

    serve = commands.add_parser("serve", parents=[data, port], help="serve the pages and the API")
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    serve.add_argument(
        "--processes", type=_count, default=1, metavar="N", help="on PostgreSQL; default: 1"
    )
    serve.add_argument("--socket", type=int, help=argparse.SUPPRESS)
    serve.set_defaults(run=_with_django("serve"))

    demo = commands.add_parser("demo", parents=[data, port], help="serve a demo project")
    demo.set_defaults(run=_with_django("demo", folder="qrelsmith-demo"), host="127.0.0.1")

    judge = commands.add_parser(
        "judge", parents=[QRELS, RUNS, FILLING, data, port], help="judge the holes of some runs"
    )
    judge.set_defaults(
        run=_with_django("judge", folder="qrelsmith-judge", module="judge_command"),
        host="127.0.0.1",
    )

    worker = commands.add_parser("worker", parents=[data], help="run jobs, woken through Redis")
    worker.add_argument(
        "--lane",
        choices=["changes", "consensus", "figures", "calls", "watch"],
        help="default: a process for each",
    )
    worker.add_argument(
        "--threads", type=_count, default=2, metavar="N", help="jobs at once in a lane; default: 2"
    )
    worker.set_defaults(run=_with_django("worker", module="worker_commands"))
    beat = commands.add_parser("beat", parents=[data], help="wake workers for jobs that wait")
    beat.set_defaults(run=_with_django("beat", module="worker_commands"))

    add_backup_commands(commands, data)

    project = argparse.ArgumentParser(add_help=False, parents=[data])
    project.add_argument("--project", required=True, metavar="SLUG", help="its short name")
    apply = commands.add_parser("apply", parents=[project], help="apply a YAML file of settings")
    apply.add_argument("file", type=Path, metavar="FILE")
    apply.add_argument("--dry-run", action="store_true", help="only print what would change")
    apply.set_defaults(run=_with_django("apply", module="configuration_commands"))
    settings = commands.add_parser("settings", parents=[project], help="print settings as YAML")
    settings.set_defaults(run=_with_django("print_settings", module="configuration_commands"))

    user = commands.add_parser("user", help="manage accounts")
    actions = user.add_subparsers(title="actions", metavar="ACTION", required=True)
    add = actions.add_parser("add", parents=[data], help="create accounts and print API tokens")
    add.add_argument("names", nargs="+", metavar="NAME")
    add.add_argument("--admin", action="store_true", help="make them administrators")
    add.set_defaults(run=_with_django("add_users"))
    link = actions.add_parser("link", parents=[data], help="print a link that sets a password")
    link.add_argument("name", metavar="NAME")
    link.add_argument("--url", help="default: $QRELSMITH_URL, or http://127.0.0.1:8000")
    link.set_defaults(run=_with_django("print_reset_link"))

    corpus = commands.add_parser("corpus", help="manage corpora")
    add = corpus.add_subparsers(title="actions", metavar="ACTION", required=True).add_parser(
        "add", parents=[data], help="register a corpus, and read it once"
    )
    add.add_argument("name", metavar="NAME")
    source = add.add_mutually_exclusive_group(required=True)
    source.add_argument("--path", type=Path, help="a file of documents, or a folder of them")
    source.add_argument("--dataset", default="", metavar="ID", help="an id of ir_datasets")
    add.add_argument(
        "--project", action="append", default=[], metavar="SLUG", help="one that may use it"
    )
    add.add_argument("--all-projects", action="store_true", help="let every project use it")
    add.add_argument("--encoding", default="", help="where its files are not UTF-8")
    add.set_defaults(run=_with_django("add_corpus", module="corpus_commands"))

    mail = commands.add_parser("test-mail", parents=[data], help="send a message, to try mail out")
    mail.add_argument("address", metavar="ADDRESS")
    mail.set_defaults(run=_with_django("send_test_mail"))


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 64:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to 64")
    return int(text)


def _with_django(
    command: str, folder: str = "qrelsmith", module: str = "server_commands"
) -> Callable[[argparse.Namespace], int | None]:
    def run(args: argparse.Namespace) -> int | None:
        from qrelsmith_site.data_folder import default_folder, open_installation
        from qrelsmith_site.provider_and_mail import VARIABLES

        if getattr(args, "host", "localhost") not in ("127.0.0.1", "localhost", "::1"):
            # Others will reach this machine by names that we cannot know.
            os.environ.setdefault("QRELSMITH_ALLOWED_HOSTS", "*")
        if command in ("demo", "judge"):
            # Their links sign anyone in, so they must never reach a real installation's database.
            services = ("DATABASE_URL", "REDIS_URL", "QRELSMITH_URL", "QRELSMITH_STORAGE")
            for name in (*services, *VARIABLES):
                os.environ.pop(name, None)
        open_installation(args.data or default_folder(folder))
        code: int | None = getattr(import_module(f"qrelsmith_site.{module}"), command)(args)
        return code

    return run
