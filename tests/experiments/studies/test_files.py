import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregation import InputError
from experiments.studies.definition import InvalidStudy, validate
from experiments.studies.examples import examples
from experiments.studies.files import read_path, read_uploads, write_bundle, write_yaml
from experiments.studies.files.bundle import read_text
from tests.support.studies import CHOICE, NUMBER, png

HEAD = "slug: s\ntitle: Größe – “quiz”\nquestions:\n"
WITH_IMAGE = HEAD + "- {id: a, text: T, kind: number, image: img/map.png}\n"


def read(text):
    return read_text("study.yaml", text.encode()).spec


def problems(text):
    with pytest.raises(InvalidStudy) as refusal:
        read(text)
    return [(problem.line, problem.reason) for problem in refusal.value.problems]


def test_options_stay_the_text_that_was_typed():
    options = ["yes", "No", "on", "010", "1:30", "1.10", "null", "~"]
    listed = "".join(f"  - {option}\n" for option in options)
    spec = read(f"{HEAD}- id: 007\n  text: T\n  kind: choice\n  truth: null\n  options:\n{listed}")
    assert list(spec.questions[0].options) == options
    assert (spec.questions[0].id, spec.questions[0].truth) == ("007", "null")


def test_null_and_nothing_mean_not_set_elsewhere():
    question = read(
        HEAD + "- {id: a, text: T, kind: number, truth: null, max: ~, unit: }"
    ).questions[0]
    assert (question.truth, question.max, question.unit) == ("", None, "")


def test_every_fault_is_reported_at_once_with_its_line():
    found = problems("""\
slug: s
title: T
title: U
protocl: resistant
social:
  show: medain
questions:
  - id: a
    text: T
    kind: choice
    options: [x, y]
    truth: z
    shufle_options: true
  - id: a
    text: T
    kind: number
    trap: attention
  - id: b
    kind: number
    min: 5
    max: 1
""")
    expected = [
        (3, "Duplicate key"),
        (4, "Did you mean “protocol”?"),
        (6, "Did you mean “median”?"),
        (12, "not one of the options"),
        (13, "Did you mean “shuffle_options”?"),
        (14, "Duplicate id"),
        (17, "A trap needs a truth"),
        (18, "“text” is required"),
        (21, "must be above"),
    ]
    assert [line for line, _ in found] == [line for line, _ in expected]
    assert all(part in reason for (_, reason), (_, part) in zip(found, expected, strict=True))


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (CHOICE | {"options": ["one"]}, "two options"),
        (CHOICE | {"options": ["Yes", "yes"]}, "more than once"),
        (CHOICE | {"unit": "km"}, "Only a number question"),
        (CHOICE | {"social": {"show": "mean"}}, "cannot be shown"),
        (CHOICE | {"distractors": ["maybe"]}, "not one of the options"),
        (NUMBER | {"truth": "1,200"}, "plain number"),
        (NUMBER | {"truth": "1_000"}, "plain number"),
        (NUMBER | {"truth": "nan"}, "plain number"),
        (NUMBER | {"truth": -1}, "below the lowest"),
        (NUMBER | {"min": "inf"}, "between"),
        (NUMBER | {"text": "a\0b"}, "control character"),
        (NUMBER | {"protocol": "resistant", "social": {"source": "fixed"}}, "fixed pool needs"),
        ({"id": "p", "text": "T", "kind": "probability", "truth": 70}, "from 0 to 1"),
    ],
)
def test_questions_that_cannot_work_are_refused(question, reason):
    with pytest.raises(InvalidStudy, match=reason):
        validate({"slug": "s", "title": "T", "questions": [question]})


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"slug": "two words"}, "A slug has"),
        ({"language": "klingon!"}, "language code"),
        ({"time_zone": "Mars/Olympus"}, "time zone"),
        ({"format": 2}, "newer one"),
        ({"analysis": {"every": 0}}, "greater than or equal to 1"),
        ({"analysis": {"methods": ["mediann"]}}, "Did you mean median"),
        ({"analysis": {"options": {"trimmed_mean": {"trimm": "0.1"}}}}, "trim"),
        ({"analysis": {"options": {"trimmed_mean": {"trim": "20"}}}}, "below 0.5"),
        ({"analysis": {"stage": "revised"}}, "has revised answers"),
        ({"questionnaire": [{"id": "a", "text": "T", "kind": "text"}] * 2}, "Duplicate id"),
        ({"analysis": {"cost": "sqared"}}, "squared"),
        ({"wording": {"nxet": "Go"}}, "Did you mean “next”"),
        ({"opens": "2030-01-02 10:00", "closes": "2030-01-01 10:00"}, "close before it opens"),
    ],
)
def test_settings_that_cannot_work_are_refused(keys, reason):
    with pytest.raises(InvalidStudy, match=reason):
        validate({"slug": "s", "title": "T", "questions": [NUMBER], **keys})


