import csv
import re
from html import unescape

import pytest
from django.test import Client

from experiments.recruitment.models import Identity
from experiments.studies.definition import InvalidStudy
from experiments.studies.models import Team
from tests.support.forms import Visitor
from tests.support.studies import CHOICE, NUMBER, TRAP, make_study

pytestmark = pytest.mark.django_db
PID = "5f1e2d3c4b5a69788796a5b4"
PROLIFIC = {
    "panel": "prolific",
    "completion_code": "DONE",
    "declined_code": "NOPE",
    "screened_out_code": "OUT",
    "failed_attention_code": "FAIL",
}
RETURN = "https://app.prolific.com/submissions/complete?cc="
CREDIT = "https://uni.example/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code="
ADULT = {"id": "adult", "text": "Are you 18 or older?", "options": ["yes", "no"], "accept": ["yes"]}


def arrive(study, query=f"PROLIFIC_PID={PID}&STUDY_ID=s1&SESSION_ID=x1", client=None):
    """A visitor on a device that has not been used before."""
    return Visitor(client or Client(), f"{study.link}?{query}")


def way_out(visitor):
    code = re.search(r'id="completion-code">([^<]*)', visitor.page.html)
    address = re.search(r'href="(http[^"]*)"', visitor.page.html)
    return code and code[1], address and unescape(address[1])


def test_a_panel_member_takes_part_once_resumes_elsewhere_and_returns_with_the_code():
    study = make_study(NUMBER, CHOICE, recruitment=PROLIFIC)
    first, second_tab = arrive(study), arrive(study)
    assert not Identity.objects.exists()
    first.submit().submit(answer="5")
    assert "Step 2 of 2" in second_tab.submit().text
    elsewhere = arrive(study, f"prolific_pid={PID.upper()}").submit(answer="no")
    assert way_out(elsewhere) == way_out(arrive(study)) == ("DONE", f"{RETURN}DONE")
    identity = study.participants.get().identity
    assert (identity.name, identity.details) == (PID, {"STUDY_ID": "s1", "SESSION_ID": "x1"})


@pytest.mark.parametrize(
    "query", ["", "PROLIFIC_PID=", "PROLIFIC_PID={{%PROLIFIC_PID%}}", "PROLIFIC_PID==1,9"]
)
def test_a_link_without_a_sound_identifier_lets_nobody_in(query):
    study = make_study(recruitment=PROLIFIC)
    assert "link is incomplete" in arrive(study, query).text
    assert Client().post(f"{study.link}?{query}").status_code == 409
    assert not study.participants.exists()


def test_declining_and_being_screened_out_have_their_own_codes_and_free_the_place():
    study = make_study(recruitment=PROLIFIC, screening=[ADULT], capacity=1)
    assert way_out(arrive(study).submit(decline="1")) == ("NOPE", f"{RETURN}NOPE")
    assert way_out(arrive(study).submit().submit(answer="no")) == ("OUT", f"{RETURN}OUT")
    assert way_out(arrive(study))[0] == "OUT"
    assert "How long" in arrive(study, "PROLIFIC_PID=other").submit().submit(answer="yes").text


@pytest.mark.parametrize(
    ("replies", "settings", "code"),
    [
        (["red", "blue", "red"], {}, "DONE"),
        (["red", "red", "blue"], {}, "FAIL"),
        (["red", "blue", "blue"], {"failed_attention_after": 1, "minutes": 3}, "FAIL"),
        (["red", "red", "red"], {"failed_attention_code": ""}, "DONE"),
    ],
)
def test_the_failed_attention_code_has_its_own_threshold_and_ignores_knowledge(
    replies, settings, code
):
    traps = TRAP, TRAP | {"id": "second"}, TRAP | {"id": "known", "trap": "knowledge"}
    study = make_study(*traps, recruitment=PROLIFIC | settings, exclusion={"knowledge_failures": 1})
    visitor = arrive(study).submit()
    for reply in replies:
        visitor.submit(answer=reply)
    assert study.participants.get().excluded
    assert way_out(visitor)[0] == code


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (PROLIFIC | {"failed_attention_after": 1, "minutes": 5}, "two failures"),
        (PROLIFIC | {"declined_code": "DONE"}, "cannot be told apart"),
        ({"panel": "prolific"}, "completion_code"),
        ({"panel": "sona"}, "client-side completion URL"),
        ({"return_url": "javascript:alert(1)"}, "https://"),
        ({"exclude_studies": ["earlier"]}, "who took another study"),
    ],
)
def test_settings_that_would_wrong_participants_are_refused(settings, reason):
    with pytest.raises(InvalidStudy, match=reason):
        make_study(recruitment=settings)


def test_connect_returns_only_those_who_completed_to_its_completion_address():
    study = make_study(recruitment=PROLIFIC | {"panel": "cloudresearch"})
    link = "participantId=ABC123&assignmentId=A&projectId=P"
    assert way_out(arrive(study, link).submit(decline="1")) == ("NOPE", None)
    address = way_out(arrive(study, link).submit().submit(answer="1"))[1]
    assert address == "https://connect.cloudresearch.com/participant/project/DONE/complete"


def test_a_sona_code_alone_opens_nobodys_pages():
    study = make_study(NUMBER, CHOICE, recruitment={"panel": "sona", "return_url": f"{CREDIT}XXXX"})
    waiting_guesser, own = arrive(study, "id=1234"), arrive(study, "id=1234").submit()
    own.submit(answer="5")
    token = study.participants.get().token
    for guesser in (
        arrive(study, "id=01234"),
        waiting_guesser.submit(),
        waiting_guesser.submit(code="A"),
    ):
        assert token not in guesser.address + guesser.page.html
        assert "enter the code" in guesser.text
    assert "Step 2 of 2" in arrive(study, "id=1234", own.client).text
    code = re.search(r'id="resume-code">([^<]*)', own.page.html)[1]
    elsewhere = arrive(study, "id=1234").submit(code=code.lower().replace("-", " "))
    assert way_out(elsewhere.submit(answer="no"))[1] == f"{CREDIT}1234"
    assert study.participants.count() == 1


def test_an_invitation_is_used_up_by_agreeing_and_by_nothing_else(owner):
    study = make_study(NUMBER, CHOICE, recruitment={"panel": "invitations"})
    page = Visitor(owner, "/admin/studies/study/recruitment/")
    page.submit(names="=a@example.org\n=A@example.org", unnamed="1")
    listed = list(csv.DictReader(owner.get(f"{page.address}invitations/").text.splitlines()))
    assert [row["name"] for row in listed] == ["'=a@example.org", ""]
    query = listed[0]["link"].partition("?")[2]
    arrive(study, query).submit(decline="1")
    arrive(study, query).submit().submit(answer="5")
    assert "Step 2 of 2" in arrive(study, query).text
    assert "link is incomplete" in arrive(study, f"{query}x").text
    assert study.participants.count() == 1


def test_those_who_took_an_earlier_study_of_the_same_team_are_kept_out():
    arrive(make_study(slug="earlier", recruitment=PROLIFIC)).submit()
    later = PROLIFIC | {"exclude_studies": ["earlier"]}
    study = make_study(recruitment=later)
    assert way_out(arrive(study))[0] == "OUT"
    assert "I agree" in arrive(study, "PROLIFIC_PID=other").text
    foreign = make_study(slug="foreign", recruitment=later, team=Team.objects.create(name="Other"))
    assert "I agree" in arrive(foreign).text
