"""The commands that work on an installation. Django is set up before this is imported."""

import gc
import signal
import socket
import sys
from argparse import Namespace
from functools import partial

from django.conf import settings
from django.db import connection, transaction
from waitress.server import create_server

from pooling.runs import IMPORT_RUN
from projects import accounts, links
from projects.job_runner import JobRunner, JobSender
from projects.kept_figures import is_large
from projects.mail import sending
from projects.models import Job, Lane, User
from projects.web.limits import MAX_REQUEST_BYTES
from qrelsmith.errors import InputError
from qrelsmith_site.celery import app
from qrelsmith_site.large_requests import Channel
from qrelsmith_site.observing.metrics import shared_counts
from qrelsmith_site.second_process import SecondProcess
from qrelsmith_site.supervising import end_with_parent, started, until_one_ends
from qrelsmith_site.wsgi import application
from workflows.demo.campaign import prepare_demo
from workflows.demo.entrances import entrances
from workflows.undoing import clearing


def serve(args: Namespace) -> int:
    if args.socket is not None:
        end_with_parent()
        run_server(socket.socket(fileno=args.socket), [])
        return 0
    if args.processes > 1 and connection.vendor == "sqlite":
        raise InputError("SQLite has one writer, so --processes needs DATABASE_URL.")
    listener, address = listen(args.host, args.port)
    lines = [f"qrelsmith is at {address}/ with its data in {settings.DATA_DIR}"]
    if public := settings.PUBLIC_ADDRESS:
        lines += [f"Its public address is {public.origin}{public.prefix}/"]
        address = public.origin
    if settings.REDIS_URL:
        lines += ["REDIS_URL is set, so jobs wait for `qrelsmith worker` and `qrelsmith beat`."]
    if not User.objects.exists():
        lines += ["Create the first administrator with this one-time link:"]
        lines += [f"  {address}{links.first_administrator_link()}"]
    if args.processes == 1:
        run_server(listener, lines)
        return 0
    shared = listener.fileno()
    commands = [["serve", "--socket", str(shared)]] * args.processes
    with shared_counts(), started(commands, sharing=[shared]) as each:
        _greet(lines)
        return until_one_ends(each)


def demo(args: Namespace) -> None:
    listener, address = listen(args.host, args.port)
    settings.DEMO = True
    print("Preparing the demo ...", file=sys.stderr)
    lines = [f"The qrelsmith demo is running, with its data in {settings.DATA_DIR}", ""]
    prepare_demo(app)
    for entrance in entrances():
        lines += [f"{entrance.role}: {entrance.invitation}", f"  {address}{entrance.path}"]
    run_server(listener, lines)


def add_users(args: Namespace) -> None:
    with transaction.atomic():
        users = [accounts.create_user(name, admin=args.admin) for name in args.names]
        tokens = [accounts.create_token(user, name="Command line")[1] for user in users]
    for user, token in zip(users, tokens, strict=True):
        print(f"{user.username}\t{token}")


def print_reset_link(args: Namespace) -> None:
    path = links.reset_link(accounts.find_user(args.name), by=None)
    public = settings.PUBLIC_ADDRESS
    if args.url:
        print(args.url.rstrip("/") + path.removeprefix(public.prefix if public else ""))
    else:
        print((public.origin if public else "http://127.0.0.1:8000") + path)


def send_test_mail(args: Namespace) -> None:
    sending.send(args.address, "A test from qrelsmith", "This installation can send mail.\n")
    print(f"The mail server took the message for {args.address}.")


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from error
    shown = socket.gethostname() if host in ("0.0.0.0", "::") else host
    shown = f"[{shown}]" if ":" in shown else shown
    return listener, f"http://{shown}:{listener.getsockname()[1]}"


def run_server(listener: socket.socket, greeting: list[str]) -> None:
    server = create_server(
        application(),
        sockets=[listener],
        threads=6,
        connection_limit=1000,
        # Each read costs a pass over all connections, and by default takes only 8 KiB of an upload.
        recv_bytes=1024**2,
        # What a slow reader has yet to take of a streamed download waits on disk, not in a thread.
        outbuf_high_watermark=1024**3,
        asyncore_use_poll=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        ident="qrelsmith",
        url_prefix=settings.FORCE_SCRIPT_NAME or "",
        # ProxyMiddleware decides whom to believe: waitress can trust only one address.
        clear_untrusted_proxy_headers=False,
    )
    server.channel_class = Channel  # type: ignore[union-attr]
    # A request lets go of the interpreter at every query, and would wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    # What has been loaded stays, so the collector need not pause requests to walk it.
    gc.freeze()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    clearing.resume()
    with SecondProcess() as for_figures, SecondProcess() as for_runs:
        apart = partial(_run_apart, for_figures, for_runs)
        with JobSender(app) if settings.REDIS_URL else JobRunner(app, apart):
            if greeting:
                _greet(greeting)
            server.run()


def _run_apart(for_figures: SecondProcess, for_runs: SecondProcess, job: Job) -> bool:
    # Other jobs write a lot, and only in one process can judging come between their batches.
    if (job.lane != Lane.FIGURES and job.kind != IMPORT_RUN.name) or not is_large(job.project):
        return False
    return (for_figures if job.lane == Lane.FIGURES else for_runs).run(job.kind, job.pk)


def _greet(lines: list[str]) -> None:
    print("\n".join(lines), flush=True)
    print("\nStop it with Ctrl+C.", file=sys.stderr)
