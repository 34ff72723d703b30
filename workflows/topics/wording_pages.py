"""Wordings: the forms on a topic's page, and the page for a file of them."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from projects import wordings
from projects.access import Member, Permission
from projects.models import Topic
from projects.models.collection import Wording
from projects.pages.setup import upload_page
from projects.topic_inputs import WordingEditInput, WordingInput, WordingsFileInput
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import address_of, posted, project_page
from projects.wording_import import IMPORT_WORDINGS
from qrelsmith.wording import count_of


class WordingForms:
    def __init__(self, request: HttpRequest, member: Member, topic: Topic) -> None:
        self._request, self._member, self._topic = request, member, topic
        self._back = address_of("topic", member, topic.key) + "#wordings"
        self.key = request.POST.get("wording", "")
        self.add = Form(WordingInput, request, action="add-wording")
        self.edit = Form(WordingEditInput, request, action="reword")

    def answer(self) -> HttpResponse | None:
        """None if none of them was sent, or if it has errors to show."""
        if posted(self._request, "remove-wording"):
            doomed = self._topic.wordings.filter(key=self.key)
            question = f"Remove the wording {self.key}?"
            return _remove(self._request, self._member, doomed, question, self._back)
        if self.add.is_valid():
            with self.add.showing_refusals():
                wordings.add_wording(self._member, self._topic, **self.add.values)
                return HttpResponseRedirect(self._back)
        if self.edit.is_valid():
            with self.edit.showing_refusals():
                return self._reword()
        return None

    def _reword(self) -> HttpResponse:
        request, member, sent = self._request, self._member, self.edit.values
        wording = wordings.find_wording(member.project, self.key)
        consequences = wordings.consequences_of_rewording(member, wording, **sent)
        if consequences.changes and not is_confirmed(request):
            question = f"Change the wording {self.key}?"
            return ask_first(
                request, member, question, consequences, button="Save", back=self._back
            )
        wordings.reword(member, self.key, **sent)
        messages.success(request, f"The wording {self.key} is saved.")
        return HttpResponseRedirect(self._back)


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def wordings_page(request: HttpRequest, member: Member) -> HttpResponse:
    every = member.project.wordings.all()
    if posted(request, "remove-all"):
        return _remove(request, member, every, "Remove all wordings?", request.path)
    sizes = {"count": every.count(), "topics": every.values("topic").distinct().count()}
    return upload_page(request, member, "wordings", IMPORT_WORDINGS, WordingsFileInput, **sizes)


@project_page(get=Permission.SEE_COLLECTION)
def queries(request: HttpRequest, member: Member) -> HttpResponse:
    return wordings.download_queries(member.project)


def _remove(
    request: HttpRequest, member: Member, doomed: QuerySet[Wording], question: str, back: str
) -> HttpResponse:
    if count := doomed.count():
        if not is_confirmed(request):
            consequences = wordings.consequences_of_removing(member, doomed)
            return ask_first(request, member, question, consequences, button="Remove", back=back)
        wordings.remove_wordings(member, doomed)
        messages.success(request, f"Removed {count_of(count, 'wording')}.")
    return HttpResponseRedirect(back)
