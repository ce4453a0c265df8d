from experiments.studies.definition.base import Section


class Bonus(Section):
    pass
