from django.apps import apps
from django.db.models import CASCADE

from judging.models import Assessor
from monitoring.models.alerts import Channel
from projects.models import User
from workflows.privacy.holdings import OF_AN_ACCOUNT, OF_AN_ASSESSOR


def links_to(person):
    return {
        (model._meta.label, field.name)
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if field.related_model is person
    }


def test_export_and_erasure_have_been_told_of_every_link_to_a_person():
    for person, holdings in [(User, OF_AN_ACCOUNT), (Assessor, OF_AN_ASSESSOR)]:
        told = {(each.model._meta.label, each.link) for each in holdings}
        assert links_to(person) == told, "List it in workflows/privacy/holdings.py."


def test_rows_that_are_said_to_stay_do_not_go_with_the_account():
    for each in OF_AN_ACCOUNT:
        on_delete = each.model._meta.get_field(each.link).remote_field.on_delete
        # Only the erasure deletes a channel: see its `recipient`.
        assert each.goes == (on_delete is CASCADE or each.model is Channel), each
