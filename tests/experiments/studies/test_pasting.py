import pytest

from aggregation import InputError
from experiments.studies.pasting import read_pasted

CLEAN = "text\toptions\ttruth\nHow far, roughly?\t\t1200.5\nWhich?\tred | green\tred\n"
EXPECTED = [
    {"id": "q2", "kind": "number", "text": "How far, roughly?", "truth": "1200.5"},
    {"id": "q3", "kind": "choice", "text": "Which?", "options": ["red", "green"], "truth": "red"},
]


def pasted(text, language="en"):
    return list(read_pasted(text, language=language, taken={"q1"}).values())


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (CLEAN, "en"),
        (CLEAN.replace("\n", "\r\n\t\t\r\n"), "en"),
        (
            "My quiz\n\n" + CLEAN.replace("text\toptions\ttruth", " Question \tChoices\tAnswer"),
            "en",
        ),
        (CLEAN.replace("\t", ";").replace("1200.5", "1.200,5"), "de"),
        ('text,options,truth\n"How far, roughly?",,"1,200.5"\nWhich?,"red, green",red', "en"),
    ],
)
def test_rows_as_spreadsheets_give_them(text, language):
    assert pasted(text, language) == EXPECTED


def test_a_plain_list_gives_number_questions():
    assert [q["text"] for q in pasted("How far, roughly?\n\nHow tall?")] == [
        "How far, roughly?",
        "How tall?",
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("text\ttruht\nA\t1", "Did you mean “truth”"),
        ("text\ttruth\nA\t3,5", "Row 2, truth"),
        ("How far?\t12", "need a header"),
        ("text,truth\nHow far, roughly?,12", "Row 2 has more cells"),
        ("text\n", "no questions"),
    ],
)
def test_doubtful_rows_are_refused_with_their_cause(text, reason):
    with pytest.raises(InputError, match=reason):
        pasted(text)
