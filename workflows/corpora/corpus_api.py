from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Permission
from projects.api.accounts import AdministratorView
from projects.corpora.attached import allowed_in, corpus_of, warning_about
from projects.models import corpora
from projects.web.api import PAGING, Accepted, ProjectView, Shape, accepted, paged
from projects.web.confirming import PREVIEW, previewed
from workflows.corpora import attaching, registering
from workflows.corpora.inputs import AttachInput, CorpusChange, CorpusInput

TAGS = ["Corpora"]


class CorpusCondition(Shape):
    fault = serializers.CharField(help_text="Why it cannot be read; blank if it can.")
    documents = serializers.IntegerField(allow_null=True, help_text="Once its files are read.")
    has_changed = serializers.BooleanField(help_text="Since its files were last read.")


class Corpus(Shape):
    name = serializers.CharField()
    path = serializers.CharField()
    dataset = serializers.CharField()
    hints = serializers.JSONField()
    all_projects = serializers.BooleanField()
    projects = serializers.SerializerMethodField(help_text="Those that may use it.")
    attached_to = serializers.SerializerMethodField()
    condition = serializers.SerializerMethodField()

    def get_projects(self, corpus: corpora.Corpus) -> list[str]:
        return sorted(each.slug for each in corpus.projects.all() if not each.deleted)

    def get_attached_to(self, corpus: corpora.Corpus) -> list[str]:
        projects = (each.project for each in corpus.attachments.all())
        return sorted(each.slug for each in projects if not each.deleted)

    @extend_schema_field(CorpusCondition)
    def get_condition(self, corpus: corpora.Corpus) -> Any:
        return registering.condition_of(corpus)._asdict()


class ProjectCorpus(Shape):
    name = serializers.CharField(allow_null=True, help_text="Of the one that is attached.")
    warning = serializers.CharField(help_text="If it is withdrawn, unreadable or changed.")
    allowed = serializers.ListField(child=serializers.CharField(), help_text="Those on offer.")


@extend_schema(tags=TAGS)
class Corpora(AdministratorView):
    @extend_schema(
        summary="List the registered corpora", parameters=PAGING, responses=paged(Corpus)
    )
    def get(self, request: Request) -> Response:
        return self.page(registering.all_corpora(), Corpus)

    @extend_schema(summary="Register a corpus", request=CorpusInput, responses={201: Corpus})
    def post(self, request: Request) -> Response:
        return Response(Corpus(registering.register(**self.read(CorpusInput))).data, status=201)


@extend_schema(tags=TAGS)
class OneCorpus(AdministratorView):
    @extend_schema(summary="A registered corpus", operation_id="corpus", responses=Corpus)
    def get(self, request: Request, name: str) -> Response:
        return Response(Corpus(registering.find_corpus(name)).data)

    @extend_schema(
        summary="Change where a corpus is, or who may use it",
        request=CorpusChange,
        responses=Corpus,
    )
    def patch(self, request: Request, name: str) -> Response:
        corpus = registering.find_corpus(name)
        changed = registering.save(corpus, **self.read(CorpusChange, partial=True))
        return Response(Corpus(changed).data)

    @extend_schema(summary="Remove a corpus; fetched texts stay", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        registering.remove(registering.find_corpus(name))
        return Response(status=204)


@extend_schema(tags=TAGS)
class Attached(ProjectView):
    rules = dict.fromkeys(["GET", "PUT", "DELETE"], Permission.MANAGE)

    @extend_schema(summary="The project's corpus, and those on offer", responses=ProjectCorpus)
    def get(self, request: Request, slug: str) -> Response:
        corpus = corpus_of(self.project)
        return Response(
            {
                "name": corpus and corpus.name,
                "warning": warning_about(self.project),
                "allowed": [each.name for each in allowed_in(self.project)],
            }
        )

    @extend_schema(
        summary="Attach a corpus, and fetch the text that items wait for",
        request=AttachInput,
        responses={202: Accepted},
    )
    def put(self, request: Request, slug: str) -> Response:
        return accepted(attaching.attach(self.member, **self.read(AttachInput)))

    @extend_schema(summary="Detach the corpus; fetched texts stay", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        attaching.detach(self.member)
        return Response(status=204)


@extend_schema(tags=TAGS)
class UpdateTexts(ProjectView):
    rules = {"POST": Permission.MANAGE}
    previews = ("POST",)

    @extend_schema(
        summary="Bring the fetched texts up to date",
        request=None,
        parameters=[PREVIEW],
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        if self.is_preview:
            return previewed(attaching.consequences_of_updating(self.member))
        return accepted(attaching.request_update(self.member))
