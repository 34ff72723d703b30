"""Importing and undoing through the API."""

from tests.campaign import upload


def imported(campaign, path, text, name="file.txt", **options):
    """The id of an import that must succeed."""
    job = campaign.job(f"{path}/", file=upload(text, name), **options)
    assert job["state"] == "done", job["error"]
    return job["id"]


def undo(campaign, imported):
    return campaign.do(f"imports/{imported}/undo/")


def ask(campaign, imported):
    return campaign.owner.post(f"{campaign.path}imports/{imported}/undo/?preview=true")


def told(campaign, imported):
    """All the sentences of the preview."""
    answer = ask(campaign, imported)
    assert answer.status_code == 200, answer.content
    return " ".join([*answer.json()["changes"], *answer.json()["stays"]])


def result_of(campaign, imported):
    return campaign.owner.get(f"jobs/{imported}/").json()["result"]
