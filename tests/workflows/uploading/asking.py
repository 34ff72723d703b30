from tests.campaign import run_jobs


def answer(person, job, **hints):
    """The job that reads the file again, once it has ended."""
    accepted = person.post(f"jobs/{job['id']}/answer/", **hints)
    assert accepted.status_code == 202, accepted.content
    run_jobs()
    return person.get(f"jobs/{accepted.json()['job']}/").json()


def page_of(job):
    return f"/projects/trial/jobs/{job['id']}/question/"


def queries(campaign):
    return {topic["id"]: topic["query"] for topic in campaign.get("topics/")["results"]}
