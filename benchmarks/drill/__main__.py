"""Does anything get lost when processes are killed and the disk fills up?

    python -m benchmarks.drill [default|scaled] [--short] [--seed N]

It ends with code 1 if a check fails, and then keeps the logs. It needs Linux.
"""

import argparse
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.drill import checks, full_disk
from benchmarks.drill.campaign import Campaign
from benchmarks.drill.disk import Disk
from benchmarks.drill.installation import Installation
from benchmarks.drill.plans import plan
from benchmarks.drill.strikes import JUDGING, Striker
from benchmarks.drill.waiting import Stuck, wait_for

MODES = ("default", "scaled")


def drill(folder: Path, *, scaled: bool, short: bool, seed: int) -> bool:
    with ExitStack() as cleanup:
        disk = Disk(folder / "disk")
        cleanup.callback(disk.close)
        site = Installation(disk.folder, folder, scaled=scaled)
        cleanup.callback(site.stop)
        site.start()
        campaign = Campaign(site, depth=300 if short else 1000)
        striker, strikes = Striker(campaign, seed), plan(scaled=scaled, short=short, seed=seed)
        fills = [len(strikes)] if short else [len(strikes) // 3, len(strikes)]
        for number, strike in enumerate(strikes, 1):
            _tell(f"{number} of {len(strikes)}: {strike.victim}, during {strike.aim}")
            striker.carry_out(strike)
            if number in fills:
                _tell("Filling the disk")
                full_disk.fill(campaign, disk, f"full{number}")
        campaign.come_to_rest()
        _report_kills(striker)
        _report_campaign(campaign)
        print(f"Full disks: {len(fills)}, by {disk.method}.")
        print(f"Files that a kill left without a row: {_let_an_hour_pass(site)}.\n")
        return _report_checks(campaign)


def _let_an_hour_pass(site: Installation) -> int:
    """The server clears such files away once their notes, named after the time, are that old."""
    unnamed = checks.files_in(site.files) - checks.files_named(site.rows)
    for note in site.files.glob("draft.*"):
        _, since, file = note.name.split(".", 2)
        note.rename(note.with_name(f"draft.{int(since) - 3601}.{file}"))
    with suppress(Stuck):  # The check of the files then names them.
        wait_for("files to be cleared away", lambda: not any(site.files.glob("draft.*")))
    return sum(not name.startswith("draft.") for name in unnamed)


def _report_kills(striker: Striker) -> None:
    print("| Killed | During | Kills | Proven to cut it short | Of those, half written |")
    print("|---|---|--:|--:|--:|")
    for strike, kills in sorted(striker.kills.items()):
        is_aimed = strike.aim != JUDGING
        proven = [striker.landed[strike], striker.half_made[strike]] if is_aimed else ["", ""]
        print("|", " | ".join(map(str, [*strike, kills, *proven])), "|")
    print(f"\nKills: {striker.kills.total()}.")


def _report_campaign(campaign: Campaign) -> None:
    answers = campaign.acknowledged
    corrections = len(answers) - len({answer.assignment for answer in answers})
    found = sum(assessor.found_stored for assessor in campaign.assessors)
    print(f"Judgments acknowledged: {len(answers):,}, of which corrections: {corrections:,}.")
    print(f"Sent again through the API and found stored already: {found}.")
    print(f"Imports, pools and releases: {len(campaign.orders)}.")
    print(f"Requests that had to be sent again: {dict(campaign.setbacks.counts)}.")
    print(f"Failed jobs that the owner retried: {dict(campaign.retried)}.")


def _report_checks(campaign: Campaign) -> bool:
    rows, orders = campaign.site.rows, campaign.orders
    lacking = [each for order in orders for each in checks.all_or_nothing(rows, order, done=True)]
    found = {
        "Every acknowledged judgment is there once": checks.judgments(rows, campaign.acknowledged),
        "No item has too many assessors": checks.overlap(rows),
        "Every job is done, or failed with a reason": checks.jobs(rows),
        "Nothing is half made": [*campaign.faults, *lacking, *checks.nothing_staged(rows)],
        "Files and rows agree": checks.files(rows, campaign.site.files, orders),
        "Consensus has caught up": checks.consensus(rows),
        "Every error was clear": campaign.setbacks.unclear,
    }
    faults = {check: list(each) for check, each in found.items()}
    for check, each in faults.items():
        verdict = f"FAILED ({len(each)})" if each else "ok"
        print(f"{verdict}: {check}", *each[:10], sep="\n    ")
    return not any(faults.values())


def _tell(step: str) -> None:
    print(time.strftime("%H:%M:%S"), step, file=sys.stderr, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.drill", description=__doc__)
    parser.add_argument("mode", nargs="?", choices=MODES, help="both, if it is left out")
    parser.add_argument("--short", action="store_true", help="each kind of kill once, not 100")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.mode is None:  # A process has one fork server, and that has one mode's settings.
        this = [sys.executable, "-m", "benchmarks.drill", *sys.argv[1:]]
        return max(abs(subprocess.call([*this, mode])) for mode in MODES)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder, began = Path(tempfile.mkdtemp(prefix="qrelsmith-drill-")), time.monotonic()
    folder.chmod(0o711)  # PostgreSQL may run as another user.
    print(f"## The {args.mode} mode, seed {args.seed}\n", flush=True)
    try:
        passed = drill(folder, scaled=args.mode == "scaled", short=args.short, seed=args.seed)
    except Stuck as why:
        print(f"FAILED: {why}")
        passed = False
    print(f"\nIt took {time.monotonic() - began:.0f} s.")
    if not passed:
        print(f"The logs are in {folder}")
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
