"""A small campaign whose every grade is known, with runs to sample and a model to measure."""

import random

from judging.models.assistant import Labeller, ModelLabel
from projects.access import member_of
from projects.models import Project
from projects.rubrics import current_rubric
from tests.campaign import run_jobs, run_text, upload
from tests.judging.steps import labels_file
from tests.remembering import remembered
from workflows.pool_choice import PoolChoice
from workflows.pool_jobs import request_pool

TOPICS, DOCS = ["t0", "t1", "t2", "t3"], [f"d{n}" for n in range(20)]
_CHANCE = random.Random(3)
TRUTH = {(topic, doc): _CHANCE.choice([0, 0, 1, 2, 3]) for topic in TOPICS for doc in DOCS}
RUNS = {
    tag: {t: sorted(DOCS, key=lambda d: _CHANCE.gauss(-TRUTH[t, d], noise))[:10] for t in TOPICS}
    for tag, noise in (("good", 0.5), ("fair", 2), ("poor", 20))
}
LISTED = {(t, doc) for ranked in RUNS.values() for t, docs in ranked.items() for doc in docs}


@remembered
def stock(campaign):
    send = campaign.owner.post
    send(f"{campaign.path}topics/", file=upload("".join(f"{t}\tquery {t}\n" for t in TOPICS)))
    for tag, ranked in RUNS.items():
        send(f"{campaign.path}runs/", file=upload(run_text(tag, ranked)), team=f"team {tag}")
    campaign.do("documents/", file=upload("".join(f"{doc}\ttext of {doc}\n" for doc in DOCS)))
    return campaign


def project_of(campaign):
    return Project.objects.get(slug=campaign.slug)


def pairs_in(campaign, pool):
    entries = project_of(campaign).pools.get(number=pool).entries
    return set(entries.values_list("item__topic__key", "item__doc"))


def draw(campaign, budget, strategy="sampled"):
    choice = PoolChoice(strategy=strategy, budget=budget, depth=10, seed=1)
    job = request_pool(member_of(campaign.owner.user, campaign.slug), choice)
    run_jobs()
    job.refresh_from_db()
    assert not job.error
    return pairs_in(campaign, job.result["pool"])


def grade(campaign, pairs, grades=TRUTH, by="ann"):
    campaign.do("labels/", file=labels_file((*pair, by, grades[pair]) for pair in sorted(pairs)))


def add_model(campaign, grades, name="oracle"):
    project = project_of(campaign)
    labeller = Labeller.objects.create(project=project, name=name, kind="imported", model=name)
    label(labeller, grades)
    return labeller


def label(labeller, grades):
    topics = {topic.key: topic for topic in labeller.project.topics.all()}
    common = {"labeller": labeller, "rubric_version": current_rubric(labeller.project)}
    ModelLabel.objects.bulk_create(
        ModelLabel(topic=topics[topic], doc=doc, grade=given, **common)
        for (topic, doc), given in grades.items()
    )


def worked_out(campaign, path, person=None, **query):
    """Ask, let the job run, and ask again."""
    person = person or campaign.owner
    asked = person.get(campaign.path + path, **query)
    assert asked.status_code == 200, asked.content
    run_jobs()
    found = person.get(campaign.path + path, **query).json()
    assert (found["is_coming"], found["error"]) == (False, "")
    return found
