"""Giving a project a row of every model, also of those that no test of deleting has heard of."""

import uuid
from itertools import count

from django.db import IntegrityError, models, transaction
from django.utils import timezone

_NUMBERS = count(100)


def fill_empty_tables(project, kinds, *, beyond=None):
    """The project must be the newest. `beyond` holds the rows of earlier ones, by model."""
    beyond = beyond or {}

    def row_of(model):
        if model is type(project):
            return project
        if model._base_manager.count() == len(beyond.get(model, ())):
            return make(model)
        if model not in beyond:
            return model._base_manager.latest("pk")
        place = model._meta.concrete_fields.index(model._meta.pk)
        return model._base_manager.exclude(pk__in=[row[place] for row in beyond[model]]).first()

    def make(model):
        needed = [f for f in model._meta.concrete_fields if not (f.has_default() or f.auto_created)]
        values = {f.name: value_for(f) for f in needed if not f.null}
        ties = {f.name: f for f in needed if f.null and f.is_relation}
        # With every tie, unless a constraint forbids that.
        try:
            with transaction.atomic():
                tied = {name: value_for(f) for name, f in ties.items() if f.related_model != model}
                return model._base_manager.create(**values, **tied)
        except IntegrityError:
            return model._base_manager.create(**values)

    def value_for(field):
        if field.is_relation:
            return row_of(field.related_model)
        if isinstance(field, models.DateField):
            return timezone.now()
        if isinstance(field, models.BooleanField):
            return False
        if isinstance(field, models.FileField):
            return ""
        if isinstance(field, models.BinaryField):
            return b""
        if isinstance(field, models.CharField | models.TextField):
            return uuid.uuid4().hex[: field.max_length]
        return next(_NUMBERS)

    for model in kinds:
        row_of(model)
