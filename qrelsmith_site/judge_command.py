"""`qrelsmith judge`. Django is set up before this is imported."""

import signal
import sys
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from projects.job_runner import run_until_idle
from qrelsmith.errors import InputError
from qrelsmith_site.celery import app
from qrelsmith_site.merged_file import MergedFile
from qrelsmith_site.server_commands import listen, run_server
from workflows.laptop.entrance import open_entrance
from workflows.laptop.files import read_given
from workflows.laptop.keeping import bring_up_to_date, open_project, slug_for
from workflows.laptop.sitting import Sitting


def judge(args: Namespace) -> None:
    try:
        with FileLock(settings.DATA_DIR / "judge.lock", blocking=False):
            _judge(args)
    except Timeout:
        cause = "another `qrelsmith judge` is using it; stop that, or give another --data"
        raise InputError(cause, file=str(settings.DATA_DIR)) from None


def _judge(args: Namespace) -> None:
    given = read_given(args)
    slug = slug_for(Path(args.qrels), given.output)
    merged = MergedFile(given.output, settings.DATA_DIR / f"{slug}.sha256")
    merged.checksum()  # Before anything is stored.
    listener, address = listen(args.host, args.port)
    me = open_project(given, slug)
    bring_up_to_date(app, me, given, scale_was_given=args.scale is not None)
    sitting = Sitting(me, given, merged.write)
    if sitting.begin():
        link = address + open_entrance(me)
        if args.browser and sys.stdout.isatty():
            # It returns only when some browsers close.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        greeting = [f"Your grades are kept in {settings.DATA_DIR}. Judge at:", f"  {link}"]
        _end_on_hang_up()
        with sitting.followed():
            run_server(listener, greeting)
        run_until_idle(app)
    sitting.end()


def _end_on_hang_up() -> None:
    """So that the last grades reach the file if the terminal is closed. Windows has no SIGHUP."""
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
