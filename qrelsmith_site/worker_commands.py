"""`worker` and `beat`, which run the jobs where there is a Redis."""

from argparse import Namespace

from django.conf import settings

from projects.job_runner import JobSender
from projects.models import Lane
from qrelsmith.errors import InputError
from qrelsmith_site.celery import app
from qrelsmith_site.supervising import end_with_parent, give_way, started, until_one_ends


def worker(args: Namespace) -> int:
    """Each lane has a process of its own, so that no long job can hold up consensus."""
    _require_redis()
    if args.lane is None:
        threads = ["--threads", str(args.threads)]
        with started([["worker", "--lane", lane, *threads] for lane in Lane.values]) as children:
            return until_one_ends(children)
    if args.lane != Lane.CONSENSUS:
        give_way()
    end_with_parent()
    # Threads, because Polars cannot be forked, and lets go of the interpreter while it works.
    celery_worker = app.Worker(
        hostname=f"{args.lane}@qrelsmith",
        queues=[args.lane],
        pool="threads",
        concurrency=args.threads,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    with JobSender(app):
        print(f"Working in the {args.lane} lane.", flush=True)
        celery_worker.start()
    return celery_worker.exitcode or 0


def beat(args: Namespace) -> None:
    _require_redis()
    print("Sweeping for jobs that wait.", flush=True)
    app.Beat(scheduler="qrelsmith_site.sweeping:Sweeper", quiet=True).run()


def _require_redis() -> None:
    if not settings.REDIS_URL:
        raise InputError(
            "REDIS_URL is not set. Without it, `qrelsmith serve` runs the jobs itself."
        )
