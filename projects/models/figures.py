from django.db import models

from projects.models.projects import Project


class KeptFigures(models.Model):
    """What a job last worked out for a page of a large project. Any row may be deleted."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=100)  # The job's.
    variant = models.CharField(max_length=64)  # A digest of the job's arguments.
    basis = models.CharField(max_length=64)  # A digest of what must not have changed since.
    content = models.TextField()  # JSON, as text: PostgreSQL would reorder keys and refuse NaN.
    as_of = models.DateTimeField()
    fresh_until = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "variant"], name="figures_once")
        ]
