"""Change a study's definition, with all that follows for those who have taken it."""

from __future__ import annotations

from experiments.participation.exclusion import apply_rules
from experiments.participation.models import TRIALS, Pool
from experiments.studies.changes import log_change
from experiments.studies.database import delete_in_batches
from experiments.studies.definition import InvalidStudy, StudySpec
from experiments.studies.definition.freezing import frozen_changes
from experiments.studies.design import design_of
from experiments.studies.files import StudyFile
from experiments.studies.models import Study, Team
from experiments.studies.services import NO_PICTURES, Pictures, create_study, store_definition


def revise_study(
    *, study: Study, spec: StudySpec, by: str, pictures: Pictures = NO_PICTURES
) -> None:
    before = design_of(study).spec
    store_definition(study=study, spec=spec, by=by, pictures=pictures)
    if any(frozen_changes(before, spec)):
        # Only a draft gets here; its previews and simulated people took a study that is gone.
        _delete_trials(study)
    if spec.exclusion != before.exclusion:
        apply_rules(study)


def remove_trials(*, study: Study, by: str) -> None:
    _delete_trials(study)
    study.update()
    log_change(study, by=by, topic="study", text="Removed the previews and the simulated crowd.")


def load_study(*, file: StudyFile, team: Team, by: str, existing: Study | None) -> Study:
    """Store a study file as a new study, or as the new definition of an existing one."""
    try:
        if existing is None or existing.imported:
            return create_study(team=team, spec=file.spec, pictures=file.pictures, by=by)
        spec = _with_stored_truths(file.spec, existing) if existing.frozen else file.spec
        revise_study(study=existing, spec=spec, pictures=file.pictures, by=by)
    except InvalidStudy as error:
        raise file.refusal(error.problems) from error
    return existing


def _delete_trials(study: Study) -> None:
    delete_in_batches(study.participants.filter(source__in=TRIALS))
    for theirs in (study.groups, study.ideas, study.quotas):
        delete_in_batches(theirs.exclude(pool=Pool.REAL))


def _with_stored_truths(spec: StudySpec, study: Study) -> StudySpec:
    """A file without a truth must not erase one that was entered in the admin."""
    stored = {q.id: q.truth for q in design_of(study).spec.questions if q.truth}
    questions = tuple(
        q.model_copy(update={"truth": stored[q.id]}) if q.id in stored and not q.truth else q
        for q in spec.questions
    )
    return spec.model_copy(update={"questions": questions})
