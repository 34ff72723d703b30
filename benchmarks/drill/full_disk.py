"""Filling the disk under people who judge, upload and release."""

from benchmarks.drill import orders
from benchmarks.drill.assessors import PROJECT
from benchmarks.drill.campaign import Campaign
from benchmarks.drill.disk import Disk
from benchmarks.drill.strikes import DOCUMENTS
from benchmarks.drill.waiting import wait_for


def fill(campaign: Campaign, disk: Disk, name: str) -> None:
    site = campaign.site
    # The release waits behind the import, so it meets the full disk however quick the machine is.
    under_way = [orders.documents(name, 2 * DOCUMENTS), orders.release(name)]
    jobs = [campaign.ask(order) for order in under_way]
    refused = orders.run(name, 500)
    callers = [assessor.caller for assessor in campaign.assessors]
    for caller in (campaign.owner, *callers):
        caller.last_setback = None
    with disk.full(site) as top_up:
        top_up()
        if campaign.owner.once("POST", f"{PROJECT}runs/", **refused.request):
            campaign.faults.append("A full disk took an upload, so it was not full")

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
    campaign.see_through(refused, campaign.ask(refused))
    campaign.wait_for_judging()
