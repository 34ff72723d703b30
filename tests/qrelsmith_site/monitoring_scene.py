"""What a scene needs for the pages on monitoring to have content."""

from datetime import timedelta

from monitoring import clock
from monitoring.drift.evidence import FEWEST
from monitoring.drift.watching import check_kind
from tests.campaign import run_jobs, run_text, upload
from tests.evaluation.sampling import project_of
from tests.qrelsmith_site import surroundings

HOOK_KEY = "the-key-in-the-hook"
RUNBOOK = "Ring whoever is on call."


def send(campaign, method, path, **body):
    answer = campaign.owner.send(method, f"{campaign.path}monitoring/{path}", **body)
    assert answer.status_code < 300, (path, answer.content)
    return answer.json()


def channel_of(campaign, name):
    url = f"{surroundings.own_engine().origin}/{HOOK_KEY}"
    return send(campaign, "POST", "channels/", kind="webhook", name=name, url=url)["id"]


def schedule_of(campaign, name, **settings):
    settings = {"release": "v1", "counts_for_slos": True, **settings}
    return send(campaign, "POST", "schedules/", name=name, **settings)["id"]


def pushed(campaign, schedule, ranked):
    run = upload(run_text("live", ranked))
    return campaign.do(f"monitoring/schedules/{schedule}/runs/", file=run)["check"]


def watch_live(scene, topic, relevant, *, short=str, prose=str):
    """Returns ids by what they name. The release v1 must call the document relevant to the topic.

    `short` and `prose` make each text from the name of its source.
    """
    campaign = scene.campaign
    ids = {"channels": channel_of(campaign, short("channel")), "runbooks": "drift"}
    step = {"first_step": "webhook", "channel": short("channel")}
    send(campaign, "PATCH", "runbooks/drift/", text=f"{RUNBOOK} {prose('runbook')}", **step)
    ids["deploys"] = send(campaign, "POST", "deploys/", text=short("deploy"))["id"]
    ids["schedules"] = schedule_of(campaign, short("schedule"))
    for doc in (relevant, short("shown")):
        ids["checks"] = pushed(campaign, ids["schedules"], {topic: [doc]})
    ids["probing"] = schedule_of(campaign, short("probing"), endpoint=scene.ids["endpoints"])
    campaign.do(f"monitoring/schedules/{ids['probing']}/checks/")
    send(campaign, "POST", "log/", events=list(_drifting_queries(short, prose)))
    ids["reports"] = str(check_kind(project_of(campaign), "covariate").public_id)
    run_jobs()
    ids["alerts"] = str(project_of(campaign).alerts.get(pattern="drift").public_id)
    send(campaign, "POST", f"alerts/{ids['alerts']}/acknowledge/", note=prose("acknowledged"))
    send(campaign, "POST", "gate/override/", reason=prose("override"), lasts="7d")
    return ids


def _drifting_queries(short, prose):
    """Just enough users, today and a week ago. Today they ask otherwise."""
    now = clock.now()
    yield {"time": (now - timedelta(days=9)).isoformat(), "query": "the first"}
    for days, query, plan in [(7, "tea", "free"), (0, f"green {prose('logged')}", short("plan"))]:
        for user in range(FEWEST):
            yield {
                "id": f"{days}-{user}",
                "time": (now - timedelta(days=days, minutes=10 + user)).isoformat(),
                "query": query,
                "user": f"user-{user}",
                "latency_ms": 20 + user,
                "error": user == 0,
                "thumbs": "up" if user % 9 else "down",
                "segments": [short("audience")],
                "features": {short("feature"): plan},
                "embedding": [days, user],
            }
