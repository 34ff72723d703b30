from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from judging import queue
from judging.api.assignments import AssignmentView
from judging.models import questions as models
from judging.questions import answering, asking, inputs
from projects.access import Permission
from projects.web.api import PAGING, Pages, ProjectView, Shape, paged, validated

TAGS = ["Questions"]


class OwnQuestion(Shape):
    id = serializers.CharField(source="public_id")
    topic = serializers.CharField(source="topic.key")
    text = serializers.CharField()
    asked = serializers.DateTimeField()
    state = serializers.ChoiceField(models.QuestionState.choices)
    guidance = serializers.CharField(help_text="What was added to the topic's guidance.")
    reply = serializers.CharField(help_text="A note for the asker alone.")


class Question(OwnQuestion):
    doc = serializers.CharField(
        allow_null=True,
        help_text="What the asker had open. Null where that would not leave the caller blind.",
    )
    judgments_before = serializers.IntegerField(
        allow_null=True, help_text="How many the topic had when the guidance was added."
    )


class UnreadAnswer(Shape):
    id = serializers.CharField(source="public_id", help_text="The question's.")
    topic = serializers.CharField(source="topic.key")
    guidance = serializers.CharField(help_text="Empty if the caller's own question was closed.")


@extend_schema(tags=TAGS)
class Ask(AssignmentView):
    @extend_schema(
        summary="Ask about its topic",
        request=inputs.QuestionInput,
        responses={200: OwnQuestion, 201: OwnQuestion},
    )
    def post(self, request: Request, id: UUID) -> Response:
        assignment = queue.find_assignment(self.member, id, or_retired=True)
        question, is_new = asking.ask(assignment, **self.read(inputs.QuestionInput))
        return Response(OwnQuestion(question).data, status=201 if is_new else 200)


@extend_schema(tags=TAGS)
class MyQuestions(ProjectView):
    rules = {"GET": Permission.JUDGE}

    @extend_schema(
        summary="My questions, oldest first", parameters=PAGING, responses=paged(OwnQuestion)
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(asking.asked_by(self.member), OwnQuestion)


@extend_schema(tags=TAGS)
class UnreadAnswers(ProjectView):
    rules = {"GET": Permission.JUDGE, "POST": Permission.JUDGE}

    @extend_schema(
        summary="What I have not read: new guidance on my topics, and my questions' outcomes",
        parameters=PAGING,
        responses=paged(UnreadAnswer),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(asking.unread_by(self.member), UnreadAnswer)

    @extend_schema(
        summary="Mark some as read", request=inputs.ReadAnswersInput, responses={204: None}
    )
    def post(self, request: Request, slug: str) -> Response:
        asking.mark_read(self.member, **self.read(inputs.ReadAnswersInput))
        return Response(status=204)


@extend_schema(tags=TAGS)
class _AnsweringView(ProjectView):
    def shaped(self, question: models.Question) -> Any:
        item = answering.item_shown(self.member, question)
        return {
            **OwnQuestion(question).data,
            "doc": item and item.doc,
            "judgments_before": question.judgments_before,
        }


class Questions(_AnsweringView):
    rules = {"GET": Permission.ADVISE}

    @extend_schema(
        summary="Assessors' questions, oldest first",
        parameters=[inputs.QuestionFilter, *PAGING],
        responses=paged(Question),
    )
    def get(self, request: Request, slug: str) -> Response:
        asked, pages = validated(inputs.QuestionFilter, request.query_params), Pages()
        shown: Any = pages.paginate_queryset(answering.listed(self.member, **asked), request)
        return pages.get_paginated_response([self.shaped(each) for each in shown])


class Answer(_AnsweringView):
    rules = {"POST": Permission.ADVISE}

    @extend_schema(
        summary="Answer it, by adding to its topic's guidance",
        description="409 if it has been answered otherwise, or closed.",
        request=inputs.AnswerInput,
        responses=Question,
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        answering.find_question(self.member, id)
        said = self.read(inputs.AnswerInput)
        return Response(self.shaped(answering.answer(self.member, id, **said)))


class Close(_AnsweringView):
    rules = {"POST": Permission.ADVISE}

    @extend_schema(
        summary="Close it without guidance", request=inputs.ClosingInput, responses=Question
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        said = self.read(inputs.ClosingInput)
        return Response(self.shaped(answering.close(self.member, id, **said)))
