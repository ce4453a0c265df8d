import re

import pytest
from django.db import OperationalError, connection

from experiments.participation.models import Participant, Step
from experiments.studies.files.bundle import read_text
from experiments.studies.services import close_study, create_study, open_study
from experiments.studies.teams import first_team
from tests.support.forms import Visitor
from tests.support.studies import CHOICE, COLOURS, NUMBER, TRAP, crowd, make_study, png

pytestmark = pytest.mark.django_db


def start(client, study):
    return Visitor(client, f"{study.link}?new").submit()


def test_from_instructions_to_the_completion_code(client):
    study = make_study(instructions="Read *this*.", closing="Goodbye.")
    visitor = start(client, study)
    assert "Read this" in visitor.text
    assert "Step 2 of 2" in visitor.submit().text
    visitor.submit(answer="1,200 km")
    assert visitor.first_status == 303
    assert f"Goodbye. Your completion code {study.participants.get().label}" in visitor.text
    assert Step.objects.get(stage="answer").cells == {"answer": 1200}


def test_a_repeated_or_stale_form_changes_nothing_and_leads_to_the_current_page(client):
    visitor = start(client, make_study(NUMBER, NUMBER | {"id": "second"}))
    first_form = visitor.form
    visitor.submit(answer="1")
    for typed in ("2", "not a number"):
        assert "Step 2 of 2" in visitor.submit(answer=typed, form=first_form).text
    assert list(Step.objects.order_by("sequence").values_list("value", flat=True)) == ["1.0", ""]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("3,5", "comma or point in this number is ambiguous"),
        ("", "Enter a number."),
        ("nan", "Enter a number in digits"),
        ("-1", "Enter 0 or more."),
        ('"><b>', "Enter a number in digits"),
    ],
)
def test_a_faulty_number_is_kept_with_a_message_linked_to_its_field(client, typed, message):
    visitor = start(client, make_study()).submit(answer=typed)
    [field] = visitor.form.fields["answer"]
    assert (visitor.first_status, field["value"] or "") == (422, typed)
    assert re.search(rf'href="#{field["id"]}">[^<]*{message}', visitor.page.html)
    assert Step.objects.get().state == "issued"


def test_a_german_study_reads_and_shows_german_numbers(client):
    study = make_study(language="de", protocol="resistant", social={"min_pool": 1})
    crowd(study, ["12.345"])
    visitor = start(client, study).submit(answer="1.200,5")
    assert "12.345 km" in visitor.text
    assert "1200,5 km" in visitor.text


def test_nothing_is_preselected_and_an_option_submits_its_text(client):
    visitor = start(client, make_study(CHOICE))
    assert [option["value"] for option in visitor.form.fields["answer"]] == ["yes", "no"]
    assert "answer" not in visitor.form.values
    assert "Choose one of the answers" in visitor.submit(answer="maybe").text


def test_nothing_of_the_truth_or_the_others_comes_before_the_private_answer(client):
    question = NUMBER | {"truth": 86421, "social": {"answers": [97531]}}
    study = make_study(question, CHOICE, protocol="combined")
    visitor = Visitor(client, study.link)
    for reply in ({}, {"answer": "5"}, {"predicted": "5"}, {"answer": "yes"}, {"predicted": "50"}):
        assert not re.search("86,?421|97,?531", visitor.page.html)
        visitor.submit(reply)
    assert "97,531 km" in visitor.text
    assert not re.search("86,?421", visitor.page.html)


def test_a_trap_looks_like_any_question_and_failing_it_shows_nothing(client):
    def pages(study):
        visitor = start(client, study)
        both = visitor.page.html + visitor.submit(answer="red").page.html
        return re.sub(r"P\w{10}|/p/\w+/", "", both)

    plain = make_study(COLOURS | {"text": TRAP["text"]}, slug="plain")
    assert pages(make_study(TRAP)) == pages(plain)


def test_the_revise_field_starts_empty_beside_the_first_answer_and_a_truthful_cue(client):
    study = make_study(protocol="resistant")
    crowd(study, [1, 2, 3, 4, 5])
    visitor = start(client, study).submit(answer="734")
    assert visitor.form.values["answer"] == ""
    assert "Your first answer: 734 km" in visitor.text
    assert "Median answer 3 km" in visitor.text
    assert "Based on: first answers of other participants (5)" in visitor.text


def test_a_waiting_page_moves_on_by_itself(client):
    study = make_study(protocol="resistant", social={"wait": 60, "min_pool": 1})
    visitor = start(client, study).submit(answer="1")
    assert int(visitor.response["Refresh"]) <= 2
    crowd(study, [9])
    assert "Median answer 9 km" in visitor.reload().text


def test_a_failed_save_shows_no_code_and_can_be_tried_again(client):
    visitor = start(client, make_study())

    def disk_full(execute, sql, *arguments):
        if sql.startswith("UPDATE") and "finished_at" in sql:
            raise OperationalError("disk full")
        return execute(sql, *arguments)

    with connection.execute_wrapper(disk_full):
        visitor.submit(answer="734")
    assert visitor.first_status == 503
    assert "completion code" not in visitor.text
    assert Step.objects.get().state == "issued"
    assert "completion code" in visitor.submit().text
    assert Step.objects.get().value == "734.0"


def test_after_closing_no_answer_is_taken_but_codes_stay(client):
    study = make_study()
    done, late = start(client, study).submit(answer="1"), start(client, study)
    close_study(study=study, by="Ada")
    assert (late.submit(answer="2").first_status, "is closed" in late.text) == (409, True)
    assert "completion code" in done.reload().text
    assert Step.objects.filter(state="answered").count() == 1


def test_researchers_text_stays_text(client):
    attack = "<script>alert(1)</script>"
    question = CHOICE | {"text": attack, "options": [attack, '"><i>']}
    study = make_study(question, title=attack, protocol="combined", social={"min_pool": 1})
    crowd(study, [attack])
    visitor = start(client, study)
    for reply in ({"answer": attack}, {"predicted": "5"}, {"answer": '"><i>'}):
        assert not re.search("<script|<i>", visitor.page.html)
        assert visitor.submit(reply).first_status == 303


def test_an_image_is_served_without_its_name(client):
    text = b"slug: s\ntitle: T\nquestions:\n- {id: a, text: T, kind: number, image: 412-beans.png}"
    file = read_text("s.yaml", text, lambda name: png())
    study = create_study(team=first_team(), spec=file.spec, pictures=file.pictures, by="Ada")
    open_study(study=study, by="Ada")
    html = start(client, study).page.html
    assert "beans" not in html
    assert client.get(re.search(r'<img src="([^"]+)', html)[1]).content == png()


def test_pages_are_not_cached_and_keep_their_address_to_themselves(client):
    response = start(client, make_study()).response
    assert response["Cache-Control"] == "no-store"
    assert response["Referrer-Policy"] == "strict-origin"
    assert "default-src 'none'" in response["Content-Security-Policy"]


def test_no_address_is_stored(client):
    client.defaults["REMOTE_ADDR"] = "127.4.5.6"
    start(client, make_study()).submit(answer="1")
    assert "127.4.5.6" not in str([*Participant.objects.values(), *Step.objects.values()])
