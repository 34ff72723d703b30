from django.db import models

from monitoring import clock
from projects.models import Project


class Watch(models.Model):
    """A project has one once anything in it is monitored."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="watch")
    # When its objectives, drift, deliveries and retention are next looked at.
    due = models.DateTimeField(default=clock.now, db_index=True)
    simulated = models.BooleanField(default=False)  # Its history was made up, as the demo's is.
