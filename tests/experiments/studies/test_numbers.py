from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.studies.numbers import NotANumber, parse_number, show_number, show_percentage


@pytest.mark.parametrize(
    ("typed", "language", "expected"),
    [
        *(
            (typed, "en", 1200)
            for typed in ("1200", "1,200", "1 200", "1\u202f200", " 1200 ", "1200.")
        ),
        *((typed, "de", 1200) for typed in ("1.200", "1200,0", "1 200", "1.200,00")),
        ("1’200.5", "de-CH", "1200.5"),
        ("1 234,5", "fr", "1234.5"),
        ("734 km", "en", 734),
        ("734KM", "en", 734),
        ("−5", "en", -5),
        ("１２００", "en", 1200),
        (".5", "en", "0.5"),
        ("1e12", "en", 10**12),
        ("1,234,567.89", "en", "1234567.89"),
        ("12,34,567", "en", 1234567),
    ],
)
def test_numbers_as_people_type_them(typed, language, expected):
    assert parse_number(typed, language, unit="km") == Decimal(expected)


@pytest.mark.parametrize(
    ("typed", "unit", "expected"),
    [("-$5", "$", -5), ("12 m2", "m²", 12), ("7", "1", 7), ("5 %", "%", 5)],
)
def test_units_before_after_and_with_digits(typed, unit, expected):
    assert parse_number(typed, "en", unit=unit) == expected


@pytest.mark.parametrize(
    ("typed", "language", "phrase"),
    [
        *(
            (typed, "en", "error_separator")
            for typed in ("3,5", "0,500", "1,20", "1.2.3", "1.200,5")
        ),
        ("3.5", "de", "error_separator"),
        *(
            (t, "en", "error_number")
            for t in ("nan", "inf", "1_000", "5 miles", "1 2", "km", "--1")
        ),
        *((typed, "en", "error_number") for typed in ("10²", "1½", "2³ km", "1" * 500)),
        ("  ", "en", "error_empty"),
        ("1e400", "en", "error_huge"),
    ],
)
def test_doubtful_numbers_are_refused_with_their_cause(typed, language, phrase):
    with pytest.raises(NotANumber) as refusal:
        parse_number(typed, language, unit="km")
    assert refusal.value.phrase == phrase


@given(st.floats(-1e29, 1e29), st.sampled_from(["en", "de", "fr", "es", "de-CH", "en-IN", "sv"]))
def test_whatever_is_shown_can_be_typed_back(number, language):
    assert float(parse_number(show_number(number, language), language)) == number


@given(st.text("0123456789.,' -+e%k²", max_size=12), st.sampled_from(["en", "de"]))
def test_any_text_gives_a_finite_number_or_a_refusal(typed, language):
    try:
        assert parse_number(typed, language, unit="k").is_finite()
    except NotANumber as refusal:
        assert refusal.phrase.startswith("error_")  # noqa: PT017


def test_years_are_not_grouped_and_shares_are_exact():
    assert [show_number(n, "en") for n in (1987.0, 12500.0, 0.07)] == ["1987", "12,500", "0.07"]
    assert show_percentage(0.07, "en") == "7%"
    assert show_percentage(0.125, "de") == "12,5\N{NO-BREAK SPACE}%"
