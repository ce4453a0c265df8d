"""Every list is paged the same way: `limit` and `offset` in, `results` and `next` out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import groupby, islice
from operator import itemgetter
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


def paged(request: Request, items: QuerySet[Any], shown: Callable[[Any], Any]) -> Response:
    query = checked(PageQuery, request.query_params)
    start, stop = query["offset"], query["offset"] + query["limit"]
    # One more than asked for says whether there is a next page.
    found = list(items[start : stop + 1])
    following = replace_query_param(request.build_absolute_uri(), "offset", stop)
    results = [shown(item) for item in found[: query["limit"]]]
    return Response({"results": results, "next": following if len(found) > len(results) else None})


class KeyedPageQuery(PageQuery):
    start = serializers.IntegerField(
        min_value=0, max_value=2**62, default=0, help_text="Where `offset` counts from; see `next`."
    )


def paged_by_key(
    request: Request, rows_from: Callable[[int], Iterable[tuple[int, Any]]], **more: Any
) -> Response:
    """A page of a long table. The next one's address names a key, so it need not read this one."""
    query = checked(KeyedPageQuery, request.query_params)
    placed = (
        (key, place, row)
        for key, rows in groupby(rows_from(query["start"]), itemgetter(0))
        for place, (_, row) in enumerate(rows)
    )
    found = list(islice(placed, query["offset"], query["offset"] + query["limit"] + 1))
    following = None
    if len(found) > query["limit"]:
        key, place, _ = found.pop()
        following = replace_query_param(request.build_absolute_uri(), "start", key)
        following = replace_query_param(following, "offset", place)
    return Response({"results": [row for *_, row in found], "next": following, **more})
