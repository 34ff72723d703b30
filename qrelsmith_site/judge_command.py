"""`qrelsmith judge`. Django is set up before this is imported."""

import sys
import threading
import webbrowser
from argparse import Namespace
from functools import partial
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from projects.job_runner import run_until_idle
from qrelsmith.errors import InputError
from qrelsmith_site.celery import app
from qrelsmith_site.data_folder import write_whole
from qrelsmith_site.server_commands import listen, run_server
from workflows.laptop.entrance import open_entrance
from workflows.laptop.files import read_given
from workflows.laptop.keeping import bring_up_to_date, open_project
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
    listener, address = listen(args.host, args.port)
    me = open_project(given, Path(args.qrels))
    bring_up_to_date(app, me, given, scale_was_given=args.scale is not None)
    sitting = Sitting(me, given, partial(_write, given.output))
    if sitting.begin():
        link = address + open_entrance(me)
        if args.browser and sys.stdout.isatty():
            # It returns only when some browsers close.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        greeting = [f"Your grades are kept in {settings.DATA_DIR}. Judge at:", f"  {link}"]
        with sitting.followed():
            run_server(listener, greeting)
        run_until_idle(app)
    sitting.end()


def _write(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content, mode=0o666)
    except OSError as error:
        raise InputError(f"it cannot be written ({error.strerror})", file=str(path)) from None