def test_the_scale_follows_the_bounds():
    spec = validate({"slug": "s", "title": "T", "questions": [NUMBER]})
    changes = [{}, {"max": 9}, {"min": None}, {"min": -1}]
    scales = [spec.resolved(spec.questions[0].model_copy(update=c)).scale for c in changes]
    assert scales == ["log", "linear", "linear", "linear"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(encoding):
    text = HEAD + "- id: a\n  text: |\n    Wie groß?\n    Schätze.\n  kind: number\n"
    assert read_text("s.yaml", text.replace("\n", "\r\n").encode(encoding)).spec == read(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "set of keys"),
        ("slug: s\ntitle: a: b", "not valid YAML"),
        ("slug: s\ntitle: T", "at least one question"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: &a [*a]", "nested"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "values",
        ),
        ("#" * 6_000_000, "up to 5 MB"),
    ],
    ids=["empty", "colon", "no questions", "deep", "recursive", "multiplying", "large"],
)
def test_files_that_are_no_study_get_one_clear_reason(text, reason):
    assert reason in problems(text)[0][1]


@given(st.text("ab:-[]{}&*,!|>'\"#? \n\t<", max_size=40))
def test_no_text_crashes_the_reader(noise):
    with pytest.raises(InvalidStudy):
        read(HEAD + "- id: a\n  " + noise)


awkward = st.sampled_from(
    ["yes", "null", "~", "010", "1:30", "a: b", "#x", "- y", "ü", "'q'", "[z]"]
)


@given(st.lists(awkward, min_size=2, unique=True), awkward, awkward)
def test_a_written_file_reads_back_the_same(options, text, unit):
    choice = CHOICE | {"options": options, "truth": options[0], "text": f"{text}\n\n{text}"}
    questions = [choice, NUMBER | {"unit": unit, "truth": 0.5}]
    spec = validate({"slug": "s", "title": text, "consent": text, "questions": questions})
    assert read(write_yaml(spec)).model_dump() == spec.model_dump()


@pytest.mark.parametrize("name", examples())
def test_every_example_is_valid_and_described(name):
    assert read_path(examples()[name].path).spec.asks_something
    assert examples()[name].purpose


def test_images_travel_in_a_folder_an_upload_or_a_zip(tmp_path):
    (tmp_path / "img").mkdir()
    (tmp_path / "img" / "map.png").write_bytes(png())
    (tmp_path / "s.yaml").write_text(WITH_IMAGE, encoding="utf-8")
    from_folder = read_path(tmp_path / "s.yaml")
    uploaded = read_uploads(
        {"s.yaml": io.BytesIO(WITH_IMAGE.encode()), "map.png": io.BytesIO(png())}
    )
    name, content = write_bundle(from_folder.spec, {"img/map.png": png()})
    zipped = read_uploads({name: io.BytesIO(content)})
    assert from_folder.pictures == uploaded.pictures == zipped.pictures
    assert from_folder.pictures["img/map.png"].width == 40


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("img/map.png", None, "not found"),
        ("img/map.png", b"<svg onload='x'/>", "not a whole PNG"),
        ("img/map.png", png()[:60], "not a whole PNG"),
        ("../map.png", png(), "in the study file's folder"),
    ],
)
def test_only_real_images_in_the_folder_are_taken(name, content, reason):
    with pytest.raises(InvalidStudy, match=f"line 4.*{reason}"):
        read_text("s.yaml", WITH_IMAGE.replace("img/map.png", name).encode(), lambda _: content)


def test_a_zip_that_unpacks_to_too_much_is_refused():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("s.yaml", b"#" * 30_000_000)
    with pytest.raises(InputError, match="up to 5 MB"):
        read_uploads({"s.zip": archive})
