"""Collections that stay where they are, and what a project says of changes to its texts."""

import uuid

from django.db import models

from projects.models.projects import Project


class Corpus(models.Model):
    """It belongs to the installation. It has either a `path` or a `dataset`."""

    name = models.SlugField(unique=True)
    key = models.UUIDField(default=uuid.uuid4)  # Names its index, where a row's id may recur.
    path = models.TextField(blank=True)  # Only administrators ever see it.
    dataset = models.CharField(max_length=255, blank=True)  # An id of ir_datasets.
    hints = models.JSONField(default=dict)
    all_projects = models.BooleanField(default=False)
    projects = models.ManyToManyField(Project, related_name="+")  # Those that may use it.
    # The version of its files that was last read, with their documents or else their fault.
    read_version = models.CharField(max_length=64, blank=True)
    documents = models.PositiveBigIntegerField(null=True)
    fault = models.TextField(blank=True)


class Attachment(models.Model):
    """The corpus that a project fetches from. The row outlives it, as its texts do."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="attachments")
    # That of the oldest fetch since all texts were last brought up to date.
    version = models.CharField(max_length=64, blank=True)


class IgnoredField(models.Model):
    """An extra field of the documents, a change of which makes no judgment stale."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="ignored_once")]
