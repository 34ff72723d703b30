from django.db import models

from projects.models import Project


class ExperimentDefaults(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    min_sample_size = models.PositiveIntegerField(default=10_000)
    power = models.FloatField(default=0.8)
    alpha = models.FloatField(default=0.05)
    min_clicks = models.PositiveIntegerField(default=500)
