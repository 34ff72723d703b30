from django.contrib.sessions.models import Session
from django.utils import timezone

from projects.models import User
from projects.web.sessions import SessionStore


def test_a_session_ends_with_its_time_or_its_account(campaign):
    browser, own = campaign.owner.browser(), User.objects.filter(pk=campaign.owner.user.pk)
    seen = [browser.get("/").status_code]
    own.update(is_active=False)
    seen += [browser.get("/").status_code]
    own.update(is_active=True)
    seen += [browser.get("/").status_code]
    Session.objects.update(expire_date=timezone.now())
    seen += [browser.get("/").status_code]

    assert seen == [200, 302, 200, 302]


def test_a_key_that_the_caller_made_up_is_not_adopted(db):
    session = SessionStore("chosenbythecaller")
    session["a"] = 1
    session.save()

    assert Session.objects.get().session_key != "chosenbythecaller"
