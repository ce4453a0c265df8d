"""What a definition's field holds, for code that is generated from the models."""

from __future__ import annotations

import types
from typing import Annotated, Any, TypeGuard, Union, get_args, get_origin

from experiments.studies.definition.base import Section


def bare_type(annotation: Any) -> Any:
    """A type without its constraints, and without None as an alternative."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return bare_type(arguments[0])
    if origin in (Union, types.UnionType):
        return bare_type(next(a for a in arguments if a is not type(None)))
    return annotation


def is_section(kind: Any) -> TypeGuard[type[Section]]:
    return isinstance(kind, type) and issubclass(kind, Section)
