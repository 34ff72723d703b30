"""Filling the disk under people who judge, upload and release."""

from collections.abc import Callable

from benchmarks.drill import orders
from benchmarks.drill.assessors import PROJECT
from benchmarks.drill.campaign import Campaign
from benchmarks.drill.disk import Disk
from benchmarks.drill.orders import Order
from benchmarks.drill.strikes import DOCUMENTS, MOST_MISSES
from benchmarks.drill.waiting import Stuck, wait_for


def fill(campaign: Campaign, disk: Disk, name: str) -> None:
    site = campaign.site
    # The release waits behind the import, so it meets the full disk however quick the machine is.
    under_way = [orders.documents(name, 2 * DOCUMENTS), orders.release(name)]
    jobs = [campaign.ask(order) for order in under_way]
    callers = [assessor.caller for assessor in campaign.assessors]
    for caller in (campaign.owner, *callers):
        caller.last_setback = None
    with disk.full(site) as top_up:
        sent = _upload_until_refused(campaign, name, top_up)

        def all_were_told() -> bool:
            top_up()
            return all(caller.last_setback for caller in callers)

        # A limit on qrelsmith's files does not reach PostgreSQL's.
        if disk.is_mounted or not site.scaled:
            wait_for("the full disk to stop every assessor", all_were_told)
        else:
            campaign.ended(jobs[-1])
    # PostgreSQL shuts down if its log finds no room. qrelsmith's processes must not.
    site.restore(may_have_ended=("postgresql",))
    for order, job in zip(under_way, jobs, strict=True):
        campaign.see_through(order, job)
    for order in sent:
        campaign.see_through(order, campaign.ask(order))
    campaign.wait_for_judging()


def _upload_until_refused(campaign: Campaign, name: str, top_up: Callable[[], None]) -> list[Order]:
    """A job that fails gives back some room, and an upload can slip into that."""
    sent = []
    for number in range(MOST_MISSES):
        sent.append(orders.run(f"{name}x{number}", 500))
        top_up()
        if not campaign.owner.once("POST", f"{PROJECT}runs/", **sent[-1].request):
            return sent
    raise Stuck("The disk took every upload, so it was not full.")
