"""Every list is paged the same way: `limit` and `offset` in, `results` and `next` out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param


class PageQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=10_000, default=100)
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


def checked(shape: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def page_of(
    name: str, item: serializers.Field, **more: serializers.Field
) -> serializers.Serializer:
    """The schema of a page of such items."""
    following = serializers.CharField(allow_null=True, help_text="The next page's address.")
    return inline_serializer(
        name, {"results": serializers.ListField(child=item), "next": following, **more}
    )


def paged(
    request: Request,
    items: Iterable[Any],
    shown: Callable[[Any], Any] = lambda item: item,
    **more: Any,
) -> Response:
    query = checked(PageQuery, request.query_params)
    start, stop = query["offset"], query["offset"] + query["limit"]
    # One more than asked for says whether there is a next page.
    window = (
        items[start : stop + 1] if isinstance(items, QuerySet) else islice(items, start, stop + 1)
    )
    found = list(window)
    following = replace_query_param(request.build_absolute_uri(), "offset", stop)
    results = [shown(item) for item in found[: query["limit"]]]
    return Response(
        {"results": results, "next": following if len(found) > len(results) else None, **more}
    )
