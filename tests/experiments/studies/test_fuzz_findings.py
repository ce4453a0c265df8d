"""What benchmarks/fuzz.py found in the readers."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from aggregation import read_responses
from experiments.studies.files.bundle import read_text

WESTERN = st.text("abc ÑéÀßü€°²µ½“”—Ö§×", min_size=1).map(lambda text: f"a{text}z")


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16"])
@given(title=WESTERN)
@example(title="Which would make you use the lÑbrary more?")
def test_a_study_in_unicode_is_never_taken_for_a_windows_code_page(encoding, title):
    study = f"slug: s\ntitle: {title}\nquestions: [{{id: a, text: T, kind: number}}]"
    assert read_text("s.yaml", study.encode(encoding)).spec.title == title


@given(name=WESTERN)
@example(name="ÖÑ×")
def test_nor_is_a_table(tmp_path_factory, name):
    file = tmp_path_factory.getbasetemp() / "utf-8.csv"
    file.write_text(f"{name}\nquestion,participant,answer\nq,{name},1\n", encoding="utf-8")
    assert list(read_responses(file).responses["participant"]) == [name]
