"""Questions about the participant, one a page. A step's round is its item's place in the list."""

from experiments.participation.stages.base import Stage


class Questionnaire(Stage):
    name = "questionnaire"


class Screening(Stage):
    name = "screening"
