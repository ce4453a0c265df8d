from decimal import Decimal

import pytest

from aggregation import InputError
from experiments.participation.simulation import simulate_participants
from experiments.recruitment import pay
from experiments.recruitment.erasure import erase_participant
from experiments.studies.definition import InvalidStudy
from experiments.studies.services import close_study, open_study
from experiments.studies.truths import set_truths
from tests.support.forms import Visitor
from tests.support.studies import CHOICE, NUMBER, TRAP, crowd, make_study

pytestmark = pytest.mark.django_db
BONUS = {"rule": "tolerance", "maximum": "1.00", "budget": "10"}
KNOWN = NUMBER | {"truth": 100}, CHOICE | {"truth": "no"}


def amounts(study):
    return [str(line.amount) for line in pay.propose(study).lines]


def approve(study):
    close_study(study=study, by="Ada")
    return pay.approve(study=study, digest=pay.propose(study).digest, by="Ada")


def test_only_real_people_who_finished_are_paid_and_a_knowledge_trap_costs_nothing():
    knowledge = TRAP | {"trap": "knowledge"}
    study = make_study(*KNOWN, knowledge, bonus=BONUS, exclusion={"knowledge_failures": 1})
    simulate_participants(study=study, count=2)
    crowd(study, [(100, "no", "red"), (105, "yes", "blue"), (1, "yes", "blue"), (100, "no")])
    assert amounts(study) == ["1.00", "0.50", "0.00"]


@pytest.mark.parametrize(
    ("answers", "paid"), [("first", "0.00"), ("last", "1.00"), ("both", "0.50")]
)
def test_the_rule_says_which_answers_count(answers, paid):
    revised = {"protocol": "resistant", "social": {"show": "none"}}
    study = make_study(KNOWN[0], bonus=BONUS | {"answers": answers}, **revised)
    crowd(study, [(5, 100)])
    assert amounts(study) == [paid]


def test_the_truth_serum_needs_no_truth():
    study = make_study(
        CHOICE, protocol="surprisingly_popular", bonus=BONUS | {"rule": "truth_serum"}
    )
    crowd(study, [(vote, {"predicted": share}) for vote, share in [("yes", 90)] * 2 + [("no", 60)]])
    assert amounts(study) == ["0.00", "0.00", "1.00"]


def test_bonuses_shrink_together_to_fit_the_budget_which_erasure_does_not_refill():
    study = make_study(*KNOWN, bonus=BONUS | {"budget": "2"})
    first = crowd(study, [(100, "no"), (100, "no"), (100, "yes")])[0]
    assert amounts(study) == ["0.80", "0.80", "0.40"]
    approve(study)
    erase_participant(participant=first, by="Ada")
    open_study(study=study, by="Ada")
    crowd(study, [(100, "no")])
    assert amounts(study) == ["0.00"]


def test_only_what_was_reviewed_is_approved_and_nobody_is_paid_twice():
    study = make_study(NUMBER, KNOWN[1], bonus=BONUS)
    paid, zero, withheld = crowd(study, [(100, "no"), (1, "yes"), (100, "no")])
    seen = pay.propose(study)
    assert seen.without_truth == ["border"]
    with pytest.raises(InputError, match="Close the study"):
        pay.approve(study=study, digest=seen.digest, by="Ada")
    close_study(study=study, by="Ada")
    set_truths(study=study, truths={"border": "1"}, by="Ada")
    with pytest.raises(InputError, match="have changed"):
        pay.approve(study=study, digest=seen.digest, by="Ada")
    set_truths(study=study, truths={"border": "100"}, by="Ada")
    pay.set_withheld(participant=withheld, withheld=True, by="Ada")
    study.refresh_from_db()
    assert list(pay.bulk_rows(approve(study))) == [(paid.label, "1.00")]
    with pytest.raises(InputError, match="nobody left"):
        approve(study)
    with pytest.raises(InputError, match="approved already"):
        pay.set_withheld(participant=zero, withheld=False, by="Ada")
    pay.set_withheld(participant=withheld, withheld=False, by="Ada")
    assert list(pay.bulk_rows(approve(study))) == [(withheld.label, "1.00")]
    assert pay.propose(study).approved == Decimal(2)


def test_participants_are_told_the_rule_before_they_agree(client):
    study = make_study(*KNOWN, bonus=BONUS | {"currency": "eur", "within": 5}, language="de")
    text = Visitor(client, study.link).text
    assert all(part in text for part in ("bis zu 1,00 €", "höchstens 5 %", "zusammen 10,00 €"))


@pytest.mark.parametrize(
    ("bonus", "reason"),
    [
        ({"rule": "truth_serum"}, "No question"),
        ({"rule": "accuracy"}, "both min and max"),
        ({"maximum": "-1"}, "greater than 0"),
        ({"maximum": "0.001"}, "decimal places"),
        ({"maximum": "11"}, "less than one person"),
    ],
)
def test_rules_that_cannot_be_kept_are_refused(bonus, reason):
    with pytest.raises(InvalidStudy, match=reason):
        make_study(NUMBER | {"min": None}, bonus=BONUS | bonus)


def test_missing_truths_stop_an_approval_and_the_withheld_keep_their_part_of_the_budget():
    study = make_study(KNOWN[0], CHOICE, bonus=BONUS | {"budget": "1.50"})
    people = crowd(study, [(100, "no")] * 3)
    with pytest.raises(InputError, match="missing truths"):
        approve(study)
    pay.set_withheld(participant=people[0], withheld=True, by="Ada")
    study.refresh_from_db()
    pay.approve(study=study, digest=pay.propose(study).digest, by="Ada", without_truths=True)
    pay.set_withheld(participant=people[0], withheld=False, by="Ada")
    assert (amounts(study), pay.propose(study).approved) == (["0.50"], 1)


def test_remembered_scores_follow_truths_and_newcomers():
    study = make_study(KNOWN[0], bonus=BONUS)
    crowd(study, [100, 500])
    assert amounts(study) == amounts(study) == ["1.00", "0.00"]
    set_truths(study=study, truths={NUMBER["id"]: "500"}, by="Ada")
    assert amounts(study) == ["0.00", "1.00"]
    crowd(study, [500])
    assert amounts(study) == ["0.00", "1.00", "1.00"]
