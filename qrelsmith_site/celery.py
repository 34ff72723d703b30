"""The Celery app. The job table holds all state, so no result backend is needed."""

from celery import Celery

app = Celery("qrelsmith")
app.conf.update(task_ignore_result=True, task_acks_late=True)
app.autodiscover_tasks(
    [
        "projects",
        "pooling",
        "judging",
        "judging.agreement",
        "judging.quality",
        "judging.corrections",
        "evaluation",
        "workflows",
        "workflows.topics",
        "workflows.undoing",
    ],
    force=True,
)
