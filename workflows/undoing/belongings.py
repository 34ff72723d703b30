"""Finding, from the models themselves, the rows that belong to another."""

from functools import cache

from django.db.models import CASCADE, PROTECT, RESTRICT, ForeignObjectRel, Model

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


@cache
def _tied_to(model: type[Model]) -> list[Dependant]:
    return [
        (relation.field.model, relation.field.name)
        for relation in model._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel)
        and relation.on_delete in (CASCADE, PROTECT, RESTRICT)
    ]
