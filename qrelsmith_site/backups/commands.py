"""`qrelsmith backup` and `qrelsmith restore`. Django is imported only when one of them runs."""

import argparse
import os
import signal
import sys
from pathlib import Path

from qrelsmith.errors import quoted
from qrelsmith_site.backups import project_commands
from qrelsmith_site.data_folder import (
    SQLITE_FILE,
    database_in_words,
    default_folder,
    resolved,
    set_up_django,
    told_plainly,
)

_MOST_NAMED = 10


def add_commands(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]", data: argparse.ArgumentParser
) -> None:
    """`data` is the parser of `--data`."""
    for name, run, purpose in (
        ("backup", _backup, "write the whole installation to one archive"),
        ("restore", _restore, "fill an empty installation from an archive"),
    ):
        command = commands.add_parser(name, parents=[data], help=purpose)
        command.add_argument("file", type=Path, metavar="FILE", help="the archive, a ZIP file")
        command.set_defaults(run=run)
    project_commands.add_commands(commands, data)


def _backup(args: argparse.Namespace) -> int:
    from qrelsmith_site.backups.new_file import new_file

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = resolved(args.data or default_folder())
    with new_file(args.file) as file, told_plainly(folder):
        set_up_django(folder, create=False)
        from qrelsmith_site.backups.saving import save

        manifest, lost = save(file)
    print(f"Saved {manifest.summary} from {database_in_words()} in {args.file}")
    for name in lost[:_MOST_NAMED]:
        _warn(f"the stored file {quoted(name)} is missing, so the archive lacks it too")
    if len(lost) > _MOST_NAMED:
        _warn(f"so are {len(lost) - _MOST_NAMED:,} more. Check --data and QRELSMITH_STORAGE.")
    return 1 if lost else 0


def _restore(args: argparse.Namespace) -> None:
    from workflows.archiving.archive import verified

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = resolved(args.data or default_folder())
    with verified(args.file) as archive, told_plainly(folder):
        set_up_django(folder)
        from qrelsmith_site.backups.restoring import restore

        warnings = restore(archive)
    restored = f"{archive.manifest.summary}, as of {archive.manifest.made}"
    print(f"Restored {restored}, in {database_in_words()}")
    if os.environ.get("DATABASE_URL") and (earlier := folder / SQLITE_FILE).exists():
        warnings.append(
            f"delete {earlier} once you have checked the move. Until then, any command that "
            "lacks DATABASE_URL uses that old database, `backup` too."
        )
    for warning in warnings:
        _warn(warning)


def _warn(text: str) -> None:
    print(f"qrelsmith: {text}", file=sys.stderr)
