from tests.campaign import run_text, upload


def preview(campaign, path, method, **body):
    """All its sentences as one text."""
    told = campaign.change(f"{path}?preview=true", method, **body)
    return " ".join([*told["changes"], *told["stays"]])


def send(campaign, method, path, **body):
    return campaign.owner.send(method, campaign.path + path, **body)


def add_run(campaign, tag, ranked):
    return campaign.do("runs/", file=upload(run_text(tag, ranked)))


def scores(campaign, release, measure="P@1"):
    results = campaign.get(f"releases/{release}/scores/", measure=measure)["results"]
    return {row["run"]: row["value"] for row in results}


def seal(campaign, *, dev, test):
    campaign.do("traits/", file=upload(f"topic,split\n{dev},dev\n{test},test\n"))
    assert send(campaign, "POST", "splits/seal/").status_code == 200
    return campaign.add("reader", "researcher")
