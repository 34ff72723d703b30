"""The administrator's corpora, and a project's choice among them."""

import json
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from pooling.items import FETCH_TEXT
from projects import jobs
from projects.access import Member, Permission, require_administrator
from projects.corpora.attached import allowed_in, corpus_of, warning_about
from projects.corpora.fetching import UPDATE_TEXTS
from projects.models import Project
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, page_of, posted, project_page, show, signed_in
from workflows.corpora import attaching, registering
from workflows.corpora.inputs import AttachInput, CorpusChange, CorpusInput

# A form leaves out what is not ticked or filled in.
_LEFT_OUT: dict[str, Any] = {"projects": [], "columns": {}}


@never_cache
@require_http_methods(["GET", "POST"])
def corpora(request: HttpRequest) -> HttpResponse:
    require_administrator(signed_in(request))
    form = Form(CorpusInput, request)
    if form.is_valid():
        with form.showing_refusals():
            made = registering.register(**form.values)
            told = f"{made.name} is registered. An owner attaches it under Set up > Corpus."
            messages.success(request, told)
            return redirect("corpora")
    page = page_of(request, registering.all_corpora())
    rows = [(each, registering.condition_of(each)) for each in page]
    return _show(request, "corpora", form, page=page, rows=rows)


@never_cache
@require_http_methods(["GET", "POST"])
def one_corpus(request: HttpRequest, name: str) -> HttpResponse:
    require_administrator(signed_in(request))
    corpus = registering.find_corpus(name)
    if posted(request, "remove"):
        registering.remove(corpus)
        messages.success(request, f"{name} is no longer registered.")
        return redirect("corpora")
    columns = corpus.hints.get("columns")
    initial = vars(corpus) | corpus.hints | {"projects": [p.slug for p in corpus.projects.all()]}
    initial["columns"] = json.dumps(columns, ensure_ascii=False) if columns else ""
    form = Form(CorpusChange, request, initial=initial)
    condition = registering.condition_of(corpus)
    if form.is_valid():
        with form.showing_refusals():
            registering.save(corpus, **_LEFT_OUT | form.values)
            messages.success(request, "Your changes are saved.")
            return redirect("corpora")
    return _show(request, "registered", form, corpus=corpus, condition=condition)


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def project_corpus(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, Form(AttachInput, request, action="attach")
    if form.is_valid():
        with form.showing_refusals():
            attaching.attach(member, **form.values)
            return go_to("corpus", member)
    if posted(request, "detach"):
        attaching.detach(member)
        messages.success(request, "The corpus is detached. The texts that were fetched stay.")
        return go_to("corpus", member)
    if posted(request, "update"):
        if is_confirmed(request):
            attaching.request_update(member)
            return go_to("corpus", member)
        told, back = attaching.consequences_of_updating(member), address_of("corpus", member)
        question = "Bring the texts up to date?"
        return ask_first(request, member, question, told, button="Bring up to date", back=back)
    return show(
        request,
        member,
        "workflows/corpora/corpus.html",
        form=form,
        corpus=corpus_of(project),
        allowed=allowed_in(project),
        warning=warning_about(project),
        has_fetched=project.uploads.filter(fetched=True).exists(),
        is_waiting=project.items.filter(unit=None).exists(),
        jobs=jobs.recent(member, FETCH_TEXT, UPDATE_TEXTS),
    )


def _show(request: HttpRequest, name: str, form: Form, **context: Any) -> HttpResponse:
    projects = Project.objects.filter(deleted=False).order_by("name", "pk").only("slug", "name")
    context |= {"form": form, "all_projects": projects}
    return render(request, f"workflows/corpora/{name}.html", context)
