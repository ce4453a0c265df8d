import csv

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from aggregation import as_table
from experiments.analysis.importing import import_answers
from experiments.analysis.parcels import Parcel
from experiments.analysis.runs import carry_out
from experiments.studies.teams import first_team
from tests.support.forms import Visitor
from tests.support.studies import NUMBER, crowd, make_study

pytestmark = pytest.mark.django_db(transaction=True)


def crowd_that_halves():
    truths = {f"q{n}": 10.0 * n for n in range(1, 21)}
    rows = [(key, who, truth / 2) for key, truth in truths.items() for who in "abc"]
    questions = pd.DataFrame({"question": list(truths), "truth": truths.values(), "kind": "number"})
    answers = pd.DataFrame(rows, columns=["question", "participant", "answer"])
    table = as_table(answers, questions=questions.assign(scale="log"))
    return import_answers(team=first_team(), slug="past", parcel=Parcel(table), by="Ada")[0]


def learning(client, study, **fields):
    """Submit a form, let a worker do the run, and give the page and the run's address."""
    visitor = Visitor(client, f"/admin/studies/{study.slug}/learning/").submit(**fields)
    assert "Waiting for a worker" in visitor.text
    run = study.runs.latest("pk")
    carry_out(run.pk)
    return visitor.reload().text, f"{visitor.address}{run.pk}/"


def test_what_is_fitted_on_one_study_answers_another_directly_or_through_its_file(owner):
    past, new = crowd_that_halves(), make_study(NUMBER)
    crowd(new, [40, 40, 40])
    _, fitted = learning(owner, past, method="debiased")
    file = SimpleUploadedFile("saved.json", owner.get(f"{fitted}file/").content)
    for source in ({"fit": past.runs.get().pk}, {"file": file}):
        _, applied = learning(owner, new, **source)
        [row] = csv.DictReader(owner.get(f"{applied}?csv").text.splitlines())
        assert float(row["estimate"]) == pytest.approx(80, rel=0.02)
    assert "border" in owner.get(applied).text


def test_too_few_truths_and_a_wrong_file_are_explained(owner):
    study = make_study(NUMBER)
    crowd(study, [1, 2])
    text, _ = learning(owner, study, method="neural")
    assert ("failed" in text, "truth" in text) == (True, True)
    wrong = SimpleUploadedFile("notes.json", b"[]")
    page = Visitor(owner, "/admin/studies/study/learning/").submit(file=wrong)
    assert "not a saved aggregator" in page.text
