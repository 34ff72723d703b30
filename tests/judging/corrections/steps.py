from judging.models import Judgment
from tests.campaign import run_jobs
from tests.judging.steps import pooled
from tests.remembering import remembered

SECRET = "bm25-rm3 has it at rank 7"


@remembered
def judged(campaign, ranked=None, *, grade=1, people=("first",), **choice):
    """Pool `ranked`, and have each of the new assessors give every item the grade."""
    assessors = pooled(campaign, ranked, votes=len(people), people=people, **choice)
    for person in assessors:
        campaign.judge_all(person, lambda *_: grade)
    run_jobs()
    return assessors


def post(campaign, path, status, by=None, **body):
    answer = (by or campaign.owner).post(campaign.path + path, **body)
    assert answer.status_code == status, answer.content
    return answer.json()


def reopen(campaign, doc="d", way="assessors", status=201, **more):
    body = {"topic": "t", "doc": doc, "way": way, "reason": SECRET, **more}
    return post(campaign, "reopenings/", status, **body)


def correct(campaign, grade, doc="d", status=201, **more):
    body = {"topic": "t", "doc": doc, "grade": grade, "reason": SECRET, **more}
    return post(campaign, "corrections/", status, **body)


def take_back(campaign, correction, status=200):
    return post(campaign, f"corrections/{correction}/take-back/", status)


def undo(person, dispute, **body):
    return person.post(f"disputes/{dispute}/ruling/undo/", **body)


def last_vote_is_blind():
    return Judgment.objects.latest("pk").blind
