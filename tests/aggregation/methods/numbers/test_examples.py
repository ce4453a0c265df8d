import doctest
import importlib
import pkgutil

import pytest

from aggregation.methods import numbers
from aggregation.methods.numbers.example import crowd_of

MODULES = [
    importlib.import_module(f"{numbers.__name__}.{module.name}")
    for module in pkgutil.iter_modules(numbers.__path__)
]


@pytest.mark.parametrize(
    "module",
    [module for module in MODULES if any(t.examples for t in doctest.DocTestFinder().find(module))],
    ids=lambda module: module.__name__,
)
def test_the_examples_in_docstrings_run(module):
    assert doctest.testmod(module, extraglobs={"crowd_of": crowd_of}).failed == 0
