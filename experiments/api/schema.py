"""What the OpenAPI schema needs beyond each view's own description."""

from __future__ import annotations

from typing import Any

from drf_spectacular.openapi import AutoSchema

from experiments.api.errors import MEANINGS
from experiments.studies.definition import StudySpec

STUDY_DEFINITION = {"$ref": "#/components/schemas/StudySpec"}
_ERROR = {
    "type": "object",
    "required": ["detail"],
    "properties": {"detail": {"type": "string"}, "errors": {"description": "By field or key."}},
}


class Schema(AutoSchema):
    def get_operation(self, *arguments: Any) -> dict[str, Any] | None:
        if (operation := super().get_operation(*arguments)) is None:
            return None
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for status, meaning in MEANINGS.items():
            operation["responses"].setdefault(status, {"description": meaning, "content": content})
        return operation


def add_study_schema(result: dict[str, Any], **ignored: Any) -> dict[str, Any]:
    """A study's definition is described by the very models that check it."""
    study = StudySpec.model_json_schema(ref_template="#/components/schemas/{model}")
    result["components"]["schemas"] |= study.pop("$defs") | {"StudySpec": study, "Error": _ERROR}
    return result
