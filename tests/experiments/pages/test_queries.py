"""The statements that an answer costs. Each one more is felt by every participant."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.forms import Visitor
from tests.support.studies import CHOICE, NUMBER, crowd, make_study


def statements(visitor, answer):
    with CaptureQueriesContext(connection) as made:
        visitor.submit(answer=answer)
    return len([query for query in made if "SAVEPOINT" not in query["sql"]])


@pytest.mark.django_db
@pytest.mark.parametrize("others", [1, 25])
def test_an_answer_and_its_next_page_cost_a_fixed_few_statements(client, others):
    study = make_study(NUMBER, CHOICE, protocol="resistant", social={"min_pool": 1})
    crowd(study, [(5, "no")] * others)
    visitor = Visitor(client, study.link).submit()
    # Two more to make a cue; the closing page needs no step.
    assert [statements(visitor, answer) for answer in ("7", "yes", "6", "no")] == [6, 8, 8, 6]
