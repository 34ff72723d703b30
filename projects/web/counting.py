"""Paging through a list that is counted only a little past the page that is asked for."""

from contextlib import suppress
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.counting import FURTHEST, Counted
from projects.web.api import Pages, Shape, paged
from projects.web.pages import ROWS_PER_PAGE


class _Paginator(Paginator):  # type: ignore[type-arg]
    """Any other list is counted in full."""

    def validate_number(self, number: Any) -> int:
        with suppress(TypeError, ValueError):
            self.reach_to(int(number) * self.per_page)
        return super().validate_number(number)

    def reach_to(self, rows: int) -> None:
        # Only before it is counted: the link to the next page comes through here too.
        if isinstance(self.object_list, Counted) and "count" not in vars(self):
            self.object_list.reach_to(rows)

    @property
    def has_more(self) -> bool:
        return isinstance(self.object_list, Counted) and self.object_list.has_more


class CountedPages(Pages):
    django_paginator_class = _Paginator

    def get_page_number(self, request: Request, paginator: Any) -> Any:
        if request.query_params.get(self.page_query_param) in self.last_page_strings:
            paginator.reach_to(FURTHEST)
        return super().get_page_number(request, paginator)

    def get_paginated_response(self, data: Any) -> Response:
        response, page = super().get_paginated_response(data), self.page
        response.data["count_is_exact"] = not (page and page.paginator.has_more)  # type: ignore[attr-defined]
        return response


def counted_page(request: HttpRequest, rows: Any) -> "Page[Any]":
    return _Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def counted_response(request: Request, rows: Any, shape: type[Shape]) -> Response:
    pages = CountedPages()
    shown = pages.paginate_queryset(rows, request)
    return pages.get_paginated_response(shape(shown, many=True).data)


def counted_pages_of(shape: type[Shape]) -> Any:
    """For the OpenAPI schema."""
    meaning = "If false, there are at least `count`. Follow `next` to get them all."
    return paged(shape, count_is_exact=serializers.BooleanField(help_text=meaning))
