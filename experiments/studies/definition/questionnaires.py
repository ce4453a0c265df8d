from experiments.studies.definition.base import Section


class Item(Section):
    pass


class ScreeningItem(Item):
    pass
