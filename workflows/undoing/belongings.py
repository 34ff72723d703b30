"""Finding, from the models themselves, the rows that belong to another."""

from functools import cache

from django.db.models import CASCADE, PROTECT, RESTRICT, SET_NULL, ForeignObjectRel, Model

Dependant = tuple[type[Model], str]
"""A model whose rows cannot outlive another's, and the field that ties them."""


def dependants_of(model: type[Model]) -> list[Dependant]:
    """Each comes before those that it depends on in turn."""
    return sorted(_tied_to(model), key=lambda each: len(all_below(each[0])))


@cache
def all_below(model: type[Model]) -> frozenset[type[Model]]:
    found, waiting = {model}, [model]
    while waiting:
        new = {dependant for dependant, _ in _tied_to(waiting.pop())} - found
        found |= new
        waiting += new
    return frozenset(found)


def pointing_at(model: type[Model]) -> list[Dependant]:
    """The fields that are emptied when a row of the model goes."""
    return _related(model, SET_NULL)


def _tied_to(model: type[Model]) -> list[Dependant]:
    return _related(model, CASCADE, PROTECT, RESTRICT)


@cache
def _related(model: type[Model], *on_delete: object) -> list[Dependant]:
    return [
        (relation.field.model, relation.field.name)
        for relation in model._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel) and relation.on_delete in on_delete
    ]
