"""A stored study's definition, ready for use and cached by its revision."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from experiments.studies.database import snapshot
from experiments.studies.definition import QuestionSpec, StudySpec
from experiments.studies.models import Image, Study
from experiments.studies.wording import Words


@dataclass(frozen=True, eq=False)
class Design:
    """What a study asks.

    Attributes:
        spec: The definition as written. An imported study's has no questions.
        questions: By database key and in the file's order, with all that they inherit filled in.
        images: By name, without their content.
    """

    study_id: int
    spec: StudySpec
    questions: dict[int, QuestionSpec]
    images: dict[str, Image]
    words: Words


def design_of(study: Study) -> Design:
    return design_at(study.pk, study.revision)


@lru_cache(maxsize=64)
def design_at(study_id: int, revision: UUID) -> Design:
    with snapshot():
        study = Study.including_hidden.get(pk=study_id)
        rows = {} if study.imported else dict(study.questions.values_list("pk", "definition"))
        images = {image.name: image for image in study.images.defer("content")}
    spec = StudySpec.model_validate({**study.definition, "questions": list(rows.values())})
    questions = dict(zip(rows, map(spec.resolved, spec.questions), strict=True))
    return Design(study_id, spec, questions, images, Words(spec.language, spec.wording))
