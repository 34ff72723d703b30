"""What a scene needs for the pages on budgets, estimates, upkeep and models to have content."""

from judging.models import Assessor, Assignment, State
from tests.campaign import run_text, upload
from tests.evaluation.sampling import pairs_in, project_of, worked_out
from tests.judging.steps import labels_file, send
from tests.qrelsmith_site import surroundings

FILLED = "filled"
"""The release that holds a sample, and a model's labels."""
DUEL = {"run": "late", "baseline": "forwards", "until": "all"}
"""Two runs whose holes no pool has taken."""


def spend_budgets(scene, topic, *, word=str, prose=str, **settings):
    """Returns ids by what they name. The topic must be in the release v1.

    `word` and `prose` make each text from the name of its source. `settings` are the model's.
    """
    campaign = scene.campaign
    docs = [f"{word('hole')}{number}" for number in range(12)]
    campaign.do("documents/", file=upload("".join(f"{doc}\ttext of a hole\n" for doc in docs)))

    def submit(name, ranked):
        campaign.do("runs/", file=upload(run_text(word(name), {topic: ranked})), team=word("crew"))
        return word(name)

    def pool(path="pools/", **choice):
        return campaign.do(path, **choice)["pool"]

    def grade(number, by):
        pairs = sorted(pairs_in(campaign, number))
        votes = [(*pair, by, 1 + place % 3) for place, pair in enumerate(pairs)]
        campaign.do("labels/", file=labels_file(votes))
        return number

    runs = [submit("forwards", docs[:10]), submit("backwards", docs[9::-1])]
    ids = {"sampled": grade(pool(strategy="sampled", budget=4, runs=runs, seed=1), "first")}
    ids |= surroundings.labeller_of(campaign, runs, word=word, prose=prose, **settings)
    agreement = f"models/{ids['models']}/agreement/"
    grade(pool(f"{agreement}sample/", size=2, overlap_share=1, seed=1), "second")
    campaign.do("releases/", name=FILLED, provisional=True, fill_with=word("labeller"))
    ids["label-drift"] = pool("label-drift/", size=2, judgments_per_item=1, seed=1)
    _judge_again(campaign, scene.guest, ids["label-drift"])
    duel = {"baseline": runs[0], "run": runs[1], "until": "all", "budget": 1}
    ids["duel"] = pool("releases/v1/comparison/holes/", **duel)
    ids["adaptive"] = pool(strategy="adaptive", budget=1000, runs=runs, seed=1)
    submit("late", docs[::-1])
    for path in ("estimates/", agreement):
        worked_out(campaign, path)
    return ids


def _judge_again(campaign, person, number):
    """As late answers, since the queue would deal other pools' items first."""
    assessor = Assessor.objects.get(user=person.user)
    for entry in project_of(campaign).pools.get(number=number).entries.all():
        lapsed = {"item": entry.item, "assessor": assessor, "state": State.EXPIRED}
        sent = send(person, Assignment.objects.create(**lapsed).public_id, 2)
        assert sent.status_code == 201, sent.content
