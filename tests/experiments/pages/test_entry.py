import pytest
from django.test import Client

from experiments.studies.services import close_study
from tests.support.forms import Visitor
from tests.support.studies import CHOICE, NUMBER, crowd, make_study

pytestmark = pytest.mark.django_db


class Cookieless(Client):
    def request(self, **request):
        self.cookies.clear()
        return super().request(**request)


def test_opening_the_link_enrols_nobody(client):
    study = make_study(consent="You may **stop** at any time.", capacity=1)
    assert client.head(study.link).status_code == 200
    assert "<strong>stop</strong>" in Visitor(client, study.link).page.html
    assert not study.participants.exists()


def test_declining_stores_nothing(client):
    study = make_study()
    assert "not been enrolled" in Visitor(client, study.link).submit(decline="1").text
    assert not study.participants.exists()


def test_one_consent_form_enrols_once_even_when_that_fills_the_study():
    study = make_study(capacity=1)
    form = Visitor(Cookieless(), study.link).form.values
    addresses = {Cookieless().post(study.link, form)["Location"] for _ in range(3)}
    assert addresses == {study.participants.get().link}


def test_a_made_up_or_foreign_consent_form_enrols_nobody(client):
    study, other = make_study(), make_study(slug="other")
    for form in ({}, {"ticket": "abc:def"}, Visitor(client, other.link).form.values):
        assert client.post(study.link, form).status_code == 400
    assert not study.participants.exists()


def test_people_without_cookies_behind_one_address_are_not_mixed_up():
    study = make_study()
    client = Cookieless(enforce_csrf_checks=True)
    visitors = [Visitor(client, study.link).submit() for _ in range(30)]
    for number, visitor in enumerate(visitors):
        visitor.submit(answer=str(number))
    people = study.participants.order_by("pk")
    assert [float(person.steps.get().value) for person in people] == list(range(30))


def test_the_link_offers_each_study_to_continue_or_a_fresh_start(client):
    first, second = make_study(NUMBER, CHOICE), make_study(CHOICE, slug="other")
    Visitor(client, first.link).submit().submit(answer="5")
    assert "Step 2 of 2" in Visitor(client, first.link).submit().text
    assert "I agree" in Visitor(client, second.link).text
    assert "Step 1 of 2" in Visitor(client, f"{first.link}?new").submit().text
    assert client.cookies["participant"]["path"] == first.link


def test_unopened_full_closed_and_unknown_studies_have_clear_pages(client):
    assert "not started yet" in Visitor(client, make_study(slug="draft", opened=False).link).text
    study = make_study(capacity=1)
    too_late = Visitor(client, study.link)
    crowd(study, [1])
    assert "is full" in too_late.submit().text
    assert "is full" in Visitor(client, study.link).text
    close_study(study=study, by="Ada")
    assert "is closed" in Visitor(client, study.link).text
    for address in ("/s/unknown/", "/p/unknown/"):
        assert "Page not found" in Visitor(client, address).text
