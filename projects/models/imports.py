"""What it takes to undo an import. The import itself is its job."""

from django.db import models

from projects.models.accounts import User
from projects.models.jobs import Job


class Footprint(models.Model):
    """What an import wrote over, and what it took for granted."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="footprint")
    # By row id and field, the value before and after. They are equal where a file only repeats it.
    values = models.JSONField(default=dict)
    builds_on = models.JSONField(default=list)  # Uploads whose rows it repeats or corrects.


class Undoing(models.Model):
    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="undoing")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
