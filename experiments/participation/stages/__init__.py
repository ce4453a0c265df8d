"""A protocol is a list of stages. Each stage is one module here, with a template of its name."""

from experiments.participation.stages.answer import Answer
from experiments.participation.stages.base import Reply, Skip, Stage, Turn, Wait
from experiments.participation.stages.compare import Compare
from experiments.participation.stages.instructions import Instructions
from experiments.participation.stages.predict import Predict
from experiments.participation.stages.questionnaires import Questionnaire, Screening
from experiments.participation.stages.revise import Revise

STAGES: dict[str, Stage] = {
    stage.name: stage()
    for stage in (Screening, Instructions, Answer, Predict, Revise, Compare, Questionnaire)
}

__all__ = ["STAGES", "Reply", "Skip", "Stage", "Turn", "Wait"]
